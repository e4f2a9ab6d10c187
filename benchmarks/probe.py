"""Times whichever gpudec it imports, through the public API alone: probe.py LOOSE FLAT PACKED [DEVICE]

It reads the name of a piece of work from each line, and answers with the seconds on the clock and of its own thread.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gpudec


def main(loose: str, flat: str, packed: str, device: str | None = None) -> None:
    files = [path.read_bytes() for path in sorted(Path(loose).rglob("*.*"))]
    textures = [gpudec.load(data) for data in files[:1000]]
    decoder = gpudec.Decoder("gpu", device=device)
    works: dict[str, Callable[[], Iterable[Any]]] = {
        "bytes": lambda: deque(decoder.decode_many(map(gpudec.load, files), mips=False), maxlen=0),
        "flat": lambda: deque(decoder.decode_many(gpudec.scan(flat), mips=False), maxlen=0),
        "packed": lambda: deque(decoder.decode_many(gpudec.scan(packed, decoder=decoder), mips=False), maxlen=0),
        "upload": lambda: decoder.upload_many(textures),
    }
    for line in sys.stdin:
        clock, thread = time.perf_counter(), time.thread_time()
        uploaded = works[line.strip()]()
        times = time.perf_counter() - clock, time.thread_time() - thread
        for texture in uploaded:
            texture.release()
        print(*times, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
