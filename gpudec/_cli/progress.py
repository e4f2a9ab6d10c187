"""A progress bar. How many textures there are is unknown until the end, so it counts input bytes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tqdm import tqdm

from gpudec._core import fs
from gpudec._core.text import counted
from gpudec._scan.context import UnreadFile
from gpudec._scan.sources import list_files, split_label


class Progress:
    def __init__(self, paths: Sequence[str]) -> None:
        self._starts: dict[str, int] = {}
        total = 0
        for path in _files(paths):
            with suppress(OSError):
                self._starts.setdefault(path, total)
                total += fs.getsize(path)
        self._textures = 0
        layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        self._bar = tqdm(total=max(total, 1), bar_format=layout, leave=False, dynamic_ncols=True, miniters=0)

    def reached(self, source: str, position: int, textures: int) -> None:
        position += self._starts.get(source, 0)
        self._textures += textures
        self._bar.set_description_str(counted(self._textures, "texture"), refresh=False)
        self._bar.update(max(position - self._bar.n, 0))

    def count(self, verb: str, done: int, total: int) -> None:
        self._bar.total = total
        self._bar.set_description_str(f"{counted(done, 'texture')} {verb}", refresh=False)
        self._bar.update(done - self._bar.n)

    def clear(self) -> None:
        self._bar.clear()

    def close(self) -> None:
        self._bar.close()


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        yield from (file.path for file in list_files(split_label(path)[0]) if isinstance(file, UnreadFile))
