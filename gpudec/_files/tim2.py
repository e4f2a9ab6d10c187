"""Sony's TIM2: a header, then pictures. A picture is its headers, its levels, and last its CLUTs.

A picture without levels is a palette. A .cl2 is a TIM2 of those, with another magic.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from gpudec._consoles.ps2.formats import CSM1, PSMCT16, PSMCT24, PSMCT32, PSMT4, PSMT8
from gpudec._consoles.ps2.formats import NAME as PS2
from gpudec._core.errors import CorruptError, Error, UnsupportedError, located, located_in_item, truncated
from gpudec._core.format import Format, round_up
from gpudec._core.layout import LINEAR, Clut, Layout, Level
from gpudec._core.names import stored_name
from gpudec._core.origin import Origin, join_member
from gpudec._core.palette import PaletteRecord
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.reading import check_sides, salvage_texture

_FILE_HEADER = struct.Struct("<4xBBH8x")  # version, alignment, picture count
LONE_HEADER = b"TIM2" + _FILE_HEADER.pack(4, 0, 1)[4:]
LONE_CL2_HEADER = b"CLT2" + LONE_HEADER[4:]
_PICTURE_HEADER = struct.Struct("<IIIHHxBBBHH")
_REGISTERS = struct.Struct("<24xQQ")  # TEX0 and TEX1. Real ones are often zero or junk, so they are only shown.
_USER_HEADER = struct.Struct("<4sII4x")  # the magic, the bytes in use, the length of the user data
_PLAIN_HEADER_SIZE = 48
_MIP_SIZES = 64  # where the levels' sizes start, after two more registers

_ALIGNMENTS = (16, 128)
_TYPES = {1: PSMCT16, 2: PSMCT24, 3: PSMCT32, 4: PSMT4, 5: PSMT8}
_CLUT_TYPE, _COMPOUND, _CSM2 = 0x3F, 0x40, 0x80
_MOST_LEVELS = 7
_LONGEST_LIKELY_SIDE = 4096
_LONGEST_COMMENT = 256


class _Header(NamedTuple):
    total_size: int
    clut_size: int
    image_size: int
    header_size: int
    clut_colours: int
    level_count: int
    clut_type: int
    image_type: int
    width: int
    height: int

    @property
    def is_palette(self) -> bool:
        return self.clut_colours > 0 and not self.image_size and not (self.image_type and self.width and self.height)


class _Picture(NamedTuple):
    start: int
    header: _Header
    listed_sizes: tuple[int, ...]  # of the levels, where there are several
    stored_colours: int
    used: int  # the bytes from its start that are needed
    size: int  # with its padding, as far as the data has that
    step: int  # to the next


def is_likely_tim2(span: Span) -> bool:
    """Compressed data often shows the file header as literals, so every picture must be sound."""
    for picture in _walk(span):
        if picture.header.is_palette:
            if not _is_likely_palette(picture):
                return False
            continue
        header, levels = picture.header, _layout(0, picture.header, picture.listed_sizes, picture.stored_colours).levels
        listed = sum(picture.listed_sizes) or levels[0].size
        is_sound = (
            header.header_size % 16 == 0
            and max(header.width, header.height) <= _LONGEST_LIKELY_SIDE
            and levels[-1].end - header.header_size <= header.image_size < listed + 128
            and (header.clut_colours > 0 or not _TYPES[header.image_type].palette_size or _states_no_clut(header))
        )
        if not is_sound:
            return False
    return True


def _is_likely_palette(picture: _Picture) -> bool:
    header = picture.header
    return header.header_size % 16 == 0 and picture.used <= header.total_size < picture.used + 256


def _states_no_clut(header: _Header) -> bool:
    return not header.clut_size and not header.clut_type


def read_tim2(span: Span, origin: Origin, salvage: bool) -> Parsed:
    pictures, error = [], None
    try:
        for picture in _walk(span):
            pictures.append(picture)
    except (CorruptError, UnsupportedError) as problem:
        if not pictures:
            raise
        error = problem
    size = min(pictures[-1].start + pictures[-1].size, span.size)
    if len(pictures) == 1 and error is None:
        return Parsed((_read_picture(span, pictures[0], pictures[0].start, origin, salvage),), size)
    return Parsed(_read_several(span, pictures, origin, salvage, error), size)


def _read_several(
    span: Span, pictures: list[_Picture], origin: Origin, salvage: bool, error: Error | None
) -> Iterator[Item]:
    palette: PaletteRecord | None = None  # the last so far
    for number, picture in enumerate(pictures):
        own = span.part(picture.start)
        inner = Origin(origin.source, join_member(origin.member, f"#{number}"), "", own.layers, own.start)
        try:
            item = _read_picture(own, picture, 0, inner, salvage)
        except Error as problem:
            yield located_in_item(problem, inner)
            continue
        if isinstance(item, PaletteRecord):
            palette = item
        elif palette and item.needs_palette and item.can_take(palette):
            item = item.with_palette(palette)
        yield item
    if error:
        yield located(type(error)(f"picture #{len(pictures)} and any after it are lost: {error.args[0]}"), origin)


def _read_palette(span: Span, picture: _Picture, start: int, origin: Origin) -> PaletteRecord:
    if start + picture.used > span.size:
        raise truncated("the TIM2 palette", start + picture.used - span.size)
    entry, first = _clut_entry(picture.header), start + picture.header.header_size
    assert entry is not None
    cluts = tuple(_cluts(picture.header, entry, 0, picture.stored_colours))
    data = span.read(first, start + picture.used - first)
    return PaletteRecord(origin, cluts[0], data, header=span.read(0, first), cluts=cluts, container="cl2")


def _read_picture(
    span: Span, picture: _Picture, start: int, origin: Origin, salvage: bool
) -> TextureRecord | PaletteRecord:
    """`start` is the picture's in `span`. A lone one keeps the file's header, so that its bytes are a whole file."""
    if picture.header.is_palette:
        return _read_palette(span, picture, start, origin)
    layout = _layout(start, picture.header, picture.listed_sizes, picture.stored_colours)
    if start + picture.used <= span.size:
        data = span.read(0, start + picture.size)
        return TextureRecord(origin, layout, data, stated=_stated(data[start : start + picture.header.header_size]))
    if salvage and (texture := salvage_texture(span, origin, layout)):
        return texture
    raise truncated("the TIM2 picture", start + picture.used - span.size)


def picture_sizes(span: Span) -> dict[int, int]:
    """By their starts, and with their padding, as far as they can be read."""
    sizes = {}
    with suppress(Error):
        for picture in _walk(span):
            sizes[picture.start] = min(picture.step, span.size - picture.start)
    return sizes


def _walk(span: Span) -> Iterator[_Picture]:
    if span.size < _FILE_HEADER.size:
        raise truncated("the TIM2 header", _FILE_HEADER.size - span.size)
    _, alignment_code, count = _FILE_HEADER.unpack(span.read(0, _FILE_HEADER.size))
    if alignment_code >= len(_ALIGNMENTS):
        raise CorruptError(f"impossible alignment code {alignment_code} in the TIM2 header")
    if not count:
        raise CorruptError("the TIM2 header counts no pictures")
    position = alignment = _ALIGNMENTS[alignment_code]
    for _ in range(count):
        picture = _measure(span, position, alignment)
        yield picture
        position += picture.step


def _measure(span: Span, start: int, alignment: int) -> _Picture:
    head = span.read(start, _MIP_SIZES + 4 * _MOST_LEVELS)
    if len(head) < _PLAIN_HEADER_SIZE:
        raise truncated("the TIM2 picture's header", start + _PLAIN_HEADER_SIZE - span.size)
    header = _Header(*_PICTURE_HEADER.unpack_from(head))
    if header.is_palette:
        return _measure_palette(header, start, span.size - start, alignment)
    needed = _check_header(header)
    if len(head) < needed:
        raise truncated("the TIM2 mip header", needed - len(head))
    listed = struct.unpack_from(f"<{header.level_count}I", head, _MIP_SIZES) if header.level_count > 1 else ()

    available = span.size - start
    colours = _stored_colours(header, available)
    layout = _layout(0, header, listed, colours)
    clut_start = header.header_size + header.image_size
    summed = clut_start + (layout.clut.entry.size_of(header.clut_colours) if layout.clut else 0)
    used = clut_start + layout.clut.entry.size_of(colours) if layout.clut else layout.levels[-1].end
    # Real files have a TotalSize that is junk, too large or too small.
    step = header.total_size if summed <= header.total_size <= available else round_up(summed, alignment)
    is_just_padding = used <= header.total_size < round_up(used, alignment) + 16
    return _Picture(start, header, listed, colours, used, header.total_size if is_just_padding else used, step)


def _measure_palette(header: _Header, start: int, available: int, alignment: int) -> _Picture:
    """Its image type says whether it is for 4 or 8 bits, or is 0."""
    if header.image_type not in (4, 5):
        header = header._replace(image_type=5 if header.clut_colours >= 256 else 4, width=0)
    if header.header_size < _PLAIN_HEADER_SIZE:
        raise CorruptError(f"impossible header size {header.header_size}: its fields take {_PLAIN_HEADER_SIZE} bytes")
    entry, colours = _clut_entry(header), _stored_colours(header, available)
    assert entry is not None
    used = header.header_size + entry.size_of(colours)
    step = header.total_size if used <= header.total_size <= available else round_up(used, alignment)
    return _Picture(start, header, (), colours, used, used, step)


def _check_header(header: _Header) -> int:
    """Returns how many bytes its fields take."""
    if header.image_type not in _TYPES:
        raise UnsupportedError(f"unknown TIM2 image type {header.image_type}")
    if not 1 <= header.level_count <= _MOST_LEVELS:
        raise CorruptError(f"impossible count of {header.level_count} levels")
    check_sides(header.width, header.height)
    needed = _MIP_SIZES + 4 * header.level_count if header.level_count > 1 else _PLAIN_HEADER_SIZE
    if header.header_size < needed:
        raise CorruptError(f"impossible header size {header.header_size}: its fields take {needed} bytes")
    return needed


def _clut_entry(header: _Header) -> Format | None:
    if not _TYPES[header.image_type].palette_size or not header.clut_colours:
        return None
    entry = _TYPES.get(header.clut_type & _CLUT_TYPE)
    if entry is None or entry.palette_size:
        raise UnsupportedError(f"unknown TIM2 CLUT type 0x{header.clut_type:02X}")
    return entry


def _is_compound(header: _Header) -> bool:
    return header.clut_type & (_COMPOUND | _CSM2) == _COMPOUND and _TYPES[header.image_type] == PSMT4


def _stored_colours(header: _Header, available: int) -> int:
    """With an odd count of compound CLUTs, the last one's top half lies past the colours that are counted."""
    entry = _clut_entry(header)
    if entry is None or not _is_compound(header):
        return header.clut_colours
    rounded = round_up(header.clut_colours, 32)
    stored_size = min(header.clut_size, available - header.header_size - header.image_size)
    return rounded if entry.size_of(rounded) <= stored_size else header.clut_colours


