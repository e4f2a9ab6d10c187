"""IMGD, the 2D pictures of Kingdom Hearts II: gpudec export sora.imd -o out --plugin imgd.py"""

import struct
from collections.abc import Iterator

from gpudec import plugin

# Where the texels and the CLUT start, width, height, the GS's storage mode, and flags.
HEADER = struct.Struct("<8xI4xI8xHH6xH20xI")
FORMATS = {0x00: "psmct32", 0x13: "psmt8", 0x14: "psmt4"}
ENTRIES = {"psmt8": 256, "psmt4": 16}
IS_SWIZZLED = 4


class Imgd(plugin.TextureFile):
    name = "IMGD"

    def recognises(self, head: bytes, file_name: str) -> bool:
        return head.startswith(b"IMGD")

    def textures(self, data: plugin.Data) -> Iterator[plugin.Surface]:
        texels, colours, width, height, mode, flags = HEADER.unpack(data[: HEADER.size])
        format = FORMATS[mode]
        if format not in ENTRIES:
            yield plugin.Surface(width, height, format, offset=texels)
            return
        clut = plugin.Clut(ENTRIES[format], "psmct32", offset=colours, order="csm1")
        swizzle = "ct32" if flags & IS_SWIZZLED else "none"
        yield plugin.Surface(width, height, format, offset=texels, swizzle=swizzle, clut=clut)


plugin.register(Imgd())
