"""Sega's GVR: an optional GBIX chunk, then a big-endian GVRT chunk with any palette and the levels, largest first."""

import struct
from functools import lru_cache, partial

from gpudec._consoles.gamecube.formats import (
    ARGB1555,
    ARGB4444,
    ARGB8888,
    IA8,
    RGB5A3,
    data_format,
    palette_entry,
    tiled_level,
)
from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.layout import Clut, Layout
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.reading import check_sides, salvage_texture
from gpudec._files.sega.chunks import (
    CHUNK_HEADER,
    INDEX_TAGS,
    SECTOR_PADDING,
    find_texture_chunk,
    index_chunk_size,
    read_as_file,
    read_with_padding,
)
from gpudec._files.sega.palettes import is_likely_palette, read_palette_header, read_plain_palette

_GVRT = struct.Struct(">10xBBHH")  # the palette's type and the flags, the data format, width, height
HAS_MIPS, HAS_PALETTE = 0x1, 0x8  # flags
_MOST_PALETTE_ENTRIES = 1 << 14
_DREAMCAST_ARGB8888 = 6
# A GVP's types 0 and 2 have the GameCube's meaning in some games, and the Dreamcast's in others.
_BY_NAME = (("ia8", IA8), ("rgb5a3", RGB5A3), ("argb1555", ARGB1555), ("argb4444", ARGB4444))
_READINGS = {0: (*_BY_NAME, ("dreamcast", ARGB1555)), 2: (*_BY_NAME, ("dreamcast", ARGB4444))}
PALETTE_FORMATS = tuple(name for name, _ in _READINGS[0])


def is_likely_gvr(span: Span) -> bool:
    """Whether a GVRT that a search met is one: its length must be about what its levels take."""
    header = span.read(0, _GVRT.size)
    stated_end = _stated_end(0, header)
    used = _read_header("gvr", 0, header, stated_end).levels[-1].end
    return 0 <= stated_end - used <= SECTOR_PADDING + used // 2


def read_gvp(span: Span, origin: Origin, salvage: bool) -> Parsed:
    header = read_palette_header(span, "big")
    entry = ARGB8888 if header.entry_type == _DREAMCAST_ARGB8888 else palette_entry(header.entry_type)
    readings = _READINGS.get(header.entry_type, ())
    return read_plain_palette(span, origin, header, entry, _MOST_PALETTE_ENTRIES, readings)


def read_gvr(
    span: Span, origin: Origin, salvage: bool, container: str, listed_index: int | None
) -> TextureRecord | None:
    start, header, global_index = find_texture_chunk(span, "big")
    if header[:4] != b"GVRT":
        return None
    if global_index is None:
        global_index = listed_index
    end = min(_stated_end(start, header), span.size)
    layout = _read_header(container, start, header, end)
    used = layout.levels[-1].end
    if used <= span.size:
        return TextureRecord(origin, layout, read_with_padding(span, used, end), global_index)
    if salvage and (texture := salvage_texture(span, origin, layout, global_index)):
        return texture
    raise truncated("the GVRT chunk", used - span.size)


def _stated_end(start: int, header: bytes) -> int:
    if len(header) < _GVRT.size:
        raise CorruptError("truncated: it ends before the GVRT header does")
    length: int = CHUNK_HEADER.unpack_from(header)[1]
    return start + CHUNK_HEADER.size + length


@lru_cache(maxsize=1024)
def _read_header(container: str, start: int, header: bytes, end: int) -> Layout:
    """Level 0, and with mips as many more as lie before `end`."""
    flags, code, width, height = _GVRT.unpack(header)
    format, offset, clut = data_format(code), start + _GVRT.size, None
    check_sides(width, height)
    if format.palette_size and flags & HAS_PALETTE:  # real files of other formats set the flag, and store none
        entry = palette_entry(flags >> 4)
        clut = Clut(entry, format.palette_size, offset, entry.size_of(format.palette_size))
        offset = clut.end

    levels = [tiled_level(format, offset, width, height)]
    while flags & HAS_MIPS and (width, height) != (1, 1):
        width, height = max(width // 2, 1), max(height // 2, 1)
        level = tiled_level(format, levels[-1].end, width, height)
        if level.end > end:
            break
        levels.append(level)
    stated = (("data_format", code), ("flags", flags))
    return Layout(container, format, tuple(levels), clut, stated, is_marked_for_mips=bool(flags & HAS_MIPS))


# Length, a u16, flags, a data format up to 0x0E, and two sides of up to 0x20FF.
_GVR_SIGNATURE = Signature(b"GVRT", rb".... .. . [\0-\x0e] [\0-\x20]. [\0-\x20].", is_likely_gvr, index_chunk_size)
_GVP_SIGNATURE = Signature(b"GVPL", rb"..\0\0 \0[\0-\x02\x06]", partial(is_likely_palette, read_gvp))
_MAGICS = (*INDEX_TAGS, b"GVRT")
_read_file = partial(read_as_file, read_gvr, "gvr")
GVR = FileType("GVR", ".gvr", "texture", (GAMECUBE,), _read_file, _MAGICS, (_GVR_SIGNATURE,), "gamecube:GvrWriter")
GVP = FileType("GVP", ".gvp", "palette", (GAMECUBE,), read_gvp, (b"GVPL",), (_GVP_SIGNATURE,), "gamecube:write_gvp")
