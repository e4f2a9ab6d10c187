"""Exporting straight from a CHD, against extracting it first."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.containers import SECTOR, write_directory
from benchmarks.export import export_once
from benchmarks.harness import Bench, python, row, seconds
from benchmarks.workload import packed_entries


def run(bench: Bench) -> None:
    if not shutil.which("chdman"):
        print("  skipped: chdman is not installed")
        return
    chd, iso = write_varied_chd(bench), bench.scratch / "extracted.iso"
    extracting = seconds(lambda: _chdman("extractraw", "-i", chd, "-o", iso))
    note = f"{iso.stat().st_size / 1e9:.2f} GB; {chd.stat().st_size / 1e9:.2f} as a CHD"
    plain, plain_size = export_once(bench, iso)
    iso.unlink()
    direct, size = export_once(bench, chd)
    assert size == plain_size, "both must give the same pictures"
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


def _write_varied_disc(bench: Bench, path: Path) -> Path:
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
