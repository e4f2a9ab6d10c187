"""Sega's SVR: an optional GBIX chunk, then a PVRT chunk with the palette and the levels."""

import struct
from functools import lru_cache

from gpudec._formats.parsed import Parsed, check_sides, salvaged, truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, UnsupportedError
from gpudec._model.layout import Layout, Level, Lookup, Table
from gpudec._model.origin import Origin
from gpudec._model.pixel_format import GS_PAGE, PixelFormat
from gpudec._model.texture import Texture

INDEX_TAGS = (b"GBIX", b"GCIX")
CHUNK_HEADER = struct.Struct("<4sI")  # tag, length of what follows
# Tag, length, pixel format, data format, a level count that real files leave at 0, width, height.
_PVRT = struct.Struct("<4sIBB2xHH")

_COLOURS = {0x08: PixelFormat.PSMCT16, 0x09: PixelFormat.PSMCT32, 0x0A: PixelFormat.PSMCT24}
# Data format, less its lowest bit, which allows mips: the index type, and whether the palette is embedded.
_DATA_FORMATS = {
    0x60: (None, False),
    0x62: (PixelFormat.PSMT4, False),
    0x64: (PixelFormat.PSMT8, False),
    0x66: (PixelFormat.PSMT4, True),
    0x68: (PixelFormat.PSMT4, True),
    0x6A: (PixelFormat.PSMT8, True),
    0x6C: (PixelFormat.PSMT8, True),
}
_LEVEL_ALIGNMENT = 16
_SECTOR_PADDING = 2048
_MOST_PADDING = 1 << 20  # a chunk that claims more than this after its last level is cut there


def read(span: Span, origin: Origin, salvage: bool) -> Parsed:
    texture, size = read_texture(span, origin, salvage, "svr")
    return Parsed((texture,), size)


def read_texture(
    span: Span, origin: Origin, salvage: bool, container: str, global_index: int | None = None
) -> tuple[Texture, int]:
    head, start = span.read(0, 32), 0
    if head[:4] in INDEX_TAGS and len(head) >= 12:
        index_size, stored_index = struct.unpack_from("<II", head, 4)
        start = 8 + index_size
        global_index = stored_index if index_size >= 4 else global_index
        if head[16:20] == b"GVRT":  # its index chunk's length may be in either byte order
            start = 16
    header = head[start : start + 16] if start <= 16 else span.read(start, 16)
    if header[:4] == b"GVRT":
        raise UnsupportedError("a GameCube GVR texture; only the PS2's SVR is supported")
    if len(header) < _PVRT.size:
        raise CorruptError("truncated: it ends before the PVRT header does")
    if header[:4] != b"PVRT":
        raise CorruptError("no PVRT chunk follows the GBIX chunk")
    layout, size = _layout(container, start, header)
    if size > span.size:
        if salvage and (texture := salvaged(span, origin, layout, global_index)):
            return texture, span.size
        raise truncated("the PVRT chunk", size - span.size)
    return Texture(origin, layout, span.read(0, size), global_index), size


def is_likely(span: Span) -> bool:
    """Whether a PVRT that a search met is one: its length must be about what its levels take."""
    header = span.read(0, _PVRT.size)
    if len(header) < _PVRT.size:
        return False
    layout, size = _layout("svr", 0, header)
    used = layout.end_of(layout.levels[-1])
    return size - used <= _SECTOR_PADDING + used // 2  # some keep mips that their format does not declare


def palette_table(pixel_format: int, entries: int, offset: int) -> Table:
    if pixel_format not in (0x08, 0x09):
        raise UnsupportedError(f"pixel format 0x{pixel_format:02X} is no known type of PS2 palette entry")
    return Table(Lookup.CSM1 if entries == 256 else Lookup.PLAIN, _COLOURS[pixel_format], entries, offset)


@lru_cache(maxsize=1024)
def _layout(container: str, start: int, header: bytes) -> tuple[Layout, int]:
    _, length, pixel_format, data_format, width, height = _PVRT.unpack(header)
    if data_format < 0x60:
        raise UnsupportedError(
            f"a Dreamcast PVR texture (data format 0x{data_format:02X}); only the PS2's SVR is supported"
        )
    if data_format & ~1 not in _DATA_FORMATS:
        raise UnsupportedError(f"unknown data format 0x{data_format:02X}")
    check_sides(width, height)
    texel, embedded = _DATA_FORMATS[data_format & ~1]
    offset, end = start + _PVRT.size, start + CHUNK_HEADER.size + length
    table = None
    if texel is None:
        if pixel_format not in _COLOURS:
            raise UnsupportedError(f"unknown pixel format 0x{pixel_format:02X}")
        texel = _COLOURS[pixel_format]
    elif embedded:
        table = palette_table(pixel_format, texel.palette_size, offset)
        offset = table.end

    levels = _levels(texel, width, height, offset, end, mips=bool(data_format & 1))
    stated = (("data_format", data_format), ("pixel_format", pixel_format))
    layout = Layout(container, texel, levels, table, stated)
    padding = end - layout.end_of(levels[-1])
    if texel is PixelFormat.PSMCT24 and (padding < 0 or padding >= max(_LEVEL_ALIGNMENT, width * height)):
        raise UnsupportedError("pixel format 0x0A is supported only with 3 bytes a texel")
    if padding < 0:
        raise CorruptError(f"the PVRT chunk is {-padding:,} bytes too short for {width}x{height} {texel.name.lower()}")
    return layout, end - max(padding - _MOST_PADDING, 0)


def _levels(texel: PixelFormat, width: int, height: int, offset: int, end: int, *, mips: bool) -> tuple[Level, ...]:
    """Level 0, and as many more as the chunk's length holds."""
    levels = []
    while True:
        levels.append(Level(offset, width, height, _is_swizzled(texel, width, height)))
        size = texel.size_of(width * height)
        offset += size + -size % _LEVEL_ALIGNMENT
        width, height = width // 2, height // 2
        if not (mips and width and height and offset + texel.size_of(width * height) <= end):
            return tuple(levels)


def _is_swizzled(texel: PixelFormat, width: int, height: int) -> bool:
    if texel not in GS_PAGE:
        return False
    page_width, page_height = GS_PAGE[texel]
    if width < page_width or height < page_height:
        return False
    if width % page_width or height % page_height:
        raise UnsupportedError(
            f"a swizzled {width}x{height} level is not made of whole {page_width}x{page_height} "
            "GS pages, and no layout is known for that"
        )
    return True
