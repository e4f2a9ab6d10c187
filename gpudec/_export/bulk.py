"""A whole export: from a selection to files."""

import errno
import os
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol

from gpudec._decoder import Decoder
from gpudec._export import files
from gpudec._export.jobs import Done
from gpudec._export.manifest import Manifest
from gpudec._export.plan import Job, Planner, Settings
from gpudec._export.pool import Pool
from gpudec._model.errors import Error, FileError, file_error
from gpudec._model.texture import Texture
from gpudec._scan.selection import Selection

_CHUNK_BYTES = 1 << 20
_CHUNK_LENGTH = 128
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # every later file would fail as well


class Listener(Protocol):
    def error(self, error: Error) -> None: ...
    def warn_if_grey(self, texture: Texture) -> None: ...
    def warn_if_salvaged(self, texture: Texture) -> None: ...
    def reached(self, texture: Texture) -> None: ...


@dataclass
class Totals:
    textures: int = 0
    written: int = 0
    kept: int = 0
    duplicates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    devices: set[str] = field(default_factory=set)


class Export:
    """This process scans, names and keeps the manifest. The rest is shared among `jobs` processes."""

    def __init__(
        self, selection: Selection, settings: Settings, decoder: Decoder, listener: Listener, jobs: int
    ) -> None:
        self.totals = Totals()
        self._selection = selection
        self._settings = settings
        self._backend = decoder._backend
        self._listener = listener
        self._pool = Pool(jobs, settings, decoder)
        self._under_way: deque[list[Job]] = deque()

    def run(self) -> None:
        _prepare_folder(self._settings.folder)
        with Manifest(self._settings.folder) as manifest:
            try:
                for done in self._pool.run(self._chunks(manifest)):
                    self._take(self._under_way.popleft(), done, manifest)
            finally:
                self._stop_workers()
            if not self._selection.only:
                roots = tuple(os.path.join(os.path.abspath(path), "") for path in self._selection.paths)
                manifest.forget_failures(lambda source: os.path.join(source, "").startswith(roots))

    def _stop_workers(self) -> None:
        killed = self._pool.stop()
        outputs = (os.path.join(self._settings.folder, job.output) for chunk in self._under_way for job in chunk)
        for folder in set(map(os.path.dirname, outputs)):
            files.remove_partials(folder, killed)

    def _chunks(self, manifest: Manifest) -> Iterator[list[Job]]:
        chunk, size = [], 0
        for job in chain(self._jobs(manifest), [None]):
            if job:
                chunk.append(job)
                size += len(job.texture._data)
            if chunk and (job is None or size >= _CHUNK_BYTES or len(chunk) >= _CHUNK_LENGTH):
                self._under_way.append(chunk)
                yield chunk
                chunk, size = [], 0

    def _jobs(self, manifest: Manifest) -> Iterator[Job]:
        planner = Planner(self._selection, self._settings, manifest)
        for item, path, wanted in self._selection.everything(self._backend.expand):
            if isinstance(item, Error) and wanted:
                self._fail(item, manifest)
            elif isinstance(item, Texture):
                try:
                    for job in planner.jobs(item, path, wanted):
                        if isinstance(job, Job):
                            yield job
                        else:
                            self.totals.skipped[job.reason] += 1
                            manifest.add_failure(Error(job.reason)._at(item._origin), "skipped")
                except Error as error:
                    self._fail(error, manifest)

    def _take(self, chunk: list[Job], done: Done, manifest: Manifest) -> None:
        outcomes = done.outcomes
        self.totals.devices.add(done.device)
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
            self._listener.warn_if_grey(texture)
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
