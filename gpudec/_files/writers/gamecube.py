"""New GVR, GVM and GVP files."""

import struct
from collections.abc import Sequence

from gpudec._consoles.gamecube.formats import DATA_FORMATS, FORMATS, PALETTE_ENTRIES, tiled_level
from gpudec._core.format import Format
from gpudec._core.texture import TextureRecord
from gpudec._files.sega.gvr import HAS_MIPS, HAS_PALETTE
from gpudec._files.writers import chunks
from gpudec._files.writers.writer import Blank

_CODES = {format: code for code, format in DATA_FORMATS.items()}
_HAS_EXTERNAL_PALETTE = 0x2


class GvrWriter:
    formats: Sequence[Format] = FORMATS
    only_on_request: Sequence[Format] = ()
    entries: Sequence[Format] = PALETTE_ENTRIES[::-1]

    def size_problem(self, blank: Blank) -> str | None:
        if max(blank.width, blank.height) > 1024:
            return "its sides are up to 1024"
        return (
            "with mips, its sides are powers of two"
            if blank.has_mips and not blank.has_sides_of_powers_of_two
            else None
        )

    def write(self, blank: Blank) -> bytes:
        format, entry, width, height, has_mips, global_index, has_external_palette = blank
        flags, size = HAS_MIPS if has_mips else 0, 0
        if entry:
            flags |= (_HAS_EXTERNAL_PALETTE if has_external_palette else HAS_PALETTE) | PALETTE_ENTRIES.index(
                entry
            ) << 4
            size += 0 if has_external_palette else entry.size_of(format.palette_size)
        for number in range(max(width, height).bit_length() if has_mips else 1):
            size += tiled_level(format, 0, max(width >> number, 1), max(height >> number, 1)).size
        header = struct.pack(">2xBBHH", flags, _CODES[format], width, height)
        return chunks.index_chunk(global_index, "big") + chunks.chunk(b"GVRT", header + bytes(size))

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        return chunks.copy_of(texture, global_index, "big")


def write_gvm(textures: Sequence[TextureRecord]) -> bytes:
    return chunks.archive(textures, b"GVMH", ">", 0x000F, alignment=16)


def write_gvp(entry: Format, count: int) -> bytes | None:
    if entry not in PALETTE_ENTRIES:
        return None
    return chunks.palette_file(b"GVPL", ">", PALETTE_ENTRIES.index(entry), count, entry.size_of(1))
