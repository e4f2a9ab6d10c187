"""Long work runs in another process, so that the window never waits for the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Generic, TypeVar

from gpudec._core.errors import Error
from gpudec._core.processes.workers import Worker, WorkerDiedError
from gpudec._plugins.loading import with_plugins

_Result = TypeVar("_Result")

_SEND_EVERY = 0.03  # seconds
_MOST_AT_ONCE = 500  # so that taking them in fits a frame


class Job(Generic[_Result]):
    """`work` yields its results. `wake` is called, from another thread, when there is something to take."""

    def __init__(self, work: Callable[[], Iterable[_Result]], wake: Callable[[], object]) -> None:
        self._batches: deque[list[_Result] | None] = deque()
        self.finished = False
        self.failure: str | None = None
        self._worker = Worker(with_plugins(partial(_Results, work)))
        self._thread = threading.Thread(target=self._receive, args=(wake,), daemon=True)
        self._thread.start()

    def take(self) -> list[_Result]:
        taken: list[_Result] = []
        while self._batches:
            batch = self._batches.popleft()
            self.finished = batch is None
            taken += batch or []
        return taken

    def wait(self) -> None:
        self._thread.join()

    def stop(self) -> None:
        self._worker.kill()
        self.wait()

    def _receive(self, wake: Callable[[], object]) -> None:
        try:
            while batch := self._worker.result_of(self._worker.call(_Results.take)):
                self._batches.append(batch)
                wake()
        except WorkerDiedError:
            self.failure = "its process died"
        except Error as error:
            self.failure = str(error)
        self._batches.append(None)
        wake()
        self._worker.stop()


class _Results:
    """The work has a thread of its own, so that what it has found goes out while a long search finds nothing more."""

    def __init__(self, work: Callable[[], Iterable[object]]) -> None:
        self._found: deque[Any] = deque()
        self._failure: Error | None = Error("the work failed")
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def take(self) -> list[Any]:
        """Waits for some. There are none once the work has ended."""
        while len(self._found) < _MOST_AT_ONCE and self._thread.is_alive():
            self._thread.join(_SEND_EVERY)
            if self._found:
                break
        if not self._found and self._failure:
            raise self._failure
        return [self._found.popleft() for _ in range(min(len(self._found), _MOST_AT_ONCE))]

    def _run(self, work: Callable[[], Iterable[object]]) -> None:
        try:
            for result in work():
                self._found.append(result)
            self._failure = None
        except Error as error:
            self._failure = error
