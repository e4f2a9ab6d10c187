"""Sega's SVP: one PVPL chunk, the palette of one or more SVR textures."""

import struct

from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.layout import Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._families.family import Parsed
from gpudec._families.ps2.formats import CSM1
from gpudec._families.ps2.svr import stored_clut
from gpudec._families.sega.chunks import CHUNK_HEADER

_PVPL = struct.Struct("<4xIH4xH")  # length, pixel format, entry count
_SECTOR_PADDING = 2048


def is_likely_svp(span: Span) -> bool:
    length = int.from_bytes(span.read(4, 4), "little")
    return length < read_svp(span, Origin(""), False).size + _SECTOR_PADDING


def read_svp(span: Span, origin: Origin, salvage: bool) -> Parsed:
    if span.size < _PVPL.size:
        raise truncated("the PVPL header", _PVPL.size - span.size)
    length, pixel_format, count = _PVPL.unpack(span.read(0, _PVPL.size))
    if pixel_format < 0x08:
        raise UnsupportedError("a Dreamcast PVP palette; only the PS2's SVP is supported")
    clut = stored_clut(pixel_format, count, 0)
    size = _PVPL.size + clut.size
    if not 0 < count <= 256:
        raise CorruptError(f"impossible count of {count:,} palette entries")
    if size > CHUNK_HEADER.size + length:
        raise CorruptError(f"the PVPL chunk is too short for its {count} palette entries")
    if size > span.size:
        raise truncated("the palette", size - span.size)
    # The GS reads any palette of an 8-bit texture in CSM1 order, however short it is.
    clut_for_8_bit = Clut(clut.entry, count, 0, clut.size, CSM1)
    return Parsed((PaletteRecord(origin, clut, span.read(_PVPL.size, clut.size), clut_for_8_bit),), size)
