"""Messages that hold large arrays. multiprocessing would copy those several times over."""

import pickle
from multiprocessing.connection import Connection
from typing import Any

_CHUNK = 128 << 10  # small enough to stay in the cache on its way


def send(pipe: Connection, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(message, 5, buffer_callback=buffers.append)
    views = [buffer.raw() for buffer in buffers]
    pipe.send((outline, [len(view) for view in views]))
    for view in views:
        for start in range(0, len(view), _CHUNK):
            pipe.send_bytes(view[start : start + _CHUNK])


def receive(pipe: Connection) -> Any:
    outline, sizes = pipe.recv()
    buffers = [bytearray(size) for size in sizes]
    for buffer in buffers:
        for start in range(0, len(buffer), _CHUNK):
            pipe.recv_bytes_into(buffer, start)
    return pickle.loads(outline, buffers=buffers)
