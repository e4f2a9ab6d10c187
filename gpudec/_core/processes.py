"""Helper processes. They are spawned, because a forked child hangs once its parent has used GL."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker

SPAWN = multiprocessing.get_context("spawn")


@contextmanager
def starting_helpers() -> Iterator[None]:
    """Holds Ctrl-C back. A process started meanwhile inherits that, so it prints no traceback while it loads."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def expect_batches() -> None:
    """For a process that takes megabytes and thousands of tuples, frees them, and takes them again."""
    gc.set_threshold(50_000)
    bytes(30 << 20)  # once glibc has freed so large a block, it keeps smaller ones for reuse


def become_helper() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
