"""Long work runs in another process, so that the window never waits for the GIL."""

import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from gpudec._core.errors import Error
from gpudec._core.processes.notices import notices_to
from gpudec._core.processes.workers import Worker, WorkerDiedError
from gpudec._plugins.loading import with_plugins

_Result = TypeVar("_Result")

_SEND_EVERY = 0.03  # seconds
_MOST_AT_ONCE = 500  # so that taking them in fits a frame
_SEND: ContextVar[Callable[[object], None]] = ContextVar("send")


class _Warning(NamedTuple):
    text: str


def send(result: object) -> None:
    """For work that is called back with its results, and so cannot yield them."""
    _SEND.get()(result)


class Job(Generic[_Result]):
    """`work` yields its results. `wake` is called, from another thread, when there is something to take.

    `warn` is called, while that is taken, with all that the command line would warn of.
    """

    def __init__(
        self, work: Callable[[], Iterable[_Result] | None], wake: Callable[[], object], warn: Callable[[str], object]
    ) -> None:
        self._batches: deque[list[_Result | _Warning] | None] = deque()
        self._warn = warn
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
            for each in batch or ():
                if isinstance(each, _Warning):
                    self._warn(each.text)
                else:
                    taken.append(each)
        return taken

    def stop(self) -> None:
        self._worker.kill()
        self._thread.join()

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

    def __init__(self, work: Callable[[], Iterable[object] | None]) -> None:
        self._found: deque[Any] = deque()
        self._failure: Error | None = None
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

    def _run(self, work: Callable[[], Iterable[object] | None]) -> None:
        def warn(text: str) -> None:
            self._found.append(_Warning(text))

        warnings.showwarning = lambda message, *_: warn(str(message))
        _SEND.set(self._found.append)
        try:
            with notices_to(warn):
                for result in work() or ():
                    self._found.append(result)
        except Error as error:
            self._failure = error
        except BaseException as error:
            from gpudec._viewer.crash import log_crash

            self._failure = Error(log_crash(error))
