"""Worker processes, each with a pipe and a Decoder of its own. A death closes the pipe, so it is never waited for."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from queue import SimpleQueue

from gpudec._backend import BackendName
from gpudec._decoder import Decoder
from gpudec._export.jobs import Done, Writer
from gpudec._export.plan import Job, Settings
from gpudec._model.errors import Error
from gpudec._processes import SPAWN, become_helper, starting_helpers

_TASKS_THAT_REPAY_WORKERS = 8
_QUEUE = 3  # tasks, enough to keep a worker busy while this process does one


@dataclass
class _Answer:
    done: Done | None = None


@dataclass
class _Worker:
    process: BaseProcess
    owed: deque[_Answer]
    has_loaded: bool = False


class Pool:
    """`size` counts this process, which takes a task itself whenever no worker has room for it."""

    def __init__(self, size: int, settings: Settings, decoder: Decoder) -> None:
        self._size = size
        self._writer = Writer(settings, decoder)
        self._arguments = settings, decoder._backend.name, decoder._backend.selector
        self._workers: dict[Connection, _Worker] = {}
        self._tasks = 0

    def run(self, tasks: Iterable[list[Job]]) -> Iterator[Done]:
        """Lazily and in order."""
        answers: deque[_Answer] = deque()
        for task in tasks:
            answers.append(self._submit(task))
            while answers and (answers[0].done or len(answers) > 4 * self._size):
                yield self._await(answers.popleft())
        while answers:
            yield self._await(answers.popleft())

    def stop(self) -> list[int | None]:
        """Kills the workers, and returns their process numbers."""
        for worker in self._workers.values():
            worker.process.kill()
        for pipe, worker in self._workers.items():
            worker.process.join()
            pipe.close()
        return [worker.process.pid for worker in self._workers.values()]

    def _start_worker(self) -> None:
        pipe, theirs = SPAWN.Pipe()
        process = SPAWN.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        with starting_helpers(), theirs:
            process.start()
            self._workers[pipe] = _Worker(process, deque([_Answer()]))  # it answers once when it has loaded

    def _submit(self, task: list[Job]) -> _Answer:
        self._tasks += 1
        while self._tasks > _TASKS_THAT_REPAY_WORKERS and len(self._workers) < self._size - 1:
            self._start_worker()
        self._collect(timeout=0)
        free = [pipe for pipe, worker in self._workers.items() if worker.has_loaded and len(worker.owed) < _QUEUE]
        if not free:
            return _Answer(self._writer.run(task))
        pipe = min(free, key=lambda pipe: len(self._workers[pipe].owed))
        self._workers[pipe].owed.append(answer := _Answer())
        with suppress(OSError):  # if it has died, collecting will tell
            pipe.send_bytes(pickle.dumps(task, pickle.HIGHEST_PROTOCOL))
        return answer

    def _await(self, answer: _Answer) -> Done:
        while answer.done is None:
            self._collect(timeout=None)
        return answer.done

    def _collect(self, timeout: float | None) -> None:
        ready = wait(list(self._workers), timeout) if self._workers else []
        for pipe, worker in self._workers.items():
            while pipe in ready and pipe.poll():
                try:
                    value = pipe.recv()
                except (EOFError, OSError):
                    worker.process.join(5)
                    status = worker.process.exitcode
                    raise Error(f"a worker process died (status {status}); run the export again to resume") from None
                if isinstance(value, Error):
                    raise value
                worker.owed.popleft().done, worker.has_loaded = value, True


def _serve(pipe: Connection, settings: Settings, backend: BackendName, device: int | str | None) -> None:
    become_helper()
    messages: SimpleQueue[bytes] = SimpleQueue()

    def receive() -> None:  # meanwhile, so that the parent never waits to hand a task over
        try:
            while True:
                messages.put(pipe.recv_bytes())
        finally:
            os._exit(1)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(ConnectionError):
        try:
            writer = Writer(settings, Decoder(backend, device=device))
            pipe.send(None)
            while True:
                pipe.send(writer.run(pickle.loads(messages.get())))
        except Error as error:
            pipe.send(error)
