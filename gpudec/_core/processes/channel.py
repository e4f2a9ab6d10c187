"""Messages of megabytes, between two processes that take turns. A pipe would cost half as much as deflating."""

import mmap
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from gpudec._core.format import round_up

if sys.platform == "win32":
    from multiprocessing.connection import Pipe
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection, Pipe

MAILBOX_SIZE = 16 << 20  # only the part that is used takes memory
_ALIGNMENT = 16


class Channel:
    """One end. A message's arrays and PickleBuffers go through shared memory, as far as they fit.

    What arrives that way is a view, which the next message in either direction overwrites.
    """

    def __init__(self, pipe: Connection, memory: int | str | None, mailbox: mmap.mmap | None = None) -> None:
        """`memory` is a descriptor, or on Windows a name. Only the worker that gets this end maps it."""
        self.pipe = pipe
        self._memory = memory
        self._mailbox = memoryview(mailbox if mailbox is not None else bytearray())
        self._reserved = 0

    @property
    def handles(self) -> list[int]:
        """That a worker must inherit."""
        return [self.pipe.fileno(), self._memory] if isinstance(self._memory, int) else [self.pipe.fileno()]

    def reserve(self, size: int) -> memoryview:
        """Memory to fill, and to put in the next message as a PickleBuffer. If it is shared, it needs no copying."""
        mailbox = self._mailbox
        if size > len(mailbox):
            return memoryview(bytearray(size))
        self._reserved = size
        return mailbox[:size]

    def send(self, message: object) -> None:
        mailbox, extents, end = self._mailbox, [], self._reserved
        self._reserved = 0

        def stays_in_message(buffer: pickle.PickleBuffer) -> bool:
            nonlocal end
            data, start = buffer.raw(), round_up(end, _ALIGNMENT)
            if _owner_of(data) is mailbox.obj:
                extents.append((0, len(data)))
                return False
            if start + len(data) > len(mailbox):
                return True
            end = start + len(data)
            mailbox[start:end] = data
            extents.append((start, end))
            return False

        self.pipe.send((pickle.dumps(message, 5, buffer_callback=stays_in_message), extents))

    def receive(self) -> Any:
        message, extents = self.pipe.recv()
        mailbox = self._mailbox
        return pickle.loads(message, buffers=[mailbox[start:end] for start, end in extents])

    def close(self) -> None:
        self.pipe.close()
        if isinstance(self._memory, int):
            os.close(self._memory)
        self._memory = None

    def __reduce__(self) -> tuple[object, ...]:
        return _inherited_channel, (self.pipe.fileno(), self._memory)


def make_channel() -> tuple[Channel, Channel]:
    """Both ends, each for a worker that has yet to start."""
    first, second = Pipe()
    memory = _new_memory()
    return Channel(first, memory), Channel(second, os.dup(memory) if isinstance(memory, int) else memory)


def inherited_pipe(handle: int) -> Connection:
    """It is not passed on: a helper that a driver starts would keep it open past this process's death."""
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, False)
    else:
        os.set_inheritable(handle, False)
    return Connection(handle)


def _new_memory() -> int | str | None:
    """Unlike SharedMemory, it leaves nothing behind a killed process, and needs no /dev/shm, which may be small."""
    if sys.platform == "win32":
        return f"gpudec-{os.urandom(16).hex()}"
    if not hasattr(os, "memfd_create"):  # macOS, which has no compute shaders either
        return None
    descriptor = os.memfd_create("gpudec")
    with suppress(OSError):  # as under a limit on the size of files. Then nothing fits.
        os.ftruncate(descriptor, MAILBOX_SIZE)
        return descriptor
    os.close(descriptor)
    return None


def _inherited_channel(handle: int, memory: Any) -> Channel:
    if sys.platform == "win32":
        mailbox = mmap.mmap(-1, MAILBOX_SIZE, tagname=memory)
    else:
        mailbox = None if memory is None else mmap.mmap(memory, MAILBOX_SIZE)
    return Channel(inherited_pipe(handle), memory, mailbox)


def _owner_of(view: object) -> object:
    return _owner_of(view.obj) if isinstance(view, memoryview) else view
