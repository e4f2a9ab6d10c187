"""Shares pure jobs, such as expanding a disc's blocks, among the processor's cores."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Result = TypeVar("_Result")

_MOST_CORES = 16  # the one process that hands out the work cannot feed more


def count_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_CORES)


class Cores:
    """Threads are enough, as the codecs release the GIL."""

    def __init__(self) -> None:
        self.count = count_cores()
        self._threads: Executor | None = None

    def submit(self, job: Callable[[], _Result]) -> Future[_Result]:
        from concurrent.futures import ThreadPoolExecutor

        self._threads = self._threads or ThreadPoolExecutor(self.count)
        return self._threads.submit(job)

    def forget_threads(self) -> None:
        self._threads = None


CORES = Cores()
if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=CORES.forget_threads)
