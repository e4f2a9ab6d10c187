"""The processor time of a command that would be left if a graphics card ran its shaders. For llvmpipe on Linux.

llvmpipe starts its drawing threads, which it names, and straight after them as many compute threads, which it does not.
"""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_RENDERER_THREADS = 2  # of each kind. It is set, as with none llvmpipe would run the shaders on the caller's thread.
_SECONDS_BETWEEN_SAMPLES = 0.02


class _Thread(NamedTuple):
    name: str
    seconds: float


def host_seconds(command: list[str], folder: Path) -> float:
    """Watching slows the command, so its time on the clock must come from another run."""
    threads_by_process: dict[int, dict[int, _Thread]] = {}
    environment = os.environ | {"LP_NUM_THREADS": str(_RENDERER_THREADS)}
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as first:
        while first.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in (first, *first.children(recursive=True)):
                    threads_by_process.setdefault(process.pid, {}).update(_threads_of(process.pid))
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
    if first.returncode:
        raise subprocess.CalledProcessError(first.returncode, command)
    return sum(map(_seconds_outside_renderer, threads_by_process.values()))


def _threads_of(pid: int) -> dict[int, _Thread]:
    threads = {}
    with suppress(OSError):  # it has just ended
        for task in Path(f"/proc/{pid}/task").iterdir():
            nanoseconds = int((task / "schedstat").read_text().split()[0])
            threads[int(task.name)] = _Thread((task / "comm").read_text(), nanoseconds / 1e9)
    return threads


def _seconds_outside_renderer(threads: dict[int, _Thread]) -> float:
    in_order = [threads[number] for number in sorted(threads)]
    drawing = [place for place, thread in enumerate(in_order) if thread.name.startswith("llvmpipe-")]
    renderers = {*drawing, *(place + _RENDERER_THREADS for place in drawing)}
    return sum(thread.seconds for place, thread in enumerate(in_order) if place not in renderers)
