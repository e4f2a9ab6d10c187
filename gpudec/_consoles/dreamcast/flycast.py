"""The names under which Flycast looks for a replacement texture: 32 bits, from the texels, palette and mode."""

import re

from xxhash import xxh32_intdigest

from gpudec._consoles.dreamcast.formats import CODEBOOK_ENTRY_SIZE, CODEBOOK_FORMATS, NAME, PAL4, PAL8, PIXEL_FORMATS
from gpudec._consoles.emulator import Emulator, last_step
from gpudec._core.format import next_power_of_two
from gpudec._core.layout import ROWS
from gpudec._core.texture import TextureRecord

_SEED = 7
_TYPES = {format: code for code, format in enumerate((*PIXEL_FORMATS[:5], PAL4, PAL8))}
_DUMP_NAME = re.compile(r"([0-9a-f]{6,8})|([0-9a-f]{1,8})\.(?:png|jpe?g)")


class Flycast(Emulator):
    name = "flycast"
    title = "Flycast"
    console = NAME
    is_upside_down = True

    def problem(self, texture: TextureRecord) -> str | None:
        format, palette = texture.layout.format, texture.palette
        if format.console != NAME:
            return "it is not a Dreamcast texture"
        if CODEBOOK_FORMATS.get(format, format) not in _TYPES:
            return f"the console cannot sample {format.name}"
        if texture.height.bit_count() != 1:
            return "its height is not a power of two"
        if texture.needs_palette:
            return "its palette is unknown; give one with --palette"
        if palette and (palette.clut.entry_count < texture.palette_size or palette.clut.entry.console != NAME):
            return "its palette is short or another console's, so what the game loads is unknown"
        return "part of it is missing" if texture.missing else None

    def file_names(self, texture: TextureRecord) -> list[str]:
        """In the order that it tries them. The last is without the mode."""
        if self.problem(texture):
            return []
        codebook, level, mode = texture.layout.codebook, texture.level(0), _mode(texture)
        stored = texture.data[level.offset : level.end]
        if codebook and codebook.entry_count < 256:  # the present hash takes in what lies next to it in video memory
            return _older_vq_names(texture)
        if codebook:
            stored = texture.data[codebook.offset : codebook.offset + 256 * CODEBOOK_ENTRY_SIZE] + stored
            return [f"{xxh32_intdigest(stored, _SEED) ^ mode:x}.png", *_older_vq_names(texture)]
        return _with_and_without(mode, xxh32_intdigest(stored, _SEED) ^ _palette_hash(texture))

    def weak_name(self, texture: TextureRecord) -> str | None:
        return next(iter(_older_vq_names(texture)), None)

    def declared_size(self, texture: TextureRecord) -> tuple[int, int]:
        """A stride texture's is wider than it."""
        return next_power_of_two(texture.width), texture.height

    def match_dumps(self, texture: TextureRecord, dumps: frozenset[str]) -> dict[str, str]:
        """Not by an older name, which covers so little that other textures may have it too."""
        older = _older_vq_names(texture)
        return {name: setting for name, setting in super().match_dumps(texture, dumps).items() if name not in older}

    def as_file_name(self, dump: str) -> str | None:
        match = _DUMP_NAME.fullmatch(last_step(dump))
        return f"{int(match[1] or match[2], 16):x}.png" if match else None


def _mode(texture: TextureRecord) -> int:
    """From the texture control word: mips at 31, VQ 30, the type 27, and not twiddled 26."""
    layout = texture.layout
    mode = (texture.level_count > 1) << 31 | bool(layout.codebook) << 30 | (layout.levels[0].order == ROWS) << 26
    return mode | _TYPES[CODEBOOK_FORMATS.get(layout.format, layout.format)] << 27


def _with_and_without(mode: int, digest: int) -> list[str]:
    return [f"{value:x}.png" for value in dict.fromkeys((digest ^ mode, digest))]


def _older_vq_names(texture: TextureRecord) -> list[str]:
    """Old packs have them. They hash half as many bytes as there are indices, from a codebook's length before those."""
    codebook = texture.layout.codebook
    if codebook is None or CODEBOOK_FORMATS.get(texture.layout.format) not in _TYPES or texture.missing:
        return []
    start = texture.level(0).offset - codebook.entry_count * CODEBOOK_ENTRY_SIZE
    hashed = texture.data[start : start + texture.texel_count // 8]
    return _with_and_without(_mode(texture), xxh32_intdigest(hashed, _SEED))


def _palette_hash(texture: TextureRecord) -> int:
    """The console keeps each entry in 32 bits."""
    palette = texture.palette
    if palette is None:
        return 0
    size, data = palette.clut.entry.size_of(1), palette.bytes_for(texture.palette_size)
    entries = (data[number * size : (number + 1) * size] for number in range(texture.palette_size))
    return xxh32_intdigest(b"".join(entry.ljust(4, b"\0") for entry in entries), _SEED)
