"""What the sections share: workloads, clocks and the table."""

import multiprocessing
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import gpudec
from benchmarks.workload import Mix, packed_entries

CHECKOUT = Path(__file__).parents[1]


class Bench:
    def __init__(self, textures: Path, scratch: Path, scale: float, device: str | None, release: Path | None) -> None:
        self.release = release
        self.textures = textures
        self.mix = Mix(textures)
        self.scratch = scratch
        self.scale = scale
        self.device = device
        self.renderer, self.has_hardware = "", False
        try:
            with self.gpu() as decoder:
                self.renderer, self.has_hardware = (
                    decoder.device,
                    not decoder._backend.gpu.open_compute_device().is_software,
                )
        except gpudec.BackendError:
            if device is not None:
                raise

    def gpu(self) -> gpudec.Decoder:
        return gpudec.Decoder("gpu", device=self.device)

    def loose(self, count: int) -> Path:
        folder = self.scratch / f"loose-{count}"
        return folder if folder.exists() else self.mix.write_loose(count, folder)

    def packed(self, count: int) -> Path:
        path = self.scratch / f"packed-{count}.bin"
        if not path.exists():
            with path.open("wb") as file:
                file.writelines(packed_entries(self.mix, count))
        return path

    def count(self, full: int) -> int:
        return max(int(full * self.scale), 20)

    def rounds(self, full: int) -> int:
        return max(round(full * min(self.scale, 1)), 1)

    def on_hardware(self, target: float) -> float | None:
        """A target that says nothing about a software renderer."""
        return target if self.has_hardware else None


def row(
    measure: str, value: float, unit: str, note: str = "", *, least: float | None = None, most: float | None = None
) -> None:
    verdict = ""
    if least is not None:
        verdict = f"{'meets' if value >= least else 'MISSES'} >= {least:.3g}"
    elif most is not None:
        verdict = f"{'meets' if value <= most else 'MISSES'} <= {most:g}"
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"  {measure:<52} {figure:>7} {unit:<5} {verdict:<15} {note}".rstrip(), flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best_of(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The least time of each. They take turns, so that a slow spell of the machine hits them all."""
    return [min(times) for times in zip(*([seconds(work) for work in works] for _ in range(rounds)), strict=True)]


def drain(results: Iterable[object]) -> None:
    deque(results, maxlen=0)


def in_new_process(work: Callable[..., object], *arguments: object) -> None:
    """So that its peak memory and its start-up are its own."""
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


class Run(NamedTuple):
    seconds: float
    first_line: float  # seconds until it
    mebibytes: float  # the peak of its largest process


# A child's peak starts from its parent's size, so the parent must be small.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as process:
    process.stdout.readline()
    first = time.perf_counter() - started
    while process.stdout.read(1 << 16):
        pass
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - started, first, peak)
sys.exit(process.returncode)
"""


def python(*arguments: object, site: Path = CHECKOUT) -> Run:
    """Runs a whole Python process, which finds gpudec in `site`."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=site).stdout
    return Run(*map(float, output.split()))
