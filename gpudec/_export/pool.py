"""Worker processes that each hold one object, and run its methods in the order asked.

concurrent.futures cannot send a call to a given worker, and hangs if one is killed while it sends a result.
Here each worker has a pipe of its own, which its death closes.
"""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from gpudec._core.errors import Error
from gpudec._core.processes import SPAWN, become_helper, starting_helpers

Result = TypeVar("Result")


class Call(Generic[Result]):
    result: Result

    def __init__(self) -> None:
        self.is_done = False

    def finish(self, result: Result) -> None:
        self.result, self.is_done = result, True


class LocalWorker:
    """Does the work in this process, at once."""

    def __init__(self, instance: object) -> None:
        self._instance = instance

    def call(self, method: Callable[..., Result], *arguments: object) -> Call[Result]:
        call: Call[Result] = Call()
        call.finish(method(self._instance, *arguments))
        return call


class ProcessWorker:
    def __init__(self, make_instance: Callable[[], object]) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._owed: deque[Call[Any]] = deque()
        self._process = SPAWN.Process(target=_serve, args=(theirs, make_instance), daemon=True)
        with theirs:
            self._process.start()

    @property
    def sentinel(self) -> int:
        return self._process.sentinel

    def call(self, method: Callable[..., Result], *arguments: object) -> Call[Result]:
        call: Call[Result] = Call()
        self._owed.append(call)
        with suppress(OSError):  # if it has died, receiving will tell
            self.pipe.send_bytes(pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL))
        return call

    def receive(self) -> None:
        try:
            if not self.pipe.poll():
                raise EOFError
            result = self.pipe.recv()
        except (EOFError, OSError):
            self._process.join(5)
            status = self._process.exitcode
            raise Error(f"a worker process died (status {status}); run the command again to resume") from None
        if isinstance(result, Error):
            raise result
        self._owed.popleft().finish(result)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Pool:
    def __init__(self) -> None:
        self.workers: list[ProcessWorker] = []

    def start_worker(self, make_instance: Callable[[], object]) -> ProcessWorker:
        with starting_helpers():
            self.workers.append(ProcessWorker(make_instance))
        return self.workers[-1]

    def wait(self) -> None:
        """Until some call is done."""
        # On Windows, the pipe of one that dies as it starts is never closed.
        ready = wait([handle for worker in self.workers for handle in (worker.pipe, worker.sentinel)])
        for worker in self.workers:
            if worker.pipe in ready or worker.sentinel in ready:
                worker.receive()

    def stop(self) -> None:
        while self.workers:
            self.workers.pop().kill()


def _serve(pipe: Connection, make_instance: Callable[[], object]) -> None:
    become_helper()
    messages: SimpleQueue[bytes] = SimpleQueue()

    def receive() -> None:  # meanwhile, so that the parent never waits to hand a call over
        try:
            while True:
                messages.put(pipe.recv_bytes())
        finally:
            os._exit(1)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(ConnectionError):
        try:
            instance = make_instance()
            while True:
                method, arguments = pickle.loads(messages.get())
                pipe.send(method(instance, *arguments))
        except Error as error:
            pipe.send(error)
