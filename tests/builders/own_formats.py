"""The made-up formats of docs/plugins.md, and the plug-in that stands there. Nothing here uses gpudec."""

import re
import struct
import zlib
from pathlib import Path

from builders import build

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8")
(PLUGIN,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def tex(seed=0, width=32, height=32, *, is_flat=False):
    colours = bytearray(build.noise(1024, seed))
    colours[3::4] = b"\x80" * 256
    texels = bytes(width * height) if is_flat else build.noise(width * height, seed + 1)
    return struct.pack("<4sHHB7x", b"TEX0", width, height, 8) + colours + texels


def squeezed(data):
    return b"SQZ0" + struct.pack("<I", len(data)) + zlib.compress(data)


def box(*entries):
    start, table = 8 + 24 * len(entries), b""
    for name, data in entries:
        table += struct.pack("<16sII", name.encode("cp932"), start, len(data))
        start += len(data)
    return b"BOX0" + struct.pack("<I", len(entries)) + table + b"".join(data for _, data in entries)


def unboxed(data):
    """By name."""
    entries = struct.iter_unpack("<16sII", data[8 : 8 + 24 * int.from_bytes(data[4:8], "little")])
    return {name.rstrip(b"\0").decode("cp932"): data[start : start + size] for name, start, size in entries}
