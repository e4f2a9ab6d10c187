"""Worker processes that each hold one object, and run its methods in the order asked.

concurrent.futures cannot send a call to a given worker, and hangs if one is killed while it sends a result.
Here each worker has a pipe of its own, which its death closes.
"""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from gpudec._core.channel import Channel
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
    """On Windows, the pipe of one that dies as it starts is never closed. So nothing is sent until it has answered."""

    def __init__(self, make_instance: Callable[..., object], channels: Sequence[Channel]) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._owed: deque[Call[Any]] = deque()
        self._unsent: list[bytes] | None = [pickle.dumps(make_instance)]
        self._process = SPAWN.Process(target=_serve, args=(theirs, *channels), daemon=True)
        try:
            self._process.start()
        finally:
            theirs.close()
            for channel in channels:
                channel.close()

    @property
    def sentinel(self) -> int:
        return self._process.sentinel

    def call(self, method: Callable[..., Result], *arguments: object) -> Call[Result]:
        call: Call[Result] = Call()
        self._owed.append(call)
        self._send(pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL))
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
        if self._unsent is None:
            self._owed.popleft().finish(result)
            return
        messages, self._unsent = self._unsent, None
        for message in messages:
            self._send(message)

    def _send(self, message: bytes) -> None:
        if self._unsent is not None:
            self._unsent.append(message)
            return
        with suppress(OSError):  # if it has died, receiving will tell
            self.pipe.send_bytes(message)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Pool:
    def __init__(self) -> None:
        self.workers: list[ProcessWorker] = []

    def start_worker(self, make_instance: Callable[..., object], *channels: Channel) -> ProcessWorker:
        """The channels become the worker's, and are the arguments of `make_instance`."""
        with starting_helpers():
            self.workers.append(ProcessWorker(make_instance, channels))
        return self.workers[-1]

    def wait(self) -> None:
        """Until some call is done."""

        ready = wait([handle for worker in self.workers for handle in (worker.pipe, worker.sentinel)])
        for worker in self.workers:
            if worker.pipe in ready or worker.sentinel in ready:
                worker.receive()

    def stop(self) -> None:
        while self.workers:
            self.workers.pop().kill()


def _serve(pipe: Connection, *channels: Channel) -> None:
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
            pipe.send("started")
            instance = pickle.loads(messages.get())(*channels)
            while True:
                method, arguments = pickle.loads(messages.get())
                pipe.send(method(instance, *arguments))
        except Error as error:
            pipe.send(error)
