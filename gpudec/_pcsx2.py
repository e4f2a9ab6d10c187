"""The names under which PCSX2 looks for a replacement texture: TEXELS[-PALETTE]-BITS.png."""

import re

from xxhash import xxh3_64

from gpudec._model.layout import Level
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Texture

_PSM = {PixelFormat.PSMCT32: 0x00, PixelFormat.PSMT8: 0x13, PixelFormat.PSMT4: 0x14}
_OLD_TCC_BIT = 1 << 14  # old dumps set it, and the loader ignores it
_ANY_PALETTE = "*"
_NAME = re.compile(r"(?:.*[/\\])?([0-9a-f]{8,16})(?:-([0-9a-f]{8,16}))?-([0-9a-f]{8})(?:-mip\d+)?(?:\.\w+)?")


def names(texture: Texture) -> list[str]:
    """Level 0's, the whole chain's, then those of the other runs of levels. None where there is a `problem`."""
    return [] if problem(texture) else [f"{name}.png" for name in _names(texture, _palette_hash(texture))]


def problem(texture: Texture) -> str | None:
    """Why the names cannot be known."""
    return _texel_problem(texture) or _palette_problem(texture)


def traces(texture: Texture) -> str:
    """Text in which `clues` are found. A texture whose palette is in doubt can still be told by its texels."""
    if _texel_problem(texture):
        return ""
    palette = _ANY_PALETTE if _palette_problem(texture) else _palette_hash(texture)
    return f" {' '.join(_names(texture, palette))} "


def clues(text: str) -> list[str]:
    """What to look for in `traces`, if the text is the name or path of a dumped file."""
    if not (match := _NAME.fullmatch(text.strip().lower())):
        return []
    palettes = [f"{int(match[2], 16):x}", _ANY_PALETTE] if match[2] else [""]
    return [f" {_name(int(match[1], 16), palette, int(match[3], 16) & ~_OLD_TCC_BIT)} " for palette in palettes]


def _texel_problem(texture: Texture) -> str | None:
    if texture.container == "3df":
        return "it is not a PS2 texture"
    if texture._layout.texel not in _PSM:
        return "the game sets the alpha of 16- and 24-bit texels at run time"
    if texture.width.bit_count() != 1 or texture.height.bit_count() != 1:
        return "its size is not a power of two"
    return "part of it is missing" if texture._missing else None


def _palette_problem(texture: Texture) -> str | None:
    if texture.needs_palette:
        return "its palette is unknown; give one with --palette"
    if lookup := texture._lookup():
        if lookup[0].entry is not PixelFormat.PSMCT32:
            return "the game sets the alpha of a 16-bit palette at run time"
        if lookup[0].entries < texture.palette_size:
            return "its palette is short, and the rest depends on what the game loaded before"
    return None


def _palette_hash(texture: Texture) -> str:
    from gpudec._cpu.decode import palette_of

    colours = palette_of(texture, "raw")
    return "" if colours is None else f"{xxh3_64(colours[: texture.palette_size].tobytes()).intdigest():x}"


def _names(texture: Texture, palette: str) -> list[str]:
    """The levels that a draw uses go into one hash, so each run of levels has a name."""
    levels = texture._layout.levels
    hashed = [_as_hashed(texture, level) for level in levels]
    found = []
    for first, level in enumerate(levels):
        bits = _PSM[texture._layout.texel] | level.width.bit_length() - 1 << 6 | level.height.bit_length() - 1 << 10
        digest = xxh3_64()
        for data in hashed[first:]:
            digest.update(data)
            found.append(_name(digest.intdigest(), palette, bits))
    return list(dict.fromkeys([found[0], found[len(levels) - 1], *found]))


def _name(texels: int, palette: str, bits: int) -> str:
    return f"{texels:x}-{palette}-{bits:08x}" if palette else f"{texels:x}-{bits:08x}"


def _as_hashed(texture: Texture, level: Level) -> bytes:
    """Block after block in GS memory order, or for a level smaller than a block, its rows."""
    from gpudec._cpu.gs_memory import as_blocks
    from gpudec._cpu.texels import pack, stored_values

    values = stored_values(texture, level)
    blocks = as_blocks(texture._layout.texel, values)
    return values.tobytes() if blocks is None else pack(texture._layout.texel, blocks)
