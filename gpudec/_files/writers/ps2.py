"""New SVR, SVM, SVP and TIM2 files."""

import struct
from collections.abc import Sequence

from gpudec._consoles.ps2.formats import FORMATS, PSMCT16, PSMCT24, PSMCT32, PSMT4, PSMT8, SWIZZLED
from gpudec._consoles.ps2.swizzles import texel_order
from gpudec._core.format import Format, divide_up, round_up
from gpudec._core.texture import TextureRecord
from gpudec._files.tim2 import LONE_CL2_HEADER, LONE_HEADER
from gpudec._files.writers import chunks
from gpudec._files.writers.writer import Blank

LONGEST_SIDE = 1024  # that the GS samples
_SMALLEST_LEVEL = 8
_MOST_LEVELS = 7
_PIXEL_FORMATS = {PSMCT16: 0x08, PSMCT32: 0x09}
_DATA_FORMATS = {  # by the texels and the entries of an embedded palette
    (PSMT4, None): 0x62,
    (PSMT8, None): 0x64,
    (PSMT4, PSMCT16): 0x66,
    (PSMT4, PSMCT32): 0x68,
    (PSMT8, PSMCT16): 0x6A,
    (PSMT8, PSMCT32): 0x6C,
}
TIM2_TYPES = {PSMCT16: 1, PSMCT24: 2, PSMCT32: 3, PSMT4: 4, PSMT8: 5}
_PSM = {PSMCT32: 0x00, PSMCT24: 0x01, PSMCT16: 0x02, PSMT8: 0x13, PSMT4: 0x14}


class SvrWriter:
    formats: Sequence[Format] = (PSMT4, PSMT8, PSMCT16, PSMCT32)
    only_on_request: Sequence[Format] = ()
    entries: Sequence[Format] = (PSMCT16, PSMCT32)

    def size_problem(self, blank: Blank) -> str | None:
        format, width, height = blank.format, blank.width, blank.height
        if max(width, height) > LONGEST_SIDE:
            return f"its sides are up to {LONGEST_SIDE}"
        if blank.has_mips and not blank.has_sides_of_powers_of_two:
            return "with mips, its sides are powers of two"
        page = SWIZZLED.get(format)
        is_swizzled = page and width >= page.tile_width and height >= page.tile_height
        if page and is_swizzled and not texel_order("ct32", format, width, height):
            steps = "16x4" if format == PSMT8 else f"{page.tile_width}x{page.tile_height}"
            return f"at that size it is swizzled, so its sides are multiples of {steps}"
        return "its width is even" if format == PSMT4 and width % 2 else None

    def write(self, blank: Blank) -> bytes:
        format, entry = blank.format, blank.entry
        data_format = _DATA_FORMATS[format, None if blank.has_external_palette else entry] if entry else 0x60
        data_format |= blank.has_mips
        header = struct.pack("<BB2xHH", _PIXEL_FORMATS[entry or format], data_format, blank.width, blank.height)
        body = bytes(_clut_size(blank) + sum(_level_sizes(blank)))
        return chunks.index_chunk(blank.global_index, "little") + chunks.chunk(b"PVRT", header + body)

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        return chunks.copy_of(texture, global_index, "little")


class Tim2Writer:
    formats: Sequence[Format] = FORMATS
    only_on_request: Sequence[Format] = ()
    entries: Sequence[Format] = (PSMCT16, PSMCT32)

    def size_problem(self, blank: Blank) -> str | None:
        if max(blank.width, blank.height) > 4096:
            return "its sides are up to 4096"
        return (
            "with mips, its sides are powers of two"
            if blank.has_mips and not blank.has_sides_of_powers_of_two
            else None
        )

    def write(self, blank: Blank) -> bytes:
        format, sizes = blank.format, _level_sizes(blank)
        entry = None if blank.has_external_palette else blank.entry
        mip_header = struct.pack(f"<16x{len(sizes)}I{-len(sizes) % 4 * 4}x", *sizes) if len(sizes) > 1 else b""
        header_size, image_size, clut_size = 48 + len(mip_header), sum(sizes), _clut_size(blank)
        header = struct.pack(
            "<IIIHHxBBBHHQQ8x",
            *(
                header_size + image_size + clut_size,
                clut_size,
                image_size,
                header_size,
                format.palette_size if entry else 0,
            ),
            *(len(sizes), TIM2_TYPES[entry] if entry else 0, TIM2_TYPES[format], blank.width, blank.height),
            *(tex0_of(blank), _tex1(len(sizes))),
        )
        return LONE_HEADER + header + mip_header + bytes(image_size + clut_size)

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        return texture.data if texture.data.startswith(LONE_HEADER[:4]) else LONE_HEADER + texture.data


def write_svm(textures: Sequence[TextureRecord]) -> bytes:
    return chunks.archive(textures, b"PVMH", "<", 0x010F, alignment=16)


def write_svp(entry: Format, count: int) -> bytes | None:
    if entry not in _PIXEL_FORMATS:
        return None
    return chunks.palette_file(b"PVPL", "<", _PIXEL_FORMATS[entry], count, entry.size_of(1))


def write_cl2(entry: Format, count: int) -> bytes | None:
    if entry not in Tim2Writer.entries:
        return None
    size, image_type = entry.size_of(count), TIM2_TYPES[PSMT4 if count == 16 else PSMT8]
    header = struct.pack("<III HH 2xBB 28x", 48 + size, size, 0, 48, count, TIM2_TYPES[entry], image_type)
    return LONE_CL2_HEADER + header + bytes(size)


def _level_sizes(blank: Blank) -> list[int]:
    """With their padding."""
    count = (min(blank.width, blank.height) // _SMALLEST_LEVEL).bit_length() if blank.has_mips else 1
    numbers = range(min(max(count, 1), _MOST_LEVELS))
    return [round_up(blank.format.size_of(blank.width >> number, blank.height >> number), 16) for number in numbers]


def _clut_size(blank: Blank) -> int:
    return blank.entry.size_of(blank.format.palette_size) if blank.entry and not blank.has_external_palette else 0


def tex0_of(blank: Blank) -> int:
    """TBW at 14, PSM 20, log2 of the sides 26 and 30, TCC 34, CPSM 51. The game chooses the addresses."""
    buffer_width = min(divide_up(blank.width, 128) * 2 if blank.entry else divide_up(blank.width, 64), 63)
    log_width, log_height = (min((side - 1).bit_length(), 10) for side in (blank.width, blank.height))
    clut_mode = _PSM[blank.entry] if blank.entry else 0
    return (
        buffer_width << 14 | _PSM[blank.format] << 20 | log_width << 26 | log_height << 30 | 1 << 34 | clut_mode << 51
    )


def _tex1(level_count: int) -> int:
    """MXL at 2, MMAG 5 and MMIN 6: linear filtering, from the nearest level."""
    return (level_count - 1) << 2 | 1 << 5 | (4 if level_count > 1 else 1) << 6
