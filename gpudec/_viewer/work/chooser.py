"""Asks for a path in the system's dialog, one at a time."""

from collections.abc import Callable
from functools import partial

from gpudec._viewer.model.state import State
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.desktop import Wanted, ask_for


class Chooser:
    def __init__(self, state: State, wake: Callable[[], object]) -> None:
        self._state = state
        self._wake = wake
        self._asking: tuple[Job[str], Callable[[list[str]], object]] | None = None
        self._paths: list[str] = []

    @property
    def is_busy(self) -> bool:
        return self._asking is not None

    def ask(self, wanted: Wanted, title: str, then: Callable[[list[str]], object]) -> None:
        """`then` is not called if the user cancels."""
        if self._asking:
            self._state.notice = "A dialog is open already; it may be behind this window"
        else:
            self._asking, self._paths = (Job(partial(ask_for, wanted, title), self._wake, self._state.warn), then), []

    def update(self) -> bool:
        """Acts on the answer, once it has come. Returns whether it has."""
        if self._asking is None:
            return False
        job, then = self._asking
        self._paths += job.take()
        if not job.finished:
            return False
        self._asking = None
        if job.failure:
            self._state.warn(job.failure)
        elif self._paths:
            then(self._paths)
        return True

    def stop(self) -> None:
        if self._asking:
            self._asking[0].stop()
