"""Shares pure jobs, such as expanding a disc's blocks, among the processor's cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Result = TypeVar("_Result")

_MOST_CORES = 16  # the one process that hands out the work cannot feed more
_JOBS_THAT_REPAY_PROCESSES = 64


def count_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_CORES)


class Cores:
    """Threads, unless the program allows processes: a library must not start those, as they import its user's script.

    Only processes scale with a codec that holds the GIL.
    """

    def __init__(self) -> None:
        self.count = count_cores()
        self._may_use_processes = False
        self._jobs = 0
        self._threads: Executor | None = None
        self._processes: Executor | None = None

    @contextmanager
    def with_processes(self, count: int | None) -> Iterator[None]:
        self.count, self._jobs = count or count_cores(), 0
        self._may_use_processes = sys.platform != "win32"  # under Wine, where that is tested, their executor hangs
        try:
            yield
        finally:
            if self._processes:
                self._processes.shutdown(cancel_futures=True)
            self.count, self._may_use_processes, self._processes = count_cores(), False, None

    def submit(self, job: Callable[[], _Result]) -> Future[_Result]:
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

        self._jobs += 1
        if not self._may_use_processes or self._jobs <= _JOBS_THAT_REPAY_PROCESSES:
            self._threads = self._threads or ThreadPoolExecutor(self.count)
            return self._threads.submit(job)

        from gpudec._core.processes import SPAWN, become_helper, starting_helpers

        with starting_helpers():
            self._processes = self._processes or ProcessPoolExecutor(self.count, SPAWN, become_helper)
            return self._processes.submit(job)

    def forget_threads(self) -> None:
        self._threads = None


CORES = Cores()
if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=CORES.forget_threads)
