"""What plug-ins cost: an export through one, and looking for installed ones."""

import struct
import subprocess
import sys
from itertools import accumulate
from statistics import median

from benchmarks.export import export_once
from benchmarks.harness import CHECKOUT, Bench, row

_PLUGIN = CHECKOUT / "examples/plugins/pak1.py"
_LOOKING = """
import time
import gpudec._cli.main
from gpudec._plugins.loading import load_usual
started = time.perf_counter()
load_usual()
print(time.perf_counter() - started)
"""


def run(bench: Bench) -> None:
    count = bench.count(10_000)
    files = list(bench.mix.files(count))
    afs, pak1 = bench.scratch / "textures.afs", bench.scratch / "textures.pak1"
    afs.write_bytes(_archive(b"AFS\0", files))
    pak1.write_bytes(_archive(b"", files))
    rounds = [
        (export_once(bench, afs)[0].seconds, export_once(bench, pak1, f"--plugin={_PLUGIN}")[0].seconds)
        for _ in range(bench.rounds(5))
    ]
    built_in, plugged_in = map(median, zip(*rounds, strict=True))
    note = f"{plugged_in:.2f} s; AFS {built_in:.2f}"
    row(f"{count:,} in a plug-in's archive, against an AFS", plugged_in / built_in, "x", note, most=1.3)

    command = [sys.executable, "-c", _LOOKING]
    looking = median(float(subprocess.check_output(command, cwd=CHECKOUT)) for _ in range(bench.rounds(10)))
    row("looking for installed plug-ins", looking * 1e3, "ms", most=20)


def _archive(magic: bytes, files: list[bytes]) -> bytes:
    """But for its magic, a PAK1 is laid out as an AFS is."""
    header = magic + struct.pack("<I", len(files))
    sizes = [len(data) for data in files]
    starts = accumulate(sizes, initial=len(header) + 8 * len(files))
    directory = b"".join(struct.pack("<II", start, size) for start, size in zip(starts, sizes, strict=False))
    return header + directory + b"".join(files)
