"""A job's workers."""

from collections.abc import Callable

from gpudec._core.processes.channel import Channel
from gpudec._core.processes.cores import CORES
from gpudec._core.processes.workers import Call, Result, Worker, can_start_workers, wait_for_any
from gpudec._plugins.loading import with_plugins, workers_can_load_them


class Pool:
    def __init__(self, jobs: int | None) -> None:
        self.size = jobs or CORES.count  # at most. With 1, the job's own process does the work.
        if not (can_start_workers() and workers_can_load_them()):
            self.size = 1
        self.workers: list[Worker] = []

    def start_worker(self, make_instance: Callable[..., object], *channels: Channel) -> Worker:
        self.workers.append(Worker(with_plugins(make_instance), *channels))
        return self.workers[-1]

    def wait(self) -> None:
        """Until some call is done."""
        wait_for_any(self.workers)

    def result_of(self, call: Call[Result]) -> Result:
        while not call.is_done:
            self.wait()
        return call.result

    def stop(self) -> None:
        for worker in self.workers:
            worker.kill()
        while self.workers:
            self.workers.pop().stop()
