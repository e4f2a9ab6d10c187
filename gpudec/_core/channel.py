"""Messages of megabytes, between two processes that take turns. A pipe would cost half as much as deflating."""

import pickle
from multiprocessing.connection import Connection
from multiprocessing.heap import Arena
from typing import Any

from gpudec._core.format import round_up
from gpudec._core.processes import SPAWN

MAILBOX_SIZE = 16 << 20  # only the part that is used takes memory
_ALIGNMENT = 16


class Channel:
    """One end. A message's arrays and PickleBuffers go through shared memory, as far as they fit.

    What arrives that way is a view, which the next message in either direction overwrites.
    """

    def __init__(self, pipe: Connection, memory: Arena | None, start: int) -> None:
        self.pipe = pipe
        self._memory = memory
        self._start = start
        self._reserved = 0

    def reserve(self, size: int) -> memoryview:
        """Memory to fill, and to put in the next message as a PickleBuffer. If it is shared, it needs no copying."""
        mailbox = self._mailbox()
        if size > len(mailbox):
            return memoryview(bytearray(size))
        self._reserved = size
        return mailbox[:size]

    def send(self, message: object) -> None:
        mailbox, extents, end = self._mailbox(), [], self._reserved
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
        mailbox = self._mailbox()
        return pickle.loads(message, buffers=[mailbox[start:end] for start, end in extents])

    def close(self) -> None:
        self.pipe.close()

    def _mailbox(self) -> memoryview:
        shared = memoryview(self._memory.buffer if self._memory else bytearray())
        return shared[self._start : self._start + MAILBOX_SIZE]


def make_channels(count: int) -> list[tuple[Channel, Channel]]:
    """Both ends of each. An end can be given to a process only as that starts.

    Unlike SharedMemory, an Arena has no name that a killed process would leave behind, and it avoids a /dev/shm that
    is too small, as Docker's is.
    """
    try:
        memory = Arena(count * MAILBOX_SIZE)
    except OSError:  # as under a limit on the size of files. Then nothing fits.
        memory = None
    channels = []
    for number in range(count):
        first, second = SPAWN.Pipe()
        channels.append((Channel(first, memory, number * MAILBOX_SIZE), Channel(second, memory, number * MAILBOX_SIZE)))
    return channels


def _owner_of(view: object) -> object:
    return _owner_of(view.obj) if isinstance(view, memoryview) else view
