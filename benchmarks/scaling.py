"""How `import` and `pack` grow with the job, what a patch of many changes costs, and what checking sectors does."""

import resource
import shutil
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec
from benchmarks.containers import SECTOR, write_directory
from benchmarks.harness import Bench, best_of, python, row
from gpudec._containers.compressions.prs import compress_stream
from gpudec._containers.discs.cd.loops import edc
from gpudec._containers.discs.cd.tracks import SYNC

_EDITED_SHARE = 20  # one picture in so many
_COMMANDS = {"import": ["import"], "import --patch": ["import", "--patch"], "pack": ["pack", "--for=flycast"]}
_WITHOUT_CHECKS = """
import sys, gpudec._cli.main, gpudec._containers.discs.cd.loops as loops
if sys.argv.pop(1) == "unchecked":
    loops.are_sound = lambda raw, track: True
sys.exit(gpudec._cli.main.main())
"""


def run(bench: Bench) -> None:
    shapes = {"a flat folder": _write_flat, "many folders": _write_folders, "one AFS": _write_afs}
    for shape, write in shapes.items():
        few, many = (_time_commands(bench, write, bench.count(2000) * times) for times in (1, 10))
        for name in _COMMANDS:
            note = f"{many[name]:.2f} s; a tenth {few[name]:.2f}"
            row(f"{name}: ten times the textures in {shape}", many[name] / few[name], "x", note, most=12)
    _many_changes(bench)
    _checking_sectors(bench)


def _texture_and_palette(number: int) -> tuple[bytes, bytes]:
    rng = np.random.default_rng(number)
    texture = b"PVRT" + struct.pack("<IBB2xHH", 136, 1, 5, 16, 16) + rng.bytes(128)
    return texture, b"PVPL" + struct.pack("<IH4xH", 40, 1, 16) + rng.bytes(32)


def _write_flat(game: Path, count: int, name: str = "{}") -> None:
    for number in range(count):
        stem = game / name.format(number)
        stem.parent.mkdir(exist_ok=True)
        for suffix, data in zip((".pvr", ".pvp"), _texture_and_palette(number), strict=True):
            stem.with_suffix(suffix).write_bytes(data)


def _write_folders(game: Path, count: int) -> None:
    _write_flat(game, count, "{}/face")


def _write_afs(game: Path, count: int) -> None:
    """The textures are compressed, so an edit changes their sizes."""
    entries: list[bytes] = []
    extents, names = [], []
    start = 16 + 16 * count
    for number in range(count):
        texture, palette = _texture_and_palette(number)
        for suffix, data in ((b"prs", compress_stream(texture)), (b"pvp", palette)):
            extents.append(struct.pack("<II", start + 256 * len(entries), len(data)))
            entries.append(data.ljust(256, b"\0"))
            names.append(struct.pack("48s", b"%d.%s" % (number, suffix)))
    extents.append(struct.pack("<II", start + 256 * len(entries), 48 * len(names)))
    (game / "all.afs").write_bytes(b"".join([b"AFS\0", struct.pack("<I", len(entries)), *extents, *entries, *names]))


def _export_and_edit(source: Path, out: Path, share: int) -> None:
    gpudec.export(source, out, backend="cpu")
    for path in sorted(out.rglob("*.png"))[::share]:
        with Image.open(path) as image:
            rgba = np.array(image)
        rgba[: len(rgba) // 2] = rgba[-1, -1]
        Image.fromarray(rgba).save(path, compress_level=1)


def _time_commands(bench: Bench, write: Callable[[Path, int], None], count: int) -> dict[str, float]:
    """Over outputs that exist, which is the more work."""
    folder = bench.scratch / "scaling"
    (folder / "game").mkdir(parents=True)
    write(folder / "game", count)
    _export_and_edit(folder / "game", folder / "out", _EDITED_SHARE)
    times = {}
    for name, (command, *flags) in _COMMANDS.items():
        arguments = "-m", "gpudec", command, folder / "out", *flags, "--overwrite", "-o", folder / name
        times[name] = min(python(*arguments).seconds for _ in range(2))
    shutil.rmtree(folder)
    return times


def _processor_seconds(*arguments: object) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    python(*arguments)
    return so_far() - before


def _many_changes(bench: Bench) -> None:
    count, image, out = bench.count(5000), bench.scratch / "spread.bin", bench.scratch / "spread"
    film = np.random.default_rng(0).bytes(400_000)
    with image.open("wb") as file:
        for number in range(count):
            texels = np.random.default_rng(number).bytes(512)
            file.write(film + b"PVRT" + struct.pack("<IBB2xHH", 520, 1, 1, 16, 16) + texels)
    _export_and_edit(image, out, 1)
    importing = "-m", "gpudec", "import", out, "--overwrite", "-o", bench.scratch / "patched"
    copy, patch = (min(_processor_seconds(*importing, *flags) for _ in range(2)) for flags in ([], ["--patch"]))
    note = f"{patch:.1f} s; copy {copy:.1f}; {image.stat().st_size / 1e9:.1f} GB"
    row(f"CPU time of a patch of {count:,} edits, against a copy", patch / copy, "x", note, most=2)
    image.unlink()
    shutil.rmtree(bench.scratch / "patched")


def _checking_sectors(bench: Bench) -> None:
    """In one process, where the check can be taken out. Half of the disc is a film."""
    plain, raw = bench.scratch / "plain.iso", bench.scratch / "raw.bin"
    with plain.open("wb") as file:
        pack = file.seek(18 * SECTOR)
        file.writelines(bench.mix.files(bench.count(10_000)))
        film = file.seek(file.tell() + -file.tell() % SECTOR)
        file.write(np.random.default_rng(0).bytes(film))
        write_directory(file, {b"PACK.BIN;1 ": (pack, film), b"FILM.SFD;1 ": (film, 2 * film)})
    with plain.open("rb") as source, raw.open("wb") as file:
        while data := source.read(SECTOR):
            front = SYNC + b"\0\0\0\1" + data
            file.write((front + struct.pack("<I", edc(front))).ljust(2352, b"\0"))
    plain.unlink()

    def export(how: str) -> None:
        python("-c", _WITHOUT_CHECKS, how, "export", raw, "-j1", "--backend=cpu", "-o", bench.scratch / how)
        shutil.rmtree(bench.scratch / how)

    checked, unchecked = best_of(bench.rounds(5), lambda: export("checked"), lambda: export("unchecked"))
    note = f"{checked:.1f} s; {raw.stat().st_size / 1e9:.2f} GB"
    row("export of raw sectors, against one without checks", checked / unchecked, "x", note, most=1.1)
