"""One process at a time in a folder. The system holds the lock, and drops it with the process, however that ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gpudec._core import fs

LOCK_FILE = ".gpudec.lock"  # only on Windows. One that is left behind locks nothing.


@contextmanager
def trying_to_lock(folder: str) -> Iterator[bool]:
    """Gives False if another has the lock. Where locks do not work, it goes without."""
    descriptor, is_ours = None, True
    try:
        try:
            descriptor = _open_lock(folder)
            _take_lock(descriptor, folder)
        except BlockingIOError:
            is_ours = False
        except OSError:
            pass
        yield is_ours
    finally:
        if descriptor is not None:
            _close_lock(descriptor, folder)


if sys.platform == "win32":
    import msvcrt

    def _open_lock(folder: str) -> int:
        return os.open(fs.long(os.path.join(folder, LOCK_FILE)), os.O_CREAT | os.O_RDWR)

    def _take_lock(descriptor: int, folder: str) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None

    def _close_lock(descriptor: int, folder: str) -> None:
        os.close(descriptor)
        with suppress(OSError):  # Windows refuses while another process has it open
            os.unlink(fs.long(os.path.join(folder, LOCK_FILE)))

else:
    import fcntl

    def _open_lock(folder: str) -> int:
        return os.open(fs.long(folder), os.O_RDONLY)

    def _take_lock(descriptor: int, folder: str) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), os.stat(folder)):
                return
        raise BlockingIOError  # its last holder has just removed it

    def _close_lock(descriptor: int, folder: str) -> None:
        os.close(descriptor)
