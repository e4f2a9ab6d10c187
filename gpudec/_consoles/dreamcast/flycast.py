"""The names under which Flycast looks for a replacement texture: 32 bits, from the texels, palette and mode."""

import re

from xxhash import xxh32_intdigest

from gpudec._consoles.dreamcast.formats import CODEBOOK_ENTRY_SIZE, CODEBOOK_FORMATS, NAME, PAL4, PAL8, PIXEL_FORMATS
from gpudec._consoles.emulator import Emulator, last_step
from gpudec._core.layout import ROWS
from gpudec._core.texture import TextureRecord

_SEED = 7
_TYPES = {format: code for code, format in enumerate((*PIXEL_FORMATS[:5], PAL4, PAL8))}
_DUMP_NAME = re.compile(r"([0-9a-f]{6,8})|([0-9a-f]{1,8})\.(?:png|jpe?g)")


class Flycast(Emulator):
    name = "flycast"
    title = "Flycast"
    is_upside_down = True

    def problem(self, texture: TextureRecord) -> str | None:
        format, codebook, palette = texture.layout.format, texture.layout.codebook, texture.palette
        if format.console != NAME:
            return "it is not a Dreamcast texture"
        if CODEBOOK_FORMATS.get(format, format) not in _TYPES:
            return f"the console cannot sample {format.name}"
        if codebook and codebook.entry_count < 256:
            return "its codebook is small, and the hash takes in what lies next to it in video memory"
        if texture.height.bit_count() != 1:
            return "its height is not a power of two"
        if texture.needs_palette:
            return "its palette is unknown; give one with --palette"
        if palette and (palette.clut.entry_count < texture.palette_size or palette.clut.entry.console != NAME):
            return "its palette is short or another console's, so what the game loads is unknown"
        return "part of it is missing" if texture.missing else None

    def file_names(self, texture: TextureRecord) -> list[str]:
        """Except for VQ, a name without the mode is loaded too."""
        if self.problem(texture):
            return []
        format, codebook, level = texture.layout.format, texture.layout.codebook, texture.level(0)
        stored = texture.data[level.offset : level.end]
        if codebook:
            stored = texture.data[codebook.offset : codebook.offset + 256 * CODEBOOK_ENTRY_SIZE] + stored
        plain = xxh32_intdigest(stored, _SEED) ^ _palette_hash(texture)
        mode = (texture.level_count > 1) << 31 | bool(codebook) << 30 | (level.order == ROWS) << 26
        mode |= _TYPES[CODEBOOK_FORMATS.get(format, format)] << 27
        return [f"{value:x}.png" for value in ([plain ^ mode, plain] if mode and not codebook else [plain ^ mode])]

    def as_file_name(self, dump: str) -> str | None:
        match = _DUMP_NAME.fullmatch(last_step(dump))
        return f"{int(match[1] or match[2], 16):x}.png" if match else None


def _palette_hash(texture: TextureRecord) -> int:
    """The console keeps each entry in 32 bits."""
    palette = texture.palette
    if palette is None:
        return 0
    size, data = palette.clut.entry.size_of(1), palette.bytes_for(texture.palette_size)
    entries = (data[number * size : (number + 1) * size] for number in range(texture.palette_size))
    return xxh32_intdigest(b"".join(entry.ljust(4, b"\0") for entry in entries), _SEED)
