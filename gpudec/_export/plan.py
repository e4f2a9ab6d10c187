"""What an export is asked to do, texture by texture: every output name is settled here, in scan order."""

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gpudec._export.manifest import Manifest
from gpudec._export.names import Namer
from gpudec._export.records import Record
from gpudec._model.texture import Alpha, Texture
from gpudec._scan.selection import Selection

if TYPE_CHECKING:
    from gpudec._export.png import Compression


class Settings(NamedTuple):
    folder: str
    alpha: Alpha = "auto"
    mips: bool = False
    indexed: bool = False
    overwrite: bool = False
    unique: bool = False
    compression: "Compression" = "fast"


class Job(NamedTuple):
    texture: Texture
    path: str  # of its file, as the output tree mirrors it
    key: str  # of its record
    output: str  # relative to the output folder. For a duplicate, another texture's.
    files: list[str]  # none for a duplicate
    earlier: Record | None


class Planner:
    def __init__(self, selection: Selection, settings: Settings, manifest: Manifest) -> None:
        self._selection = selection
        self._settings = settings
        self._manifest = manifest
        self._namer = Namer()
        self._first_outputs: dict[str, str] = {}

    def jobs(self, found: Texture, path: str, wanted: bool) -> Iterator[Job]:
        """Names go to the unwanted too, so that --only changes none."""
        for texture in self._selection.coloured(found) if wanted or self._selection.each_palette else [found]:
            palette = texture.palette if self._selection.each_palette and texture is not found else None
            variant = f".{palette.name or palette.member}" if palette else ""
            stem = self._namer.claim(texture, path, variant, partial(self._is_free, texture, path))
            if wanted:
                yield self._job(texture, path, stem)

    def _job(self, texture: Texture, path: str, stem: str) -> Job:
        settings, key = self._settings, f"{stem}.png"
        lower_levels = range(1, texture.level_count if settings.mips else 1)
        files = [key, *(f"{stem}.mip{number}.png" for number in lower_levels)]
        output = self._first_outputs.setdefault(texture._content_hash(), key) if settings.unique else key
        if output != key and os.path.exists(os.path.join(settings.folder, key)):
            output = key  # an earlier export wrote it, and it may hold edits
        return Job(texture, path, key, output, files * (output == key), self._manifest.earlier(key))

    def _is_free(self, texture: Texture, path: str, stem: str) -> bool:
        """Not if an earlier export gave the name to another texture. The same one may have been moved since."""
        owner = self._manifest.earlier(f"{stem}.png")
        if owner is None:
            return True
        if owner["member"] != texture.member:
            return False
        try:
            return owner["source"] == os.path.abspath(texture.source) or os.path.samefile(
                owner["source"], texture.source
            )
        except (OSError, ValueError):
            return bool(owner["path"] == path)
