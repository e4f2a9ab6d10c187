"""This checkout against commit 6373c9c, installed beside it. The two take turns, and each gets its median."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.discs import write_varied_chd
from benchmarks.export import export_once
from benchmarks.harness import CHECKOUT, Bench, python, row
from benchmarks.host_time import host_seconds

_NO_SLOWER = 0.9  # within the noise
_SCAN = "import gpudec, sys; print(sum(1 for _ in gpudec.scan(sys.argv[1])))"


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
        _exports_on_shaders(bench, bench.release)
    _whole_processes(bench, bench.release)


def _in_process(bench: Bench, release: Path) -> None:
    count = bench.count(3000)
    flat = bench.scratch / "flat.bin"
    flat.write_bytes(b"".join(data + bytes(-len(data) % 16) for data in bench.mix.files(count)))
    arguments = [str(bench.loose(count)), str(flat), str(bench.packed(count)), *filter(None, [bench.device])]
    theirs, ours = _Probe(release, arguments), _Probe(CHECKOUT, arguments)

    def compare(measure: str, work: str, field: str, textures: int) -> None:
        rounds = [(theirs.time(work), ours.time(work)) for _ in range(bench.rounds(6) + 1)]
        old, new = (median(getattr(times, field) for times in column) for column in zip(*rounds, strict=True))
        note = f"{new / textures * 1e6:.0f} us a texture; release {old / textures * 1e6:.0f}"
        row(measure, old / new, "x", note, least=_NO_SLOWER)

    with theirs.process, ours.process:
        compare("shaders, bytes to arrays", "bytes", "clock", count)
        compare("host thread, flat pack to arrays", "flat", "host", count)
        compare("shaders, PRS pack to arrays", "packed", "clock", count)
        compare("host thread, upload_many", "upload", "host", min(count, 1000))


def _compare(measure: str, time_in: Callable[[Path], float], release: Path, rounds: int, least: float) -> None:
    """`time_in` times the gpudec that is in a folder."""
    pairs = [(time_in(release), time_in(CHECKOUT)) for _ in range(rounds)]
    old, new = (median(column) for column in zip(*pairs, strict=True))
    row(measure, old / new, "x", f"{new:.3g} s; release {old:.3g}", least=least)


def _exports_on_shaders(bench: Bench, release: Path) -> None:
    count, rounds = bench.count(10_000), bench.rounds(5)
    for name, workload in (("loose", bench.loose(count)), ("packed", bench.packed(count))):
        if sys.platform == "linux" and bench.renderer.startswith("llvmpipe"):
            _compare(f"export on shaders, {name}: host time", partial(_host_time, bench, workload), release, rounds, 2)
        _compare(f"export on shaders, {name}: clock", _export_time(bench, workload, "gpu"), release, rounds, 1)
        _, old_size = export_once(bench, workload, "--backend=gpu", site=release)
        ours, new_size = export_once(bench, workload, "--backend=gpu")
        row("its PNG bytes", new_size / old_size, "x", most=1.15)
        row("its largest process", ours.mebibytes, "MiB", most=300)


def _whole_processes(bench: Bench, release: Path) -> None:
    count, rounds = bench.count(10_000), bench.rounds(5)
    loose, packed = bench.loose(count), bench.packed(count)
    _compare("export with auto, loose", _export_time(bench, loose, "auto"), release, rounds, 1.15)
    _compare("export on numpy, packed", _export_time(bench, packed, "cpu"), release, rounds, 2.2)
    _compare("scan, packed", lambda site: python("-c", _SCAN, packed, site=site).seconds, release, bench.rounds(3), 4)

    info = "-m", "gpudec", "info", next(loose.rglob("*.svr"))
    _compare("info on one file", lambda site: python(*info, site=site).seconds, release, bench.rounds(30), 1 / 1.1)

    if shutil.which("chdman"):
        chd = write_varied_chd(bench)
        _compare("export of the CHD", _export_time(bench, chd, "auto"), release, 1, 1.3)
        chd.unlink()


def _export_time(bench: Bench, workload: Path, backend: str) -> Callable[[Path], float]:
    return lambda site: export_once(bench, workload, f"--backend={backend}", site=site)[0].seconds


def _host_time(bench: Bench, workload: Path, site: Path) -> float:
    out = bench.scratch / "out"
    command = [sys.executable, "-m", "gpudec", "export", str(workload), "-o", str(out), "--backend=gpu"]
    seconds = host_seconds(command, site)
    shutil.rmtree(out)
    return seconds
