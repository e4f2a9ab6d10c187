"""The names under which PCSX2 looks for a replacement texture: TEXELS[-PALETTE]-BITS.png."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64, xxh3_64_intdigest

from gpudec._consoles.emulator import Emulator, last_step
from gpudec._consoles.ps2.formats import NAME, PSMCT16, PSMCT32, PSMT4, PSMT8
from gpudec._consoles.ps2.texa import Texa, parse_texa, plausible_texas
from gpudec._core.arrays import Rgba, Values
from gpudec._core.layout import Level
from gpudec._core.texture import TextureRecord

# BITS, from the lowest: PSM 6, log2(width) 4, log2(height) 4, one that old dumps set; for PSMCT16, TA0 8, AEM 1, TA1 8.
_PSM = {PSMCT32: 0x00, PSMCT16: 0x02, PSMT8: 0x13, PSMT4: 0x14}
_PSM_BITS, _OLD_BIT = 0x3F, 1 << 14
_ANY_PALETTE = "*"
_DUMP_NAME = re.compile(
    r"""(?P<texels> [0-9a-f]{8,16} ) (?: - (?P<palette> [0-9a-f]{8,16} ) )?
        (?P<region> -r [0-9a-fx]+ )? - (?P<bits> [0-9a-f]{8} ) (?: -mip\d+ )? (?: \.\w+ )?""",
    re.VERBOSE,
)


class _Name(NamedTuple):
    texels: int
    palette: str
    bits: int
    region: str = ""

    def __str__(self) -> str:
        palette = f"-{self.palette}" if self.palette else ""
        return f"{self.texels:x}{palette}{self.region}-{self.bits:08x}.png"

    def with_palette(self, palette: str) -> "_Name":
        return _Name(self.texels, palette, self.bits, self.region)

    @property
    def texa(self) -> Texa | None:
        if self.bits & _PSM_BITS != _PSM[PSMCT16]:
            return None
        return Texa(self.bits >> 15 & 0xFF, self.bits >> 23 & 1, self.bits >> 24)


class Pcsx2(Emulator):
    name = "pcsx2"
    title = "PCSX2"
    opaque_alpha = 0x80

    def __init__(self, texa: Texa | None = None) -> None:
        self._texa = texa or Texa()
        self.setting = str(self._texa)

    def problem(self, texture: TextureRecord) -> str | None:
        return _texel_problem(texture) or _palette_problem(texture)

    def file_names(self, texture: TextureRecord) -> list[str]:
        """Level 0's, the whole chain's, then those of the other runs of levels."""
        if self.problem(texture):
            return []
        names = _names_of_runs(texture, self._texa, _palette_hash(texture, self._texa))
        return list(dict.fromkeys(map(str, (names[0, 0], names[0, texture.level_count - 1], *names.values()))))

    def names_to_write(self, texture: TextureRecord) -> list[str]:
        """Level 0's, for a draw without mipmapping, and those from each level down to the last."""
        if self.problem(texture):
            return []
        names, last = _names_of_runs(texture, self._texa, _palette_hash(texture, self._texa)), texture.level_count - 1
        return list(dict.fromkeys(map(str, (names[0, 0], *(names[first, last] for first in range(last + 1))))))

    def as_file_name(self, dump: str) -> str | None:
        name = _parse(dump)
        return str(name) if name else None

    def search_text(self, texture: TextureRecord) -> str:
        """A texture whose palette's hash is in doubt can still be told by its texels."""
        if _texel_problem(texture):
            return ""
        palette = _ANY_PALETTE if _palette_problem(texture) else _palette_hash(texture, self._texa)
        names = list(_names_of_runs(texture, self._texa, palette).values())
        if texture.palette_size and palette != _ANY_PALETTE and self.uses_setting(texture):
            names = [names[0], *(name.with_palette(_ANY_PALETTE) for name in names)]
        return f" {' '.join(map(str, names))} "

    def search_terms(self, dump: str) -> list[str]:
        name = _parse(dump)
        if name is None:
            return []
        if name.region and name.palette:
            return [f"-{name.palette}-{name.bits:08x}.png "]
        return [f" {name} ", f" {name.with_palette(_ANY_PALETTE)} "]

    def search_warning(self, dump: str) -> str | None:
        name = _parse(dump)
        if name is None or not name.region:
            return None
        outcome = "so this takes those with its palette and size" if name.palette else "so try `gpudec find` with it"
        return f"{name} is of a region of a texture, whose hash cannot be known from the file, {outcome}"

    def uses_setting(self, texture: TextureRecord) -> bool:
        in_use = None if texture.needs_palette else texture.clut_in_use()
        return (in_use[0].entry if in_use else texture.layout.format) == PSMCT16

    def with_setting(self, text: str) -> "Pcsx2":
        return Pcsx2(parse_texa(text))

    def settings_in(self, dumps: Iterable[str]) -> list[str]:
        return [str(name.texa) for name in map(_parse, dumps) if name and name.texa]

    def match_dumps(self, texture: TextureRecord, dumps: frozenset[str]) -> dict[str, str]:
        if self.problem(texture) or not self.uses_setting(texture):
            return super().match_dumps(texture, dumps)
        texas, palettes_by_texels = _index_of(dumps)
        if texture.palette_size:  # its name does not state TEXA, but its texels' hash does not depend on it
            names = _names_of_runs(texture, self._texa, "").values()
            wanted = {palette for name in names for palette in palettes_by_texels.get(name.texels, ())}
            texas = _texas_that_give(wanted, _palette_values(texture), [self._texa, *texas])
        matches: dict[str, str] = {}
        for texa in texas:
            matches |= {name: str(texa) for name in Pcsx2(texa).file_names(texture) if name in dumps}
        return matches

    def with_its_alpha(self, texture: TextureRecord, rgba: Rgba) -> Rgba:
        return (self._texa if self.uses_setting(texture) else Texa()).with_its_alpha(rgba)


