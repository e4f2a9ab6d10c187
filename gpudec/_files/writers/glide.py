"""New .3df files."""

from collections.abc import Sequence

from gpudec._consoles.glide.formats import FORMATS, PALETTE_ENTRY, YIQ_TABLE_SIZE
from gpudec._core.format import Format
from gpudec._core.texture import TextureRecord
from gpudec._files.writers.writer import Blank

_WITH_YIQ_TABLE = [format for format in FORMATS if format.index_field.bits and not format.palette_size]


class GlideWriter:
    formats: Sequence[Format] = FORMATS
    only_on_request: Sequence[Format] = _WITH_YIQ_TABLE
    entries: Sequence[Format] = (PALETTE_ENTRY,)

    def size_problem(self, blank: Blank) -> str | None:
        shorter, longer = sorted((blank.width, blank.height))
        if blank.has_sides_of_powers_of_two and longer <= min(8 * shorter, 2048):
            return None
        return "its sides are powers of two up to 2048, and one is at most 8 times the other"

    def write(self, blank: Blank) -> bytes:
        format, entry, width, height, has_mips, _, _ = blank
        shorter, longer = sorted((width, height))
        lines = "3df v1.1", format.name, f"lod range: {1 if has_mips else longer} {longer}"
        header = "\n".join([*lines, f"aspect ratio: {width // shorter} {height // shorter}\n"])
        size = YIQ_TABLE_SIZE if format in _WITH_YIQ_TABLE else entry.size_of(256) if entry else 0
        for number in range(longer.bit_length() if has_mips else 1):
            size += format.size_of(max(width >> number, 1), max(height >> number, 1))
        return header.encode() + bytes(size)

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        return texture.data
