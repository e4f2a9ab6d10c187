"""A GameCube texture: one big-endian struct, with its names, its header, any palette, and the levels."""

import struct

from gpudec._consoles.gamecube.formats import data_format, palette_entry, tiled_levels
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.layout import Clut, Layout
from gpudec._core.names import stored_name
from gpudec._files.reading import check_sides
from gpudec._files.renderware.chunks import HEADER, STRUCT, Chunk, chunks_in, version_of

_NAMES = struct.Struct(">24x32s32s")
# Width, height, level count, data format and palette type. The last word says whether it has alpha.
_HEADER = struct.Struct(">92xHHxBBB4x")
_FIRST_VERSION = 0x33002


def read_names(data: bytes, whole: Chunk) -> tuple[str, str]:
    name, mask = _NAMES.unpack_from(data, _own_struct(data, whole).start)
    return stored_name(name), stored_name(mask)


def read_layout(data: bytes, whole: Chunk) -> Layout:
    own = _own_struct(data, whole)
    width, height, count, code, entry_type = _HEADER.unpack_from(data, own.start)
    check_sides(width, height)
    format, offset, clut = data_format(code), own.start + _HEADER.size, None
    if format.palette_size:
        entry = palette_entry(entry_type)
        clut = Clut(entry, format.palette_size, offset, entry.size_of(format.palette_size))
        offset = clut.end
    levels = tiled_levels(format, offset + 4, width, height, count, own.end)  # behind their size
    return Layout("txd", format, levels, clut, (("data_format", code),), alpha_flag=own.start + _HEADER.size - 1)


def _own_struct(data: bytes, whole: Chunk) -> Chunk:
    (own,) = chunks_in(data, whole, STRUCT)
    version = version_of(HEADER.unpack_from(data, whole.start)[2])
    if version < _FIRST_VERSION:
        raise UnsupportedError(f"a GameCube texture of RenderWare {version:#x} has an older layout, which is not read")
    if own.end - own.start < _HEADER.size:
        raise CorruptError("damaged: its header is too short")
    return own
