"""A whole export: from a selection to files."""

import errno
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from gpudec._decoder import Decoder
from gpudec._export import jobs
from gpudec._export.names import Namer
from gpudec._export.plan import Job, Settings, file_names
from gpudec._model.errors import Error, FileError, file_error
from gpudec._model.texture import Texture
from gpudec._scan.selection import Selection

_CHUNK_BYTES = 2 << 20
_CHUNK_JOBS = 128
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # every later file would fail as well


class Listener(Protocol):
    def error(self, error: Error) -> None: ...
    def warn_about(self, texture: Texture, problem: str) -> None: ...
    def reached(self, texture: Texture) -> None: ...


@dataclass
class Totals:
    textures: int = 0
    written: int = 0
    kept: int = 0


class Export:
    def __init__(self, selection: Selection, settings: Settings, decoder: Decoder, listener: Listener) -> None:
        self.totals = Totals()
        self._selection = selection
        self._settings = settings
        self._decoder = decoder
        self._listener = listener

    def run(self) -> None:
        _prepare_folder(self._settings.folder)
        for chunk in _chunks(self._jobs()):
            for job, outcome in zip(chunk, jobs.run(chunk, self._settings, self._decoder), strict=True):
                self.totals.written += len(outcome.written)
                self.totals.kept += outcome.kept
                self.totals.textures += outcome.error is None
                self._listener.reached(job.texture)
                if isinstance(outcome.error, FileError) and outcome.error.errno in _FATAL:
                    raise outcome.error
                if outcome.error:
                    self._listener.error(outcome.error)

    def _jobs(self) -> Iterator[Job]:
        namer = Namer()
        for item, path, wanted in self._selection.everything():
            if isinstance(item, Error) and wanted:
                self._listener.error(item)
            elif isinstance(item, Texture):
                stem = namer.claim(item, path)
                if not wanted:
                    continue
                try:
                    texture = self._selection.coloured(item)[0]
                except Error as error:
                    self._listener.error(error)
                    continue
                if texture.needs_palette:
                    self._listener.warn_about(texture, "has no palette, so it is grey; give one with --palette FILE")
                yield Job(texture._or_grey(), file_names(stem, texture, self._settings))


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