@lru_cache(maxsize=1024)
def _layout(start: int, header: _Header, listed_sizes: tuple[int, ...], stored_colours: int) -> Layout:
    format = _TYPES[header.image_type]
    offset = image_start = start + header.header_size
    levels = []
    for number in range(header.level_count):
        width, height = max(header.width >> number, 1), max(header.height >> number, 1)
        level = Level(offset, format.size_of(width, height), width, height)
        levels.append(level)
        if listed_sizes and level.size > listed_sizes[number]:
            raise CorruptError(f"level {number} is listed as {listed_sizes[number]:,} bytes, and takes {level.size:,}")
        offset += listed_sizes[number] if listed_sizes else 0

    stated = (("image_type", header.image_type), ("clut_type", header.clut_type))
    # The PSP's TIM2 files have alpha up to 0xFF.
    layout = Layout(
        "tim2", format, tuple(levels), None, stated, variant=" tim2", takes_swizzle=True, may_have_full_alpha=True
    )
    entry = _clut_entry(header)
    if entry is None:
        return layout
    clut_start = image_start + header.image_size
    if levels[-1].end > clut_start:
        short = levels[-1].end - clut_start
        raise CorruptError(
            f"the image size is {short:,} bytes too short for {header.width}x{header.height} {format.name}"
        )
    cluts = tuple(_cluts(header, entry, clut_start, stored_colours))
    several = cluts if len(cluts) > 1 else ()
    return layout._replace(clut=cluts[0], cluts=several, variant=f" tim2 {cluts[0].order}")


