"""Whole processes: `gpudec export` and `gpudec info`."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import gpudec
from benchmarks.harness import Bench, Run, best_of, drain, python, row
from gpudec._export import files, png, records


def run(bench: Bench) -> None:
    count, cores = bench.count(10_000), os.cpu_count() or 1
    loose, packed = bench.loose(count), bench.packed(count)

    theirs, their_size = _baseline(bench, loose)
    ours, size = _export(bench, loose, "--jobs=2")
    row(f"{count:,} loose, two jobs, against the baseline", theirs / ours.seconds, "x", _times(ours, theirs), least=15)
    row("its PNG bytes, against the baseline", size / their_size, "x", most=1.1)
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

    few, many = (_export(bench, bench.loose(bench.count(n)))[0] for n in (5000, 50_000))
    row("ten times the textures: time", many.seconds / few.seconds, "x", most=11)
    row("ten times the textures: memory", many.mebibytes / few.mebibytes, "x", f"{many.mebibytes:.0f} MiB", most=1.25)

    file = next(loose.rglob("*.svr"))
    runs = [(python("-m", "gpudec", "info", file), python("-c", "import numpy")) for _ in range(bench.rounds(10))]
    info, numpy = (min(column).seconds for column in zip(*runs, strict=True))
    row("info on one file, against importing numpy", info / numpy, "x", f"{info * 1e3:.0f} ms", most=1.5)
    _stages(bench, sorted(loose.rglob("*.*"))[:1000])


def _times(ours: Run, theirs: float) -> str:
    return f"{ours.seconds:.1f} s; baseline {theirs:.1f}"


def _baseline(bench: Bench, workload: Path) -> tuple[float, int]:
    measured, size = _into_new_folder(bench, "-m", "benchmarks.baseline", workload)
    return measured.seconds, size


def _export(bench: Bench, workload: Path, *flags: str) -> tuple[Run, int]:
    command = "-m", "gpudec", "export", workload, *flags, *[f"--device={bench.device}"] * bool(bench.device), "-o"
    return min(_into_new_folder(bench, *command) for _ in range(bench.rounds(3)))


def _into_new_folder(bench: Bench, *arguments: object) -> tuple[Run, int]:
    out = bench.scratch / "out"
    measured = python(*arguments, out)
    size = sum(path.stat().st_size for path in out.rglob("*.png"))
    shutil.rmtree(out)
    return measured, size


def _stages(bench: Bench, paths: list[Path]) -> None:
    def stage(name: str, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        row(f"stage: {name}", best_of(3, lambda: drain(map(work, items)))[0] / len(items) * 1e6, "us")
        return list(map(work, items))

    numbers = iter(range(4 * len(paths)))
    textures = stage("read and parse", gpudec.load, paths)
    pictures = stage("compress", png.rgba, stage("decode with numpy", gpudec.decode, textures))
    stage("create the file", lambda data: files.write(f"{bench.scratch}/stage/{next(numbers)}.png", [data]), pictures)
    stage("manifest record", lambda texture: records.line(records.of_texture(texture, "", "", "auto")), textures)
