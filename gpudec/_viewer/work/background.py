"""Long work runs in another process, so that the window never waits for the GIL."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

from gpudec._core.processes import SPAWN, become_helper, starting_helpers

_Result = TypeVar("_Result")

_SEND_EVERY = 0.03  # seconds
_MOST_AT_ONCE = 500  # so that taking them in fits a frame


class Job(Generic[_Result]):
    """`work` yields its results. `wake` is called, from another thread, when there is something to take."""

    def __init__(self, work: Callable[[], Iterable[_Result]], wake: Callable[[], object]) -> None:
        self._batches: deque[list[_Result] | None] = deque()
        self.finished = False
        self.has_died = False
        receiver, sender = SPAWN.Pipe(duplex=False)
        self._process = SPAWN.Process(target=_serve, args=(work, sender), daemon=True)
        with starting_helpers():
            self._process.start()
        sender.close()
        self._thread = threading.Thread(target=self._receive, args=(receiver, wake), daemon=True)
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
        self._process.kill()
        self.wait()

    def _receive(self, receiver: Connection, wake: Callable[[], object]) -> None:
        with receiver:
            try:
                wait([receiver, self._process.sentinel])
                if not receiver.poll():  # on Windows, the pipe of a process that dies as it starts is never closed
                    raise EOFError
                while (batch := receiver.recv()) is not None:
                    self._batches.append(batch)
                    wake()
            except (EOFError, OSError):
                self.has_died = True
        self._batches.append(None)
        wake()
        self._process.join()


def _serve(work: Callable[[], Iterable[object]], sender: Connection) -> None:
    become_helper()
    found: deque[object] = deque()

    def send() -> None:
        # In a thread of its own, so that what is found goes out while a long search finds nothing more.
        with suppress(OSError):
            while True:
                if len(found) < _MOST_AT_ONCE:
                    time.sleep(_SEND_EVERY)
                batch = [found.popleft() for _ in range(min(len(found), _MOST_AT_ONCE))]
                if batch:
                    sender.send([result for result in batch if result is not None])
                if batch and batch[-1] is None:
                    return sender.send(None)

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    for result in work():
        found.append(result)
    found.append(None)
    thread.join()
