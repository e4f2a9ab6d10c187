"""Warnings from deep inside a read, where there is no listener to hand. Each reaches the user once."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from types import FrameType
from typing import TypeVar

_Item = TypeVar("_Item")

_RECEIVER: ContextVar[Callable[[str], None] | None] = ContextVar("receiver", default=None)


def notify(text: str) -> None:
    """Outside a command or a job, it becomes one of Python's warnings."""
    if receiver := _RECEIVER.get():
        receiver(text)
    else:
        warnings.warn(text, RuntimeWarning, stacklevel=_depth_of_caller())


@contextmanager
def notices_to(warn: Callable[[str], None]) -> Iterator[None]:
    seen: set[str] = set()

    def receive(text: str) -> None:
        if text not in seen:
            seen.add(text)
            warn(text)

    token = _RECEIVER.set(receive)
    try:
        yield
    finally:
        _RECEIVER.reset(token)


def overhearing(items: Iterator[_Item], hear: Callable[[str], None]) -> Iterator[_Item]:
    """`hear` also gets each notice that comes while an item is made, but none from the code that takes the items."""
    callers, own = copy_context(), copy_context()
    heard: set[str] = set()

    def receive(text: str) -> None:
        if text not in heard:
            heard.add(text)
            hear(text)
        callers.run(notify, text)

    own.run(_RECEIVER.set, receive)
    return iter(lambda: own.run(next, items), object())


def _depth_of_caller() -> int:
    """Of the user's own line, which is where Python's filters count repeats."""
    frame: FrameType | None = sys._getframe()  # noqa: SLF001 (inspect is slow to import)
    depth = 0
    while frame and frame.f_globals.get("__name__", "").startswith("gpudec."):
        frame, depth = frame.f_back, depth + 1
    return depth
