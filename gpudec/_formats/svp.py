"""Sega's SVP: one PVPL chunk, the palette of one or more SVR textures."""

import struct

from gpudec._formats.parsed import Parsed, truncated
from gpudec._formats.span import Span
from gpudec._formats.svr import CHUNK_HEADER, palette_table
from gpudec._model.errors import CorruptError, UnsupportedError
from gpudec._model.origin import Origin
from gpudec._model.palette import Palette

_PVPL = struct.Struct("<4xIH4xH")  # length, pixel format, entry count


def is_likely(span: Span) -> bool:
    """Whether a PVPL that a search met is one."""
    return int.from_bytes(span.read(4, 4), "little") < read(span, Origin(""), False).size + 2048


def read(span: Span, origin: Origin, salvage: bool) -> Parsed:
    if span.size < _PVPL.size:
        raise truncated("the PVPL header", _PVPL.size - span.size)
    length, pixel_format, entries = _PVPL.unpack(span.read(0, _PVPL.size))
    if pixel_format < 0x08:
        raise UnsupportedError("a Dreamcast PVP palette; only the PS2's SVP is supported")
    table = palette_table(pixel_format, entries, 0)
    size = _PVPL.size + table.end
    if not 0 < entries <= 256:
        raise CorruptError(f"impossible count of {entries:,} palette entries")
    if size > CHUNK_HEADER.size + length:
        raise CorruptError(f"the PVPL chunk is too short for its {entries} palette entries")
    if size > span.size:
        raise truncated("the palette", size - span.size)
    return Parsed((Palette(origin, table, span.read(_PVPL.size, table.end)),), size)
