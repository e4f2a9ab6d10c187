"""Whole processes: `gpudec export` and `gpudec info`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import CHECKOUT, Bench, Run, python, row

# The first process's share of the processor time that it and its workers take.
_SERIAL_SHARE = """
import os, sys
from gpudec._cli.main import main
main(sys.argv[1:])
times = os.times()
print((times.user + times.system) / sum(times[:4]))
"""


def run(bench: Bench) -> None:
    count, cores = bench.count(10_000), os.cpu_count() or 1
    loose, packed = bench.loose(count), bench.packed(count)

    theirs, their_size = _baseline(bench, loose)
    ours, size = _export(bench, loose, "--jobs=2")
    row(f"{count:,} loose, two jobs, against the baseline", theirs / ours.seconds, "x", _times(ours, theirs), least=15)
    row("its PNG bytes, against the baseline", size / their_size, "x", most=1.1)
    if bench.renderer:
        shaders, shaders_size = _export(bench, loose, "--jobs=2", "--backend=gpu")
        note = f"{_times(shaders, theirs)}; {shaders_size / their_size:.2f}x its bytes"
        row("the same on the shaders", theirs / shaders.seconds, "x", note, least=bench.on_hardware(15))
    dds, _ = _export(bench, loose, "--jobs=2", "--format=dds")
    row("DDS, against PNG", dds.seconds / ours.seconds, "x", most=1.5)
    one, every = _export(bench, loose, "--jobs=1")[0], _export(bench, loose, f"--jobs={cores}")[0]
    row(f"{cores} jobs, against one", one.seconds / every.seconds, "x", least=0.7 * cores)

    theirs, _ = _baseline(bench, packed)
    ours, _ = _export(bench, packed)
    note = f"{_times(ours, theirs)}; {ours.mebibytes:.0f} MiB"
    row(f"{count:,} packed, against the baseline", theirs / ours.seconds, "x", note, least=bench.on_hardware(50) or 8)
    ours, _ = _export(bench, packed, "--backend=cpu")
    row("the same with no OpenGL at all", theirs / ours.seconds, "x", _times(ours, theirs), least=8)

    for name, workload in (("loose", loose), ("packed", packed)):
        row(f"{name}: the serial share of the processor time", _serial_share(bench, workload) * 100, "%", most=8)

    few, many = (_export(bench, bench.loose(bench.count(n)))[0] for n in (5000, 50_000))
    row("ten times the textures: time", many.seconds / few.seconds, "x", most=11)
    row("ten times the textures: memory", many.mebibytes / few.mebibytes, "x", f"{many.mebibytes:.0f} MiB", most=1.25)

    _second_export(bench, few_count=bench.count(5000), many_count=bench.count(50_000))

    file = next(loose.rglob("*.svr"))
    runs = [(python("-m", "gpudec", "info", file), python("-c", "import numpy")) for _ in range(bench.rounds(10))]
    info, numpy = (min(column).seconds for column in zip(*runs, strict=True))
    row("info on one file, against importing numpy", info / numpy, "x", f"{info * 1e3:.0f} ms", most=1.5)


def _serial_share(bench: Bench, workload: Path) -> float:
    out = bench.scratch / "out"
    command = [sys.executable, "-c", _SERIAL_SHARE, "export", str(workload), "-o", str(out), "--jobs=2", "--quiet"]
    shares = []
    for _ in range(bench.rounds(3)):
        shares.append(float(subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=CHECKOUT).stdout))
        shutil.rmtree(out)
    return sorted(shares)[len(shares) // 2]


def _second_export(bench: Bench, few_count: int, many_count: int) -> None:
    out, runs = bench.scratch / "out", []
    for count in (few_count, many_count):
        runs.append([python("-m", "gpudec", "export", bench.loose(count), "-o", out) for _ in range(2)])
        shutil.rmtree(out)
    (_, few), (first, second) = runs
    note = f"{second.seconds:.1f} s; first {first.seconds:.1f}"
    row(f"a second export of {many_count:,}, against the first", second.seconds / first.seconds, "x", note, most=1)
    row(
        "its memory, against a tenth as many",
        second.mebibytes / few.mebibytes,
        "x",
        f"{second.mebibytes:.0f} MiB",
        most=1.25,
    )


def _times(ours: Run, theirs: float) -> str:
    return f"{ours.seconds:.1f} s; baseline {theirs:.1f}"


def _baseline(bench: Bench, workload: Path) -> tuple[float, int]:
    measured, size = _into_new_folder(bench, "-m", "benchmarks.baseline", workload)
    return measured.seconds, size


def _export(bench: Bench, workload: Path, *flags: str) -> tuple[Run, int]:
    return min(export_once(bench, workload, *flags) for _ in range(bench.rounds(3)))


def export_once(bench: Bench, workload: Path, *flags: str, site: Path = CHECKOUT) -> tuple[Run, int]:
    """Also gives the bytes of its PNG files."""
    if bench.device:
        flags = (*flags, f"--device={bench.device}")
    return _into_new_folder(bench, "-m", "gpudec", "export", workload, *flags, "-o", site=site)


def _into_new_folder(bench: Bench, *arguments: object, site: Path = CHECKOUT) -> tuple[Run, int]:
    out = bench.scratch / "out"
    measured = python(*arguments, out, site=site)
    size = sum(path.stat().st_size for path in out.rglob("*.png"))
    shutil.rmtree(out)
    return measured, size
