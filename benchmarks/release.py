"""This checkout against an earlier release that is installed beside it. The two take turns."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.export import export_once
from benchmarks.harness import CHECKOUT, Bench, python, row


class _Times(NamedTuple):
    clock: float
    host: float  # the processor time of the calling thread


class _Probe:
    def __init__(self, site: Path, arguments: list[str]) -> None:
        command = [sys.executable, str(Path(__file__).with_name("probe.py")), *arguments]
        environment = {**os.environ, "PYTHONPATH": str(site)}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True
        )

    def time(self, work: str) -> _Times:
        assert self.process.stdin and self.process.stdout
        print(work, file=self.process.stdin, flush=True)
        return _Times(*map(float, self.process.stdout.readline().split()))


def run(bench: Bench) -> None:
    if bench.release is None:
        print("  skipped: --release names no folder")
        return
    if bench.renderer:
        _in_process(bench, bench.release)
    _whole_processes(bench, bench.release)


def _in_process(bench: Bench, release: Path) -> None:
    count = bench.count(3000)
    flat = bench.scratch / "flat.bin"
    flat.write_bytes(b"".join(data + bytes(-len(data) % 16) for data in bench.mix.files(count)))
    arguments = [str(bench.loose(count)), str(flat), str(bench.packed(count)), *filter(None, [bench.device])]
    theirs, ours = _Probe(release, arguments), _Probe(CHECKOUT, arguments)

    def compare(measure: str, work: str, field: str, textures: int, least: float | None) -> None:
        rounds = [(theirs.time(work), ours.time(work)) for _ in range(bench.rounds(6) + 1)]
        old, new = (min(getattr(times, field) for times in column) for column in zip(*rounds, strict=True))
        row(
            measure,
            old / new,
            "x",
            f"{new / textures * 1e6:.0f} us a texture; release {old / textures * 1e6:.0f}",
            least=least,
        )

    with theirs.process, ours.process:
        # The target is for Debian's Mesa 22.3, where the release was slowest.
        compare("shaders, bytes to arrays", "bytes", "clock", count, 2.5 if "LLVM 15" in bench.renderer else None)
        compare("host thread, flat pack to arrays", "flat", "host", count, 2.5)
        compare("shaders, PRS pack to arrays", "packed", "clock", count, 1.8)
        compare("host thread, upload_many against upload", "upload", "host", min(count, 1000), 3)


def _whole_processes(bench: Bench, release: Path) -> None:
    count = bench.count(10_000)
    for name, workload, least in (("loose files", bench.loose(count), 1.2), ("a PRS pack", bench.packed(count), 1.5)):
        rounds = [
            (export_once(bench, workload, site=release), export_once(bench, workload)) for _ in range(bench.rounds(5))
        ]
        (old, old_size), (new, new_size) = (min(column) for column in zip(*rounds, strict=True))
        row(
            f"export of {name}",
            old.seconds / new.seconds,
            "x",
            f"{new.seconds:.2f} s; release {old.seconds:.2f}",
            least=least,
        )
        row("its PNG bytes", new_size / old_size, "x", most=1)

    info = "-m", "gpudec", "info", next(bench.loose(count).rglob("*.svr"))
    starts = [(python(*info, site=release).seconds, python(*info).seconds) for _ in range(bench.rounds(20))]
    old_start, new_start = (min(column) for column in zip(*starts, strict=True))
    row("info on one file: time", new_start / old_start, "x", f"{new_start * 1e3:.0f} ms", most=1)
