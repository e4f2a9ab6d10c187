"""Reads a made-up game's own texture format: python examples/raw_format.py FILE.TEX OUT.png

A .TEX file is a header of 16 bytes, a 32-bit CLUT, and then 4- or 8-bit texels as the game uploads them to the GS.
"""

import struct
import sys
from pathlib import Path

import gpudec

data = Path(sys.argv[1]).read_bytes()
width, height, bits = struct.unpack_from("<4xHHB", data)
entries = 1 << bits

palette = gpudec.Palette.from_raw(data, entries, "psmct32", offset=16, order="csm1")
texture = gpudec.Texture.from_raw(
    data, width, height, f"psmt{bits}", offset=16 + entries * 4, swizzle="ct32", palette=palette
)
with gpudec.Decoder() as decoder:
    gpudec.save(decoder.decode(texture), sys.argv[2])
