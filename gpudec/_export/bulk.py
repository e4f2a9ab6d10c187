"""A whole export: from a selection to files."""

import errno
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from gpudec._decoder import Decoder
from gpudec._export.jobs import Outcome, Writer
from gpudec._export.manifest import Manifest
from gpudec._export.plan import Job, Planner, Settings
from gpudec._model.errors import Error, FileError, file_error
from gpudec._model.texture import Texture
from gpudec._scan.selection import Selection

_CHUNK_BYTES = 2 << 20
_CHUNK_JOBS = 128
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # every later file would fail as well


class Listener(Protocol):
    def error(self, error: Error) -> None: ...
    def warn_about(self, texture: Texture, problem: str) -> None: ...
    def warn_if_salvaged(self, texture: Texture) -> None: ...
    def reached(self, texture: Texture) -> None: ...


@dataclass
class Totals:
    textures: int = 0
    written: int = 0
    kept: int = 0
    duplicates: int = 0


class Export:
    def __init__(self, selection: Selection, settings: Settings, decoder: Decoder, listener: Listener) -> None:
        self.totals = Totals()
        self._selection = selection
        self._settings = settings
        self._decoder = decoder
        self._listener = listener

    def run(self) -> None:
        _prepare_folder(self._settings.folder)
        writer = Writer(self._settings, self._decoder)
        with Manifest(self._settings.folder) as manifest:
            for chunk in _chunks(self._jobs(manifest)):
                self._take(chunk, list(writer.run(chunk)), manifest)
            if not self._selection.only:
                roots = tuple(os.path.join(os.path.abspath(path), "") for path in self._selection.paths)
                manifest.forget_failures(lambda source: os.path.join(source, "").startswith(roots))

    def _jobs(self, manifest: Manifest) -> Iterator[Job]:
        planner = Planner(self._selection, self._settings, manifest)
        for item, path, wanted in self._selection.everything(self._decoder._expand):
            if isinstance(item, Error) and wanted:
                self._fail(item, manifest)
            elif isinstance(item, Texture):
                try:
                    yield from planner.jobs(item, path, wanted)
                except Error as error:
                    self._fail(error, manifest)

    def _take(self, chunk: list[Job], outcomes: list[Outcome], manifest: Manifest) -> None:
        manifest.append([outcome.line for outcome in outcomes])
        for job, (written, kept, line, error) in zip(chunk, outcomes, strict=True):
            texture = job.texture
            if line:
                manifest.replace(job.key)
            self.totals.written += written
            self.totals.kept += kept
            self.totals.textures += error is None
            self.totals.duplicates += not job.files
            self._listener.reached(texture)
            self._listener.warn_if_salvaged(texture)
            if texture.needs_palette:
                self._listener.warn_about(texture, "has no palette, so it is grey; give one with --palette FILE")
            if isinstance(error, FileError) and error.errno in _FATAL:
                raise error
            if error:
                self._listener.error(error)
                manifest.add_failure(Error(str(error))._at(texture._origin))

    def _fail(self, error: Error, manifest: Manifest) -> None:
        self._listener.error(error)
        manifest.add_failure(error)


def _prepare_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        raise file_error(error, folder, "write to this folder") from None


def _chunks(planned: Iterable[Job]) -> Iterator[list[Job]]:
    chunk, size = [], 0
    for job in planned:
        chunk.append(job)
        size += len(job.texture._data)
        if size >= _CHUNK_BYTES or len(chunk) >= _CHUNK_JOBS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
