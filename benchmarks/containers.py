"""Scanning a disc, searching, and the compressions."""

import random
import struct
from collections.abc import Callable, Iterable
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, BinaryIO

import gpudec
from benchmarks import plain_prs
from benchmarks.harness import Bench, best_of, drain, python, row
from benchmarks.workload import packed_entries
from gpudec._containers.compressions.prs import EXPANDER, compress_stream
from gpudec._containers.registry import compressions
from gpudec._core.span import Span

SECTOR = 2048
# The second half gets past the first, cheap test of a hit.
FALSE_MAGICS = b"GBIXPVRTPVMHPVPLPRSHGVRTGVMHGVPLTIM2\4\0003df v" + struct.pack(
    "<4sIBB2xHH 4sIHH 4sIII", b"PVRT", 8, 9, 0x60, 8, 8, b"PVMH", 4, 0, 0, b"PRSH", 64, 0, 0
)
# Each one's name, and as much of an old entry as it takes its header from.
_OLD_HEADERS = {
    "CRILAYLA": ("crilayla", b""),
    "LZ01": ("lz01", b""),
    "Tales type 1": ("tales", b"\1"),
    "Tales type 3": ("tales", b"\3"),
    "Yaz0": ("yaz0", b""),
    "Yay0": ("yay0", b""),
    "LZ10": ("lz10", b"\x10\1"),
    "LZ11": ("lz11", b"\x11\1"),
}


def run(bench: Bench) -> None:
    disc = write_disc(bench, bench.scratch / "disc.iso")
    scan = python("-u", "-m", "gpudec", "info", disc)
    row(
        f"scan of a {disc.stat().st_size / 1e9:.1f} GB image",
        scan.seconds,
        "s",
        f"{bench.count(40_000):,} PRSH entries",
    )
    row("its first texture, start-up included", scan.first_line, "s", most=1)
    row("its memory", scan.mebibytes, "MiB", most=512)
    disc.unlink()
    _search(bench)
    _prs(bench)
    _other_compressions(bench)


def write_disc(bench: Bench, path: Path) -> Path:
    """An ISO 9660 image of a pack of compressed textures, and a file of noise that stands for films and sound."""
    noise = random.Random(0).randbytes(1 << 20)
    with path.open("wb") as file:
        pack = file.seek(18 * SECTOR)
        file.writelines(packed_entries(bench.mix, bench.count(40_000)))
        film = file.tell()
        file.writelines([noise] * max((int(4e9 * bench.scale) - film) >> 20, 1))
        write_directory(file, {b"PACK.BIN;1 ": (pack, film), b"FILM.SFD;1 ": (film, file.tell())})
    return path


def write_directory(file: BinaryIO, extents: dict[bytes, tuple[int, int]]) -> None:
    """Into sectors 16 and 17. An extent is a start and an end."""
    directory = b"".join(_record(name, start, end - start) for name, (start, end) in extents.items())
    file.seek(16 * SECTOR)
    file.write((b"\1CD001".ljust(156, b"\0") + _record(b"\0", 17 * SECTOR, SECTOR)).ljust(SECTOR, b"\0") + directory)


def _record(name: bytes, start: int, size: int) -> bytes:
    return struct.pack("<BxI4xI18xB", 33 + len(name), start // SECTOR, size, len(name)) + name


def _search(bench: Bench) -> None:
    def search(data: bytes) -> None:
        drain(gpudec.scan(data, on_error=lambda error: None))

    noise = random.Random(0).randbytes(bench.count(200) * 1_000_000)
    row("search of random bytes, one core", len(noise) / 1e6 / best_of(3, lambda: search(noise))[0], "MB/s", least=250)
    few = b"?" + FALSE_MAGICS * bench.count(5000)
    many = few * 10
    short, long = best_of(3, lambda: search(few), lambda: search(many))
    row("ten times the false magics", long / short, "x", f"{len(many) / 1e6 / long:.1f} MB/s", most=12)


def _prs(bench: Bench) -> None:
    streams = []
    for entry in packed_entries(bench.mix, bench.count(2000)):
        start, size, expanded = struct.unpack_from("<III", entry, 4)
        streams.append((entry[start : start + size], expanded))
    some = streams[:200]
    some_bytes, all_bytes = (sum(size for _, size in each) / 1e6 for each in (some, streams))
    theirs, ours = best_of(
        3,
        lambda: drain(plain_prs.expand(stream) for stream, _ in some),
        lambda: drain(starmap(EXPANDER.expand, streams)),
    )
    rate, their_rate = all_bytes / ours, some_bytes / theirs
    row("expanding PRS, against the baseline", rate / their_rate, "x", f"{rate:,.0f} MB/s; baseline {their_rate:.1f}")

    files = [EXPANDER.expand(*stream).data for stream in some]
    row("compressing PRS", some_bytes / best_of(3, lambda: drain(map(compress_stream, files)))[0], "MB/s", least=5)


def _other_compressions(bench: Bench) -> None:
    """Against PRS, on the same textures, joined as in an archive."""
    textures = list(bench.mix.picks(bench.count(400), with_glide=False))
    files = [b"".join(textures[start : start + 10]) for start in range(0, len(textures), 10)]
    megabytes, by_name = sum(map(len, files)) / 1e6, {each.name: each for each in compressions()}
    prs_streams = [(compress_stream(file), len(file)) for file in files]
    for title, (name, old_header) in _OLD_HEADERS.items():
        compression = by_name[name]
        compress = partial(compression.compress, original=old_header)
        entries = [Span.from_bytes(compress(file)) for file in files]
        prs, expanding, compressing = best_of(
            3,
            lambda: drain(starmap(EXPANDER.expand, prs_streams)),
            partial(_run_on_all, compression.expand, entries),
            partial(_run_on_all, compress, files),
        )
        row(f"expanding {title}, against PRS", prs / expanding, "x", f"{megabytes / expanding:,.0f} MB/s", least=2 / 3)
        row(f"compressing {title}", megabytes / compressing, "MB/s", least=5)


def _run_on_all(work: Callable[[Any], object], inputs: Iterable[object]) -> None:
    drain(map(work, inputs))
