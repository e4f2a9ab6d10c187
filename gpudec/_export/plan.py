"""What an export is asked to do, texture by texture: every output name is settled here, in scan order."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from gpudec import _pcsx2
from gpudec._export.manifest import Manifest
from gpudec._export.names import Namer, safe_folder, split_place
from gpudec._export.records import Record
from gpudec._model.texture import Alpha, Texture
from gpudec._scan.selection import Selection

if TYPE_CHECKING:
    from gpudec._export.png import Compression


Format: TypeAlias = Literal["png", "dds", "ktx2", "pcsx2"]


class Settings(NamedTuple):
    folder: str
    alpha: Alpha = "auto"
    mips: bool = False
    indexed: bool = False
    overwrite: bool = False
    unique: bool = False
    compression: "Compression" = "fast"
    format: Format = "png"
    stored_mips: bool = False


class Job(NamedTuple):
    texture: Texture
    path: str  # of its file, as the output tree mirrors it
    key: str  # of its record
    output: str  # relative to the output folder. For a duplicate, another texture's.
    files: list[str]  # none for a duplicate
    earlier: Record | None
    pcsx2: Sequence[str] = ()


class Skipped(NamedTuple):
    texture: Texture
    reason: str


class Planner:
    def __init__(self, selection: Selection, settings: Settings, manifest: Manifest) -> None:
        self._selection = selection
        self._settings = settings
        self._manifest = manifest
        self._namer = Namer()
        self._first_outputs: dict[str, str] = {}

    def jobs(self, found: Texture, path: str, wanted: bool) -> Iterator[Job | Skipped]:
        """Names go to the unwanted too, so that --only changes none."""
        for texture in self._selection.coloured(found) if wanted or self._selection.each_palette else [found]:
            palette = texture.palette if self._selection.each_palette and texture is not found else None
            variant = f".{palette.name or palette.member}" if palette else ""
            stem = self._namer.claim(texture, path, variant, partial(self._is_free, texture, path))
            if wanted:
                yield (self._pcsx2_job if self._settings.format == "pcsx2" else self._job)(texture, path, stem)

    def _job(self, texture: Texture, path: str, stem: str) -> Job:
        settings, key = self._settings, f"{stem}.{self._settings.format}"
        lower_levels = range(1, texture.level_count if settings.mips and settings.format == "png" else 1)
        files = [key, *(f"{stem}.mip{number}.png" for number in lower_levels)]
        output = self._first_outputs.setdefault(texture._content_hash(), key) if settings.unique else key
        if output != key and os.path.exists(os.path.join(settings.folder, key)):
            output = key  # an earlier export wrote it, and it may hold edits
        return Job(texture, path, key, output, files * (output == key), self._manifest.earlier(key))

    def _pcsx2_job(self, texture: Texture, path: str, stem: str) -> Job | Skipped:
        """The emulator ignores folders, so each name is written once: a second copy could hide an edit."""
        if problem := _pcsx2.problem(texture):
            return Skipped(texture, problem)
        names, key = _pcsx2.names(texture), f"{stem}.pcsx2"
        folder = safe_folder(split_place(texture, path)[0] if texture.member else path)
        new = [name for name in names[:2] if name not in self._first_outputs]
        self._first_outputs.update({name: folder + name for name in new})
        output = self._first_outputs[(new or names)[0]]
        return Job(texture, path, key, output, [folder + name for name in new], self._manifest.earlier(key), names)

    def _is_free(self, texture: Texture, path: str, stem: str) -> bool:
        """Not if an earlier export gave the name to another texture. The same one may have been moved since."""
        owner = self._manifest.earlier(f"{stem}.{self._settings.format}")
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
