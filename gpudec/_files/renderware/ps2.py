"""A PS2 texture: its name and mask, a header of GS registers, then the levels and the palette as they are uploaded."""

import struct

from gpudec._consoles.ps2.formats import CSM1, PSMCT16, PSMCT32, PSMT4, PSMT8
from gpudec._consoles.ps2.swizzles import texel_order
from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.format import Format, round_up
from gpudec._core.layout import LINEAR, ROWS, Clut, Layout, Level
from gpudec._core.names import stored_name
from gpudec._files.reading import check_sides
from gpudec._files.renderware.chunks import STRING, STRUCT, Chunk, chunks_in

# Width, height, bits a texel, format, style, the low half of TEX1, and the sizes of the texels and the palette.
_HEADER = struct.Struct("<IIIHH12xI16xII8x")
_PACKET = struct.Struct("<32xII24xI12x")  # the width and height that are uploaded, and a GIF tag's first word
_COLOURS = {1: PSMCT16, 5: PSMCT32}  # by bits 8 to 11 of the format
_INDICES = {4: PSMT4, 8: PSMT8}
_HAS_MIPS = 0x8000
_SWIZZLED_8_BIT, _IN_PACKETS = 1, 2  # styles; 0 is plain


def read_names(data: bytes, whole: Chunk) -> tuple[str, str]:
    _, name, mask = chunks_in(data, whole, STRUCT, STRING, STRING)
    return stored_name(data[name.start : name.end][:32]), stored_name(data[mask.start : mask.end][:32])


def read_layout(data: bytes, whole: Chunk) -> Layout:
    *_, native = chunks_in(data, whole, STRUCT, STRING, STRING, STRUCT)
    header, body = chunks_in(data, native, STRUCT, STRUCT)
    if header.end - header.start < _HEADER.size:
        raise CorruptError("damaged: its header is too short")
    width, height, bits, flags, style, tex1, texel_size, _ = _HEADER.unpack_from(data, header.start)
    check_sides(width, height)
    colour = _COLOURS.get(flags >> 8 & 15)
    if colour is None or bits not in (*_INDICES, colour.block_bits) or style > _IN_PACKETS:
        raise UnsupportedError(f"{bits} bits of colour type {flags >> 8 & 15} in style {style} are not supported")

    format, texels = _INDICES.get(bits, colour), Chunk(body.start, min(body.start + texel_size, body.end))
    count = min((tex1 >> 2 & 7) + 1, max(width, height).bit_length()) if flags & _HAS_MIPS else 1
    levels: list[Level] = []
    position = texels.start
    for number in range(count):
        size = max(width >> number, 1), max(height >> number, 1)
        if style == _IN_PACKETS:
            level, position = _read_packet(data, Chunk(position, texels.end), format, *size)
        else:
            level = _level(position, format, size, size, is_swizzled=style == _SWIZZLED_8_BIT and format == PSMT8)
            position += round_up(level.size, 16)
        if level.end > texels.end:
            raise CorruptError(f"truncated or damaged: level {number} does not fit its texels' part")
        levels.append(level)

    clut = None
    if count := format.palette_size:
        offset = texels.end + (_PACKET.size if style == _IN_PACKETS else 0)
        clut = Clut(colour, count, offset, colour.size_of(count), CSM1 if count == 256 else LINEAR)
        if clut.end > body.end:
            raise CorruptError("truncated or damaged: its palette is not there")
    variant = " ".join(["", "txd", *(f"{level.order.name}{level.stored_width}" for level in levels)])
    return Layout("txd", format, tuple(levels), clut, (("style", style),), variant=variant)


def _read_packet(data: bytes, rest: Chunk, format: Format, width: int, height: int) -> tuple[Level, int]:
    """And where the next one starts. Swizzled texels go up as pixels of four times their size."""
    start = rest.start + _PACKET.size
    if start > rest.end:
        raise CorruptError("truncated or damaged: a level's GS packet is not there")
    across, down, tag = _PACKET.unpack_from(data, rest.start)
    length = (tag & 0x7FFF) * 16
    is_swizzled = format.palette_size > 0 and length == format.size_of(2 * across, 2 * down)
    stored = (2 * across, 2 * down) if is_swizzled else (across, down)
    if stored[0] < width or stored[1] < height or format.size_of(*stored) > length:
        raise CorruptError(f"damaged: a level of {width}x{height} is uploaded as {across}x{down}, in {length:,} bytes")
    return _level(start, format, (width, height), stored, is_swizzled=is_swizzled), start + length


def _level(offset: int, format: Format, size: tuple[int, int], stored: tuple[int, int], *, is_swizzled: bool) -> Level:
    """A level that is too narrow to upload is the top left of a wider picture."""
    if is_swizzled:
        stored = max(stored[0], 16), max(stored[1], 4)
    name = "none" if not is_swizzled else "ct32" if format == PSMT8 else "ct16"
    order = texel_order(name, format, *stored, is_aligned=stored == size and offset % 4 == 0)
    if order is None:
        raise CorruptError(f"impossible size {stored[0]}x{stored[1]} for swizzled texels")
    if order == ROWS and stored[0] == size[0]:
        stored = size
    return Level(offset, format.size_of(*stored), *size, order, 0 if stored == size else stored[0])
