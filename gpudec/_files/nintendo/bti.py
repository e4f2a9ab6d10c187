"""BTI: a header of 32 bytes with no magic, whose offsets count from itself. Models have such headers too."""

import re
import struct
from itertools import pairwise
from typing import NamedTuple

from gpudec._consoles.gamecube.formats import DATA_FORMATS
from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._core.errors import Error, truncated
from gpudec._core.origin import Extent, Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed, Standalone
from gpudec._files.nintendo.images import FIRST_MIP_FILTER, StatedImage, StatedPalette

_HEADER = struct.Struct(">BxHH3xBHi4xB3xB3xi")
HEADER_SIZE = _HEADER.size
_PALETTE_OFFSET, _LEVEL_COUNT, _LEVELS_OFFSET = 0x0C, 0x18, 0x1C  # where those fields are
_LARGEST_SIDE, _MOST_LEVELS = 1024, 11
_ALIGNMENT = 32
# A known format, two sides of up to 1024 and two wrap modes. Later come two filters.
_HEAD = rb"[\0-\6\x08\x09\x0e] . [\0-\4]. [\0-\4]. [\0-\2][\0-\2]"
_WHOLE_HEADER = re.compile(_HEAD + rb".{12} [\0-\5][\0\1] .{10}", re.VERBOSE | re.DOTALL)


class _Header(NamedTuple):
    format: int
    width: int
    height: int
    palette_type: int
    entry_count: int
    palette_offset: int
    filter: int
    level_count: int  # 0 means 1
    offset: int  # 0 means that they follow


def read_image(span: Span, start: int, end: int) -> StatedImage:
    """The header must be there."""
    header = _Header(*_HEADER.unpack(span.read(start, HEADER_SIZE)))
    return StatedImage(
        header.format,
        header.width,
        header.height,
        header.level_count or 1,
        start + (header.offset or HEADER_SIZE),
        end,
        StatedPalette(header.palette_type, header.entry_count, start + header.palette_offset),
        header.filter >= FIRST_MIP_FILTER,
        Extent(start, HEADER_SIZE),
    )


def read_bti(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    if span.size < HEADER_SIZE:
        raise truncated("the BTI header", HEADER_SIZE - span.size)
    image = read_image(span, 0, span.size)
    if image.format in (0x10, 0x11):  # it is compressed, and has kept its name
        return None
    layout = image.layout("bti", span.size)
    data = span.read(0, image.end_in(layout))
    return Parsed([TextureRecord(origin, layout, data)], len(data))


def fills(span: Span) -> bool:
    """Whether a likely header, its levels and its palette make up the file. It may have more levels than it counts."""
    if not _WHOLE_HEADER.match(span.read(0, HEADER_SIZE)):
        return False
    image = read_image(span, 0, span.size)
    if max(image.width, image.height) > _LARGEST_SIDE or image.level_count > _MOST_LEVELS or image.offset % _ALIGNMENT:
        return False
    try:
        layout = image._replace(level_count=_MOST_LEVELS).layout("bti", span.size)
    except Error:
        return False
    others = [(0, HEADER_SIZE), (span.size, span.size)]
    if layout.clut and image.palette:
        if image.palette.entry_count > 2 * DATA_FORMATS[image.format].palette_size:
            return False
        others.append((layout.clut.offset, layout.clut.offset + 2 * image.palette.entry_count))
    chains = layout.levels[image.level_count - 1 :]
    return any(_follow_each_other([*others, (image.offset, last.end)]) for last in chains)


def _follow_each_other(stretches: list[tuple[int, int]]) -> bool:
    return all(0 <= start - end < _ALIGNMENT for (_, end), (start, _) in pairwise(sorted(stretches)))


def as_bti(texture: TextureRecord) -> bytes:
    """Of a model's texture, whose header is the last of its pieces."""
    if not texture.origin.pieces:
        return texture.data
    header, clut = bytearray(texture.data[-HEADER_SIZE:]), texture.layout.clut
    struct.pack_into(">I", header, _LEVELS_OFFSET, HEADER_SIZE)
    struct.pack_into(">I", header, _PALETTE_OFFSET, HEADER_SIZE + clut.offset if clut else 0)
    struct.pack_into(">H", header, _PALETTE_OFFSET - 2, clut.entry_count if clut else 0)
    header[_LEVEL_COUNT] = texture.level_count
    return bytes(header) + texture.data[:-HEADER_SIZE]


AS_BTI = Standalone(".bti", as_bti)
BTI = FileType("BTI", ".bti", "texture", (GAMECUBE,), read_bti, head=_HEAD, fills=fills)
