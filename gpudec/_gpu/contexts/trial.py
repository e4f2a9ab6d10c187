"""Tries a driver in another process first, as one that crashes would take this one with it."""

from collections.abc import Callable, Sequence
from functools import partial

from gpudec._core.processes.workers import Worker, WorkerDiedError, can_start_workers

_PATIENCE = 60  # seconds


def first_to_crash(*stages: Callable[[], object]) -> int | None:
    """The number of the stage that crashes or hangs, if one does. A trial that cannot start proves nothing."""
    if not can_start_workers():
        return None
    try:
        worker = Worker(partial(tuple, stages), is_silent=True)
    except OSError:
        return None
    try:
        if not _survives(worker, len):
            return None
        return next((number for number in range(len(stages)) if not _survives(worker, _run_stage, number)), None)
    finally:
        worker.stop()


def _survives(worker: Worker, method: Callable[..., object], *arguments: object) -> bool:
    call = worker.call(method, *arguments)
    try:
        if worker.pipe.poll(_PATIENCE):
            worker.receive()
    except (WorkerDiedError, OSError):
        return False
    return call.is_done


def _run_stage(stages: Sequence[Callable[[], object]], number: int) -> None:
    stages[number]()
