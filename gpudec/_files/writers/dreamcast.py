"""New PVR, PVM and PVP files."""

import struct
from collections.abc import Sequence

from gpudec._consoles.dreamcast import formats
from gpudec._consoles.dreamcast.formats import ABGR8888, CODEBOOK_FORMATS, PAL4, PAL8, PALETTE_ENTRIES, PIXEL_FORMATS
from gpudec._core.format import Format
from gpudec._core.texture import TextureRecord
from gpudec._files.sega.pvr import read_header
from gpudec._files.writers import chunks
from gpudec._files.writers.writer import Blank

_ENTRY_TYPES = {entry: PIXEL_FORMATS.index(entry) for entry in PALETTE_ENTRIES.values()}
_PLAIN_COLOURS = PIXEL_FORMATS[:3]
_USUAL = (*_PLAIN_COLOURS, *map(formats.VQ_FORMATS.get, _PLAIN_COLOURS), PAL4, PAL8)


class PvrWriter:
    formats: Sequence[Format] = formats.FORMATS
    only_on_request: Sequence[Format] = [format for format in formats if format not in _USUAL]
    entries: Sequence[Format] = tuple(_ENTRY_TYPES)

    def size_problem(self, blank: Blank) -> str | None:
        format, width, height = blank.format, blank.width, blank.height
        can_be_twiddled = blank.has_sides_of_powers_of_two and min(width, height) >= 8 and max(width, height) <= 1024
        if format == ABGR8888:
            return "it has no mips, and sides up to 1024" if blank.has_mips or max(width, height) > 1024 else None
        if blank.has_mips or format in CODEBOOK_FORMATS:
            is_right = can_be_twiddled and width == height
            return None if is_right else "with mips or VQ, it is a square of 8, 16, 32 and so on up to 1024"
        if format.palette_size:
            return None if can_be_twiddled else "its sides are powers of two from 8 to 1024"
        if can_be_twiddled or (width % 32 == 0 and width <= 992 and height <= 1024):
            return None
        return "its sides are powers of two from 8 to 1024, or its width is a multiple of 32 up to 992"

    def write(self, blank: Blank) -> bytes:
        texel = blank.entry or CODEBOOK_FORMATS.get(blank.format, blank.format)
        pixel_format = PIXEL_FORMATS.index(texel if texel != ABGR8888 else formats.ARGB8888)
        header = struct.pack("<BB2xHH", pixel_format, _data_format(blank), blank.width, blank.height)
        layout, _ = read_header("pvr", 0, b"PVRT\xff\xff\xff\xff" + header)
        body = header.ljust(layout.levels[0].end - 8, b"\0")
        return chunks.index_chunk(blank.global_index, "little") + chunks.chunk(b"PVRT", body, 4)

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        return chunks.copy_of(texture, global_index, "little")


def write_pvm(textures: Sequence[TextureRecord]) -> bytes:
    return chunks.archive(textures, b"PVMH", "<", 0x010F, alignment=32)


def write_pvp(entry: Format, count: int) -> bytes | None:
    if entry not in _ENTRY_TYPES:
        return None
    return chunks.palette_file(b"PVPL", "<", _ENTRY_TYPES[entry], count, entry.size_of(1))


def _data_format(blank: Blank) -> int:
    """With mips, it is one more."""
    format = blank.format
    if format == ABGR8888:
        return 0x0E
    if format in CODEBOOK_FORMATS:
        return 0x03 + blank.has_mips
    if format.palette_size:
        return (0x05 if format == PAL4 else 0x07) + blank.has_mips
    if not blank.has_sides_of_powers_of_two or blank.height < 8:
        return 0x0B
    return 0x01 + blank.has_mips if blank.width == blank.height else 0x0D
