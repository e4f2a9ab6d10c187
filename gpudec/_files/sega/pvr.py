"""Sega's PVR: an optional GBIX chunk, then a PVRT chunk with any codebook and the levels, smallest first."""

import struct
from functools import lru_cache
from typing import Literal, NamedTuple

from gpudec._consoles.dreamcast import formats
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Codebook, Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.reading import check_sides, salvage_texture
from gpudec._files.sega.chunks import (
    CHUNK_HEADER,
    FIRST_SVR_FORMAT,
    SECTOR_PADDING,
    find_texture_chunk,
    read_with_padding,
)

# Tag, length, pixel format, data format, width, height. Lengths cannot be trusted.
_PVRT = struct.Struct("<4sIBB2xHH")


class _DataFormat(NamedTuple):
    kind: Literal["twiddled", "rows", "vq", "small vq"]
    has_mips: bool = False
    unused_texels: int = 0  # in front of the 1x1 level
    format: Format | None = None  # whatever the pixel format says


_DATA_FORMATS = {
    0x01: _DataFormat("twiddled"),
    0x02: _DataFormat("twiddled", True, 1),
    0x03: _DataFormat("vq"),
    0x04: _DataFormat("vq", True),
    0x05: _DataFormat("twiddled", format=formats.PAL4),
    0x06: _DataFormat("twiddled", True, 3, formats.PAL4),
    0x07: _DataFormat("twiddled", format=formats.PAL8),
    0x08: _DataFormat("twiddled", True, 3, formats.PAL8),
    0x09: _DataFormat("rows"),
    0x0B: _DataFormat("rows"),  # stride
    0x0D: _DataFormat("twiddled"),  # rectangular
    0x0E: _DataFormat("rows", format=formats.ABGR8888),
    0x10: _DataFormat("small vq"),
    0x11: _DataFormat("small vq", True),
    0x12: _DataFormat("twiddled", True, 3),
}
# The entries of a small codebook, by whether it has mips and then by side. Larger sides have 256.
_SMALL_CODEBOOKS = {False: {4: 16, 8: 16, 16: 16, 32: 32, 64: 128}, True: {4: 16, 8: 16, 16: 16, 32: 64}}
_MOST_LENGTH_ERROR = 8


def is_likely_pvr(span: Span) -> bool:
    """Whether a PVRT that a search met is one: its length must be 0, or about what its levels take."""
    header = span.read(0, _PVRT.size)
    if not is_pvr_header(header):
        return False
    layout, stated_end = read_header("pvr", 0, header)
    used = layout.levels[0].end
    return stated_end == CHUNK_HEADER.size or -_MOST_LENGTH_ERROR <= stated_end - used <= SECTOR_PADDING


def is_pvr_header(header: bytes) -> bool:
    return header[:4] == b"PVRT" and len(header) == _PVRT.size and header[9] < FIRST_SVR_FORMAT


def read_pvr(
    span: Span, origin: Origin, salvage: bool, container: str, listed_index: int | None
) -> TextureRecord | None:
    start, header, global_index = find_texture_chunk(span, "little")
    if not is_pvr_header(header):
        return None
    if global_index is None:
        global_index = listed_index
    layout, stated_end = read_header(container, start, header)
    used = layout.levels[0].end
    if used <= span.size:
        return TextureRecord(origin, layout, read_with_padding(span, used, stated_end), global_index)
    if salvage and (texture := salvage_texture(span, origin, layout, global_index)):
        return texture
    raise truncated("the PVRT chunk", used - span.size)


@lru_cache(maxsize=1024)
def read_header(container: str, start: int, header: bytes) -> tuple[Layout, int]:
    """The layout of a texture whose PVRT chunk is at `start`, and where the chunk says that it ends."""
    _, length, pixel_format, code, width, height = _PVRT.unpack(header)
    if code not in _DATA_FORMATS:
        raise UnsupportedError(f"the Dreamcast data format 0x{code:02X} has no known layout")
    data_format = _DATA_FORMATS[code]
    format = data_format.format or _texel_format(pixel_format, data_format)
    _check_size(format, data_format, width, height)
    if format == formats.ARGB8888 and 0 <= length - width * height * 3 // 2 <= 40 and length < width * height * 4:
        raise UnsupportedError("pixel format 0x06 at 1.5 bytes a texel is YUV420 video, which is not supported")

    offset, codebook = start + _PVRT.size, None
    if format in formats.CODEBOOK_FORMATS:
        is_small = data_format.kind == "small vq"
        codebook = Codebook(offset, _SMALL_CODEBOOKS[data_format.has_mips].get(width, 256) if is_small else 256)
        offset += codebook.entry_count * formats.CODEBOOK_ENTRY_SIZE
    order = ROWS if data_format.kind == "rows" else formats.TWIDDLED
    offset += data_format.unused_texels * format.block_bits // 8
    levels = []
    for shift in reversed(range(width.bit_length() if data_format.has_mips else 1)):
        levels.append(
            Level(offset, format.size_of(width >> shift, height >> shift), width >> shift, height >> shift, order)
        )
        offset = levels[-1].end

    stated = (("data_format", code), ("pixel_format", pixel_format))
    layout = Layout(container, format, tuple(reversed(levels)), None, stated, (), codebook, f" {order.name}")
    return layout, start + CHUNK_HEADER.size + length


def _texel_format(pixel_format: int, data_format: _DataFormat) -> Format:
    if pixel_format >= len(formats.PIXEL_FORMATS):
        raise UnsupportedError(f"unknown Dreamcast pixel format 0x{pixel_format:02X}")
    format = formats.PIXEL_FORMATS[pixel_format]
    if data_format.kind not in ("vq", "small vq"):
        return format
    if format not in formats.VQ_FORMATS:
        raise UnsupportedError(f"VQ cannot hold {format.name} texels")
    return formats.VQ_FORMATS[format]


def _check_size(format: Format, data_format: _DataFormat, width: int, height: int) -> None:
    check_sides(width, height)
    if data_format.kind == "rows":
        if format == formats.YUV422 and width % 2:
            raise CorruptError(f"impossible size {width}x{height}: YUV422 texels come in pairs")
    elif not formats.can_be_twiddled(width, height):
        raise CorruptError(f"impossible size {width}x{height}: twiddled sides are powers of two, from 4")
    elif width != height and (data_format.has_mips or data_format.kind == "small vq"):
        raise CorruptError(f"impossible size {width}x{height}: with mips or a small codebook, it must be square")
