"""Exporting straight from a CHD or an RVZ, against extracting it first."""

import os
import shutil
import struct
import subprocess
from collections.abc import Callable
from math import isclose
from pathlib import Path
from typing import BinaryIO

import numpy as np

from benchmarks.containers import SECTOR, write_directory
from benchmarks.export import export_once
from benchmarks.harness import Bench, python, row, seconds
from benchmarks.workload import packed_entries


def run(bench: Bench) -> None:
    _export_chd(bench)
    _export_rvz(bench)


def _export_rvz(bench: Bench) -> None:
    tool = shutil.which("dolphin-tool", path=os.environ["PATH"] + os.pathsep + "/usr/games")
    if tool is None:
        print("  skipped: dolphin-tool is not installed")
        return

    def convert(*arguments: object) -> None:
        command = [tool, "convert", "--user", str(bench.scratch / "dolphin"), *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)

    iso, rvz = _write_varied_disc(bench, bench.scratch / "cube.iso", _write_gamecube_table), bench.scratch / "cube.rvz"
    convert("-f", "rvz", "-c", "zstd", "-l", 5, "-b", 131072, "-i", iso, "-o", rvz)
    iso.unlink()
    converting = seconds(lambda: convert("-f", "iso", "-i", rvz, "-o", iso))
    plain, plain_size = export_once(bench, iso)
    iso.unlink()
    direct, size = export_once(bench, rvz)
    assert isclose(size, plain_size, rel_tol=0.05), "both must give the same pictures, however they are deflated"
    times = f"{direct.seconds:.1f} s; {converting:.1f} and {plain.seconds:.1f}"
    ratio = direct.seconds / (converting + plain.seconds)
    row("export of an RVZ, against converting and exporting", ratio, "x", times, most=1.2)
    row("its largest process", direct.mebibytes, "MiB", f"{rvz.stat().st_size / 1e9:.2f} GB as an RVZ", most=512)
    rvz.unlink()


def _write_gamecube_table(file: BinaryIO, extents: dict[bytes, tuple[int, int]]) -> None:
    table, names = struct.pack(">III", 1 << 24, 0, len(extents) + 1), b""
    for name, (start, end) in extents.items():
        table += struct.pack(">III", len(names), start, end - start)
        names += name.partition(b";")[0] + b"\0"
    file.seek(0)
    header = struct.pack(">28sI1028xII", b"GTSE01", 0xC2339F3D, 0x4000, len(table + names))
    file.write(header.ljust(0x4000, b"\0") + table + names)


def _export_chd(bench: Bench) -> None:
    if not shutil.which("chdman"):
        print("  skipped: chdman is not installed")
        return
    chd, iso = write_varied_chd(bench), bench.scratch / "extracted.iso"
    extracting = seconds(lambda: _chdman("extractraw", "-i", chd, "-o", iso))
    note = f"{iso.stat().st_size / 1e9:.2f} GB; {chd.stat().st_size / 1e9:.2f} as a CHD"
    plain, plain_size = export_once(bench, iso)
    iso.unlink()
    direct, size = export_once(bench, chd)
    assert isclose(size, plain_size, rel_tol=0.05), "both must give the same pictures, however they are deflated"
    times = f"{direct.seconds:.1f} s; {extracting:.1f} and {plain.seconds:.1f}"
    row(
        "export of a CHD, against extracting and exporting",
        direct.seconds / (extracting + plain.seconds),
        "x",
        times,
        most=1.5,
    )
    row("its largest process", direct.mebibytes, "MiB", note, most=512)
    first = python("-u", "-c", "import gpudec, sys; print(next(gpudec.scan(sys.argv[1])))", chd)
    row("its first texture, start-up included", first.first_line, "s", most=2)
    chd.unlink()


def write_varied_chd(bench: Bench) -> Path:
    iso, chd = _write_varied_disc(bench, bench.scratch / "varied.iso"), bench.scratch / "varied.chd"
    _chdman("createraw", "--hunksize", "4096", "--unitsize", "2048", "-i", iso, "-o", chd)  # as createdvd does
    iso.unlink()
    return chd


def _write_varied_disc(
    bench: Bench,
    path: Path,
    write_directory: Callable[[BinaryIO, dict[bytes, tuple[int, int]]], None] = write_directory,
) -> Path:
    """1 GB whose hunks seldom repeat: packs of compressed and of plain textures, and a film of uneven noise."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        packed = file.seek(18 * SECTOR)
        file.writelines(_varied(entry, rng) for entry in packed_entries(bench.mix, bench.count(20_000)))
        flat = file.tell()
        file.writelines(_varied_texels(data, rng) for data in bench.mix.picks(bench.count(20_000), with_glide=False))
        film = file.seek(file.tell() + -file.tell() % SECTOR)
        for _ in range(max((int(1e9 * bench.scale) - film) >> 20, 1)):
            file.write(rng.integers(0, 256, (2, 1 << 20), np.uint8).min(axis=0).tobytes())
        write_directory(
            file, {b"PACK.BIN;1 ": (packed, flat), b"FLAT.BIN;1 ": (flat, film), b"FILM.SFD;1 ": (film, file.tell())}
        )
    return path


def _varied(entry: bytes, rng: np.random.Generator) -> bytes:
    """Zeros in front move it against the hunks."""
    return (bytes(int(rng.integers(SECTOR))) + entry).ljust(len(entry) + SECTOR, b"\0")


def _varied_texels(data: bytes, rng: np.random.Generator) -> bytes:
    texels = np.frombuffer(data, np.uint8).copy()
    texels[32::512] = rng.integers(0, 256, len(texels[32::512]))
    return texels.tobytes()


def _chdman(*arguments: object) -> None:
    subprocess.run(["chdman", *map(str, arguments)], check=True, capture_output=True)
