"""Runs one of the command line's jobs in a worker, gathers what it tells, and can stop it at any moment."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._jobs.listener import Listener
from gpudec._viewer.model.jobs import FileSet, Report
from gpudec._viewer.work.background import Job, send

Work: TypeAlias = Callable[[Listener], object]

_WORKERS_END_WITHIN = 0.15  # seconds after their parent


class Task:
    def __init__(self, work: Work, report: Report, wake: Callable[[], object]) -> None:
        self.report = report
        self.is_cancelled = False
        self._wake = wake
        self._job: Job[tuple[str, Any]] = Job(partial(_run, work), wake, report.warnings.append)
        self._clearing: threading.Thread | None = None
        self._is_clear = False

    @property
    def is_finished(self) -> bool:
        return self._is_clear if self._clearing else self._job.finished

    def update(self, clear_up: Callable[[], object]) -> bool:
        """Takes in what it has told. If its process has died, `clear_up` follows. Returns whether there is news."""
        news = self._job.take()
        for field, value in news:
            if field in ("done", "total"):
                setattr(self.report, field, value)
            else:
                getattr(self.report, field).append(value)
        if self._job.finished and self._job.failure and not self._clearing:
            self.report.errors.append(self._job.failure)
            self._stop(clear_up)
        return bool(news) or self.is_finished

    def cancel(self, clear_up: Callable[[], object]) -> None:
        """It is killed, since copying a disc has no moment at which it could be asked."""
        if not (self._clearing or self._job.finished):
            self.is_cancelled = True
            self._stop(clear_up)

    def wait_until_stopped(self) -> None:
        if self._clearing:
            self._clearing.join()

    def _stop(self, clear_up: Callable[[], object]) -> None:
        def stop() -> None:
            try:
                self._job.stop()
                time.sleep(_WORKERS_END_WITHIN)
                clear_up()
            except Error as error:
                self.report.errors.append(str(error))
            finally:
                self._is_clear = True
                self._wake()

        self._clearing = threading.Thread(target=stop)
        self._clearing.start()


class _Relay(Listener):
    """Sends each thing under the name of its field in a Report."""

    def __init__(self) -> None:
        super().__init__()
        self._done = 0

    def expect(self, textures: int) -> None:
        send(("total", textures))

    def reached(self, source: str, position: int, textures: int) -> None:
        self._done += textures
        send(("done", self._done))

    def writes(self, paths: Sequence[str], size: int) -> None:
        send(("file_sets", FileSet(list(paths), list(filter(fs.lexists, paths)), size)))

    def tell(self, line: str) -> None:
        send(("lines", line))

    def warn(self, problem: str | None) -> None:
        if problem:
            send(("warnings", problem))

    def error(self, error: Error) -> None:
        super().error(error)
        send(("errors", str(error)))


def _run(work: Work) -> None:
    listener = _Relay()
    try:
        work(listener)
    except Error as error:
        listener.error(error)


def clear_export_folder(folder: str) -> None:
    """Of the temporary files and the lock that a killed job has left."""
    from gpudec._project.folder import locked, remove_partials

    if fs.isdir(folder):
        with locked(os.path.abspath(folder)):
            remove_partials(folder)
