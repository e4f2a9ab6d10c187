"""A progress bar. How many textures there are is unknown until the end, so it counts input bytes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tqdm import tqdm

from gpudec._model.text import counted
from gpudec._model.texture import Texture
from gpudec._scan.sources import files_under


class Progress:
    def __init__(self, paths: Sequence[str]) -> None:
        self._starts: dict[str, int] = {}
        total = 0
        for path in _files(paths):
            with suppress(OSError):
                self._starts.setdefault(path, total)
                total += os.path.getsize(path)
        self._textures = 0
        layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        self._bar = tqdm(total=max(total, 1), bar_format=layout, leave=False, dynamic_ncols=True, miniters=0)

    def reached(self, texture: Texture) -> None:
        origin = texture._origin
        position = self._starts.get(origin.source, 0) + (origin.layers[0] if origin.layers else origin).start
        self._textures += 1
        self._bar.set_description_str(counted(self._textures, "texture"), refresh=False)
        self._bar.update(max(position - self._bar.n, 0))

    def clear(self) -> None:
        self._bar.clear()

    def close(self) -> None:
        self._bar.close()


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if os.path.isdir(path):
            yield from (os.path.join(*file) for file in files_under(path) if isinstance(file, tuple))
        else:
            yield path
