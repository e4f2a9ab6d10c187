"""The names under which PCSX2 looks for a replacement texture: TEXELS[-PALETTE]-BITS.png."""

import re

from xxhash import xxh3_64, xxh3_64_intdigest

from gpudec._core.alpha import Alpha
from gpudec._core.layout import Level
from gpudec._core.texture import TextureRecord
from gpudec._families.ps2.formats import NAME, PSMCT32, PSMT4, PSMT8

_PSM = {PSMCT32: 0x00, PSMT8: 0x13, PSMT4: 0x14}
_OLD_TCC_BIT = 1 << 14  # old dumps set it, and the loader ignores it
_ANY_PALETTE = "*"
_DUMP_NAME = re.compile(
    r"""(?: .* [/\\] )?
        (?P<texels> [0-9a-f]{8,16} ) (?: - (?P<palette> [0-9a-f]{8,16} ) )? - (?P<bits> [0-9a-f]{8} )
        (?: -mip\d+ )? (?: \.\w+ )?""",
    re.VERBOSE,
)


class Pcsx2:
    name = "pcsx2"
    title = "PCSX2"
    alpha: Alpha = "raw"

    def problem(self, texture: TextureRecord) -> str | None:
        return _texel_problem(texture) or _palette_problem(texture)

    def file_names(self, texture: TextureRecord) -> list[str]:
        """Level 0's, the whole chain's, then those of the other runs of levels."""
        if self.problem(texture):
            return []
        return [f"{name}.png" for name in _names(texture, _palette_hash(texture))]

    def search_text(self, texture: TextureRecord) -> str:
        """A texture whose palette is in doubt can still be told by its texels."""
        if _texel_problem(texture):
            return ""
        palette = _ANY_PALETTE if _palette_problem(texture) else _palette_hash(texture)
        return f" {' '.join(_names(texture, palette))} "

    def search_terms(self, dump_name: str) -> list[str]:
        match = _DUMP_NAME.fullmatch(dump_name.strip().lower())
        if not match:
            return []
        texels, bits = int(match["texels"], 16), int(match["bits"], 16) & ~_OLD_TCC_BIT
        palettes = [f"{int(match['palette'], 16):x}", _ANY_PALETTE] if match["palette"] else [""]
        return [f" {_name(texels, palette, bits)} " for palette in palettes]


def _texel_problem(texture: TextureRecord) -> str | None:
    if texture.layout.format.family != NAME:
        return "it is not a PS2 texture"
    if texture.layout.format not in _PSM:
        return "the game sets the alpha of 16- and 24-bit texels at run time"
    if texture.width.bit_count() != 1 or texture.height.bit_count() != 1:
        return "its size is not a power of two"
    return "part of it is missing" if texture.missing else None


def _palette_problem(texture: TextureRecord) -> str | None:
    if texture.needs_palette:
        return "its palette is unknown; give one with --palette"
    if in_use := texture.clut_in_use():
        clut, _ = in_use
        if clut.entry != PSMCT32:
            return "the game sets the alpha of a 16-bit palette at run time"
        if clut.entry_count < texture.palette_size:
            return "its palette is short, and the rest depends on what the game loaded before"
    return None


def _palette_hash(texture: TextureRecord) -> str:
    from gpudec._families.ps2.codec import Ps2Codec

    in_use = texture.clut_in_use()
    if in_use is None:
        return ""
    clut, data = in_use
    colours = Ps2Codec().read_clut(clut, data, "raw")[: texture.palette_size]
    return f"{xxh3_64_intdigest(colours.tobytes()):x}"


def _names(texture: TextureRecord, palette: str) -> list[str]:
    """The levels that a draw uses go into one hash, so each run of levels has a name."""
    levels = texture.layout.levels
    hashed = [_as_hashed(texture, level) for level in levels]
    names = []
    for first, level in enumerate(levels):
        log_width, log_height = level.width.bit_length() - 1, level.height.bit_length() - 1
        bits = _PSM[texture.layout.format] | log_width << 6 | log_height << 10
        digest = xxh3_64()
        for data in hashed[first:]:
            digest.update(data)
            names.append(_name(digest.intdigest(), palette, bits))
    level_0, whole_chain = names[0], names[len(levels) - 1]
    return list(dict.fromkeys([level_0, whole_chain, *names]))


def _name(texels: int, palette: str, bits: int) -> str:
    return f"{texels:x}-{palette}-{bits:08x}" if palette else f"{texels:x}-{bits:08x}"


def _as_hashed(texture: TextureRecord, level: Level) -> bytes:
    """Block after block in GS memory order, or for a level smaller than a block, its rows."""
    from gpudec._families.ps2.codec import Ps2Codec
    from gpudec._families.ps2.gs_memory import as_blocks
    from gpudec._families.values import pack_values

    values = Ps2Codec().read_values(texture, level)
    blocks = as_blocks(texture.layout.format, values)
    return values.tobytes() if blocks is None else pack_values(texture.layout.format, blocks)