def _parse(dump: str) -> _Name | None:
    match = _DUMP_NAME.fullmatch(last_step(dump))
    if not match:
        return None
    palette = f"{int(match['palette'], 16):x}" if match["palette"] else ""
    return _Name(int(match["texels"], 16), palette, int(match["bits"], 16) & ~_OLD_BIT, match["region"] or "")


@lru_cache(maxsize=1)
def _index_of(dumps: frozenset[str]) -> tuple[list[Texa], dict[int, set[str]]]:
    names = list(filter(None, map(_parse, dumps)))
    palettes_by_texels = defaultdict(set)
    for name in names:
        palettes_by_texels[name.texels].add(name.palette)
    return sorted({name.texa for name in names if name.texa}), palettes_by_texels


def _texas_that_give(palette_hashes: set[str], entries: Values, likeliest: list[Texa]) -> list[Texa]:
    found: dict[str, Texa] = {}
    for texa in (*likeliest, *plausible_texas()) if palette_hashes else ():
        if (digest := f"{xxh3_64_intdigest(texa.widen(entries)):x}") in palette_hashes:
            found.setdefault(digest, texa)
        if len(found) == len(palette_hashes):
            break
    return list(found.values())


def _texel_problem(texture: TextureRecord) -> str | None:
    if texture.layout.format.console != NAME:
        return "it is not a PS2 texture"
    if texture.layout.format not in _PSM:
        return "how 24-bit texels are hashed is unknown"
    if texture.width.bit_count() != 1 or texture.height.bit_count() != 1:
        return "its size is not a power of two"
    return "part of it is missing" if texture.missing else None


def _palette_problem(texture: TextureRecord) -> str | None:
    if texture.needs_palette:
        return "its palette is unknown; give one with --palette"
    if in_use := texture.clut_in_use():
        clut, _ = in_use
        if clut.entry not in (PSMCT32, PSMCT16):
            return "the GS cannot load its palette as it is stored"
        if clut.entry_count < texture.palette_size:
            return "its palette is short, and the rest depends on what the game loaded before"
    return None


def _palette_values(texture: TextureRecord) -> Values:
    """In index order."""
    from gpudec._consoles.ps2.codec import Ps2Codec
    from gpudec._consoles.values import unpack_values

    in_use = texture.clut_in_use()
    assert in_use is not None
    clut, data = in_use
    stored = unpack_values(clut.entry, data, clut.offset, clut.stored_count)
    return stored.take(Ps2Codec().clut_positions(clut)[: texture.palette_size], mode="clip")


def _palette_hash(texture: TextureRecord, texa: Texa) -> str:
    if not texture.palette_size:
        return ""
    entries = _palette_values(texture)
    return f"{xxh3_64_intdigest(texa.widen(entries) if entries.itemsize == 2 else entries.tobytes()):x}"


def _names_of_runs(texture: TextureRecord, texa: Texa, palette: str) -> dict[tuple[int, int], _Name]:
    """The levels that a draw uses go into one hash, so there is a name for each first and last level."""
    format, levels = texture.layout.format, texture.layout.levels
    hashed = [_as_hashed(texture, level, texa) for level in levels]
    mode = _PSM[format] | (texa.ta0 << 15 | texa.aem << 23 | texa.ta1 << 24 if format == PSMCT16 else 0)
    names = {}
    for first, level in enumerate(levels):
        bits = mode | (level.width.bit_length() - 1) << 6 | (level.height.bit_length() - 1) << 10
        digest = xxh3_64()
        for last in range(first, len(levels)):
            digest.update(hashed[last])
            names[first, last] = _Name(digest.intdigest(), palette, bits)
    return names


def _as_hashed(texture: TextureRecord, level: Level, texa: Texa) -> bytes:
    """Block after block in GS memory order. 16-bit texels, and a level smaller than a block, go in rows."""
    from gpudec._consoles.ps2.codec import Ps2Codec
    from gpudec._consoles.ps2.gs_memory import as_blocks
    from gpudec._consoles.values import pack_values

    values = Ps2Codec().read_values(texture, level)
    if texture.layout.format == PSMCT16:
        return texa.widen(values)
    blocks = as_blocks(texture.layout.format, values)
    return values.tobytes() if blocks is None else pack_values(texture.layout.format, blocks)