def _cluts(header: _Header, entry: Format, start: int, stored_colours: int) -> Iterator[Clut]:
    size = _TYPES[header.image_type].palette_size
    is_compound = _is_compound(header)
    is_exchanged = is_compound or (size == 256 and not header.clut_type & _CSM2)
    order = CSM1 if is_exchanged else LINEAR
    for number in range(max(header.clut_colours // size, 1)):
        first, span = number * size, size
        if is_compound:  # of 32 entries, one CLUT has 0-7 and 16-23, and the next the rest
            first, span = number // 2 * 32 + number % 2 * 8, 24
        stored = min(span, stored_colours - first)
        count = min(size, header.clut_colours)
        yield Clut(entry, count, start + entry.size_of(first), entry.size_of(stored), order, stored)


def _stated(headers: bytes) -> tuple[tuple[str, str], ...]:
    tex0, tex1 = _REGISTERS.unpack_from(headers)
    stated = ("gs_tex0", f"0x{tex0:016X}"), ("gs_tex1", f"0x{tex1:016X}")
    start = headers.find(b"eXt\0", _PLAIN_HEADER_SIZE, len(headers) - 12)
    if start < 0:
        return stated
    _, in_use, user_size = _USER_HEADER.unpack_from(headers, start)
    comment = stored_name(headers[start + _USER_HEADER.size + user_size : start + in_use][:_LONGEST_COMMENT])
    return (*stated, ("comment", comment)) if comment else stated


_SIGNATURE = Signature(b"TIM2", rb"\x04 [\0\x01]", is_likely_tim2)
TIM2 = FileType("TIM2", ".tm2", "texture", (PS2,), read_tim2, (b"TIM2",), (_SIGNATURE,), "ps2:Tim2Writer", LONE_HEADER)
_CL2_SIGNATURE = Signature(b"CLT2", _SIGNATURE.followed_by, is_likely_tim2)
CL2 = FileType(
    "CL2", ".cl2", "palette", (PS2,), read_tim2, (b"CLT2", b"TIM2"), (_CL2_SIGNATURE,), "ps2:write_cl2", LONE_CL2_HEADER
)
