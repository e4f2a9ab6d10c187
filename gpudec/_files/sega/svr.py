"""Sega's SVR: an optional GBIX chunk, then a PVRT chunk with the palette and the levels."""

import struct
from functools import lru_cache

from gpudec._consoles.ps2.formats import CSM1, PSMCT16, PSMCT24, PSMCT32, PSMT4, PSMT8, SWIZZLED
from gpudec._consoles.ps2.formats import NAME as PS2
from gpudec._consoles.ps2.swizzles import texel_order
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.format import Format, round_up
from gpudec._core.layout import LINEAR, ROWS, Clut, Layout, Level, TexelOrder
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.reading import check_sides, salvage_texture
from gpudec._files.sega.chunks import (
    CHUNK_HEADER,
    FIRST_SVR_FORMAT,
    INDEX_TAGS,
    SECTOR_PADDING,
    find_texture_chunk,
    index_chunk_size,
    is_decoy,
    read_as_file,
)

# Tag, length, pixel format, data format, a level count that real files leave at 0, width, height.
_PVRT = struct.Struct("<4sIBB2xHH")

_PIXEL_FORMATS = {0x08: PSMCT16, 0x09: PSMCT32, 0x0A: PSMCT24}
_HAS_MIPS = 1  # the lowest bit of the data format
# By the rest of the data format: the type of index, and whether the palette is embedded.
_DATA_FORMATS = {
    0x60: (None, False),
    0x62: (PSMT4, False),
    0x64: (PSMT8, False),
    0x66: (PSMT4, True),
    0x68: (PSMT4, True),
    0x6A: (PSMT8, True),
    0x6C: (PSMT8, True),
}
_LEVEL_ALIGNMENT = 16
_MOST_PADDING = 1 << 20  # a chunk that claims more than this after its last level is cut there


def _read_file(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    try:
        return read_as_file(read_svr, "svr", span, origin, salvage)
    except (CorruptError, UnsupportedError):
        if is_decoy(span):
            return None
        raise


def read_svr(
    span: Span, origin: Origin, salvage: bool, container: str, listed_index: int | None
) -> TextureRecord | None:
    start, header, global_index = find_texture_chunk(span, "little")
    if header[:4] == b"GVRT" or (len(header) == _PVRT.size and header[9] < FIRST_SVR_FORMAT and header[:4] == b"PVRT"):
        return None  # another console's
    if global_index is None:
        global_index = listed_index
    layout, size = _read_header(container, start, header)
    if size <= span.size:
        return TextureRecord(origin, layout, span.read(0, size), global_index)
    if salvage and (texture := salvage_texture(span, origin, layout, global_index)):
        return texture
    raise truncated("the PVRT chunk", size - span.size)


def is_likely_svr(span: Span) -> bool:
    """Whether a PVRT that a search met is one: its length must be about what its levels take."""
    layout, size = _read_header("svr", 0, span.read(0, _PVRT.size))
    used = layout.levels[-1].end
    return size - used <= SECTOR_PADDING + used // 2  # some keep mips that their format does not declare


def stored_clut(pixel_format: int, count: int, offset: int) -> Clut:
    """Sega's tools write a full 8-bit palette in CSM1 order."""
    if pixel_format not in (0x08, 0x09):
        raise UnsupportedError(f"pixel format 0x{pixel_format:02X} is no known type of PS2 palette entry")
    entry = _PIXEL_FORMATS[pixel_format]
    return Clut(entry, count, offset, entry.size_of(count), CSM1 if count == 256 else LINEAR)


@lru_cache(maxsize=1024)
def _read_header(container: str, start: int, header: bytes) -> tuple[Layout, int]:
    """The layout of a texture whose PVRT chunk is at `start`, and its size."""
    if len(header) < _PVRT.size:
        raise CorruptError("truncated: it ends before the PVRT header does")
    tag, length, pixel_format, data_format, width, height = _PVRT.unpack(header)
    if tag != b"PVRT":
        raise CorruptError("no PVRT or GVRT chunk follows the GBIX chunk")
    if data_format & ~_HAS_MIPS not in _DATA_FORMATS:
        raise UnsupportedError(f"unknown data format 0x{data_format:02X}")
    check_sides(width, height)

    format, has_palette = _DATA_FORMATS[data_format & ~_HAS_MIPS]
    offset, end = start + _PVRT.size, start + CHUNK_HEADER.size + length
    clut = None
    if format is None:
        if pixel_format not in _PIXEL_FORMATS:
            raise UnsupportedError(f"unknown pixel format 0x{pixel_format:02X}")
        format = _PIXEL_FORMATS[pixel_format]
    elif has_palette:
        clut = stored_clut(pixel_format, format.palette_size, offset)
        offset = clut.end

    levels = _levels(format, width, height, offset, end, has_mips=bool(data_format & _HAS_MIPS))
    padding = end - levels[-1].end
    if format == PSMCT24 and (padding < 0 or padding >= max(_LEVEL_ALIGNMENT, width * height)):
        raise UnsupportedError("pixel format 0x0A is supported only with 3 bytes a texel")
    if padding < 0:
        raise CorruptError(f"the PVRT chunk is {-padding:,} bytes too short for {width}x{height} {format.name}")
    stated = (("data_format", data_format), ("pixel_format", pixel_format))
    return Layout(container, format, levels, clut, stated), levels[-1].end + min(padding, _MOST_PADDING)


def _levels(format: Format, width: int, height: int, offset: int, end: int, *, has_mips: bool) -> tuple[Level, ...]:
    """Level 0, and as many more as the chunk's length holds."""
    levels = []
    while True:
        size = format.size_of(width, height)
        levels.append(Level(offset, size, width, height, _texel_order(format, width, height)))
        offset += round_up(size, _LEVEL_ALIGNMENT)
        width, height = width // 2, height // 2
        if not (has_mips and width and height and offset + format.size_of(width, height) <= end):
            return tuple(levels)


def _texel_order(format: Format, width: int, height: int) -> TexelOrder:
    """A level is swizzled once both its sides reach a GS page."""
    swizzled = SWIZZLED.get(format)
    if swizzled is None or width < swizzled.tile_width or height < swizzled.tile_height:
        return ROWS
    order = texel_order("ct32", format, width, height)
    if order is None:
        raise UnsupportedError(
            f"a swizzled {width}x{height} level is not made of whole {swizzled.tile_width}x{swizzled.tile_height} "
            "GS pages, and no layout is known for that"
        )
    return order


# Length, pixel format, a data format from 0x60, a u16, and two sides of up to 0x20FF.
_SIGNATURE = Signature(b"PVRT", rb".... . [\x60-\x6d] .. .[\0-\x20] .[\0-\x20]", is_likely_svr, index_chunk_size)
SVR = FileType("SVR", ".svr", "texture", (PS2,), _read_file, (*INDEX_TAGS, b"PVRT"), (_SIGNATURE,), "ps2:SvrWriter")
