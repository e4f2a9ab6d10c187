"""Putting a picture back."""

import io
import os
import random
import shutil
import struct
from contextlib import redirect_stdout
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec
from benchmarks import baseline
from benchmarks.containers import SECTOR, write_directory, write_disc
from benchmarks.harness import Bench, Run, best_of, python, row
from gpudec._cli.main import main


def run(bench: Bench) -> None:
    _one_texture(bench)
    _large_image(bench)
    _growing_member(bench)


def _one_texture(bench: Bench) -> None:
    data = bench.mix.one_of_256()
    if data is None:
        return
    texture = gpudec.load(data)
    source, picture, out = (bench.scratch / name for name in ("one.svr", "edited.png", "patched.svr"))
    source.write_bytes(texture.to_bytes())
    # The worst case: tens of thousands of colours.
    grain = np.random.default_rng(0).integers(-12, 13, (256, 256, 4)) * (1, 1, 1, 0)
    Image.fromarray((gpudec.decode(texture) + grain).clip(0, 255).astype(np.uint8)).save(picture)
    command = ["replace", str(source), str(picture), "-o", str(out), "--overwrite"]
    with redirect_stdout(io.StringIO()):
        theirs, ours, whole = best_of(
            bench.rounds(5),
            lambda: Image.fromarray(baseline.decode(source.read_bytes())).save(bench.scratch / "exported.png"),
            lambda: main(command),
            lambda: python("-m", "gpudec", *command),
        )
    note = f"{ours * 1e3:.0f} ms; baseline {theirs * 1e3:.1f}"
    row("replacing 256x256 8-bit, against exporting it", ours / theirs, "x", note, most=50)
    row("the same with Python's start-up", whole / theirs, "x")

    rgba = np.asarray(Image.open(picture))
    blanks = {
        "VQ": b"PVRT" + struct.pack("<IBB2xHH", 0, 1, 0x04, 256, 256) + bytes(1 << 16),
        "CMPR": b"GVRT" + struct.pack("<I", 1 << 16) + struct.pack(">2xBBHH", 1, 0x0E, 256, 256) + bytes(1 << 16),
    }
    for name, blank in blanks.items():
        (encoding,) = best_of(bench.rounds(3), partial(gpudec.load(blank).with_image, rgba))
        row(f"encoding 256x256 {name} with mips, against that export", encoding / theirs, "x", most=100)


def _large_image(bench: Bench) -> None:
    disc, picture, out = (bench.scratch / name for name in ("disc.iso", "edited.png", "patched.iso"))
    texture = next(gpudec.scan(write_disc(bench, disc)))
    edited = gpudec.decode(texture).copy()
    edited[: texture.height // 2] = edited[-1, -1]
    Image.fromarray(edited).save(picture)
    copying = "-c", "import shutil, sys; shutil.copyfile(*sys.argv[1:])", disc, out
    patching = "-m", "gpudec", "replace", disc, picture, "--member", texture.member, "-o", out

    def timed(command: tuple[object, ...]) -> float:
        os.sync()
        measured = python(*command)
        out.unlink()
        return measured.seconds

    copy, patch = map(min, zip(*((timed(copying), timed(patching)) for _ in range(bench.rounds(3))), strict=True))
    note = f"{patch:.1f} s; copy {copy:.1f}"
    row(f"patching a {disc.stat().st_size / 1e9:.1f} GB image, against copying it", patch / copy, "x", note, most=1.5)

    exported, patches = bench.scratch / "exported", bench.scratch / "patches"
    python("-m", "gpudec", "export", disc, "--only", texture.member, "-o", exported)
    shutil.copyfile(picture, next(exported.rglob("*.png")))
    importing = "-m", "gpudec", "import", exported, "--patch", "--overwrite", "-o", patches
    patch = min(python(*importing).seconds for _ in range(bench.rounds(3)))
    row("its xdelta patch, against copying it", patch / copy, "x", f"{patch:.1f} s", most=2)
    disc.unlink()


def _growing_member(bench: Bench) -> None:
    """The first member of a 1 GB AFS, so that all the rest shifts, and the AFS moves to the end of the image."""
    disc, pictures, out = (bench.scratch / name for name in ("grow.iso", "grow-pictures", "grow-out"))
    _write_disc_with_afs(bench, disc)
    texture = next(gpudec.scan(disc))
    gpudec.export(f"{disc}::{texture.member}", pictures)
    (picture,) = pictures.rglob("*.png")
    Image.fromarray(gpudec.decode(texture).repeat(2, axis=0).repeat(2, axis=1)).save(picture)
    importing = "-m", "gpudec", "import", pictures, "-o", out, "--resize", "--move-files", "--quiet"

    def timed(*command: object) -> Run:
        out.mkdir()
        os.sync()
        measured = python(*command)
        shutil.rmtree(out)
        return measured

    copying = "-c", "import shutil, sys; shutil.copyfile(*sys.argv[1:])", disc, out / "copy"
    copy, grown = map(min, zip(*((timed(*copying), timed(*importing)) for _ in range(bench.rounds(3))), strict=True))
    row(
        "growing a member of a 1 GB AFS, against a copy",
        grown.seconds / copy.seconds,
        "x",
        f"{grown.seconds:.1f} s",
        most=2,
    )
    row("its memory", grown.mebibytes, "MiB", most=300)
    python(*importing, "--patch")
    row("its patch, the new texture included", (out / "grow.iso.xdelta").stat().st_size / 1e6, "MB", most=1)
    disc.unlink()


def _write_disc_with_afs(bench: Bench, path: Path) -> None:
    noise = random.Random(0).randbytes(1 << 20)
    texture = next(iter(bench.mix.picks(1, with_glide=False)))
    members = [texture + bytes(-len(texture) % SECTOR), *[noise] * bench.count(950)]
    starts = accumulate(map(len, members[:-1]), initial=4 * SECTOR)
    table = b"".join(struct.pack("<II", start, len(data)) for start, data in zip(starts, members, strict=True))
    with path.open("wb") as file:
        pack = file.seek(18 * SECTOR)
        file.writelines([struct.pack("<4sI", b"AFS", len(members)) + table.ljust(4 * SECTOR - 8, b"\0"), *members])
        film = file.tell()
        file.writelines([noise] * bench.count(2865))
        write_directory(file, {b"DATA.AFS;1 ": (pack, film), b"FILM.SFD;1 ": (film, file.tell())})
