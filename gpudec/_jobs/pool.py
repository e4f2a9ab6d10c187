"""A job's workers."""

from collections.abc import Callable

from gpudec._core.channel import Channel
from gpudec._core.workers import Worker, can_start_workers, wait_for_any


class Pool:
    def __init__(self, jobs: int) -> None:
        self.size = jobs if can_start_workers() else 1  # at most. With 1, the job's own process does the work.
        self.workers: list[Worker] = []

    def start_worker(self, make_instance: Callable[..., object], *channels: Channel) -> Worker:
        self.workers.append(Worker(make_instance, *channels))
        return self.workers[-1]

    def wait(self) -> None:
        """Until some call is done."""
        wait_for_any(self.workers)

    def stop(self) -> None:
        for worker in self.workers:
            worker.kill()
        while self.workers:
            self.workers.pop().stop()
