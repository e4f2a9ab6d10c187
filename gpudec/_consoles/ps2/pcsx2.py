"""The names under which PCSX2 looks for a replacement texture: TEXELS[-PALETTE][-rWxH]-BITS.png."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64, xxh3_64_intdigest

from gpudec._consoles.emulator import Emulator, PixelKind, last_step
from gpudec._consoles.ps2.formats import NAME, PSMCT16, PSMCT24, PSMCT32, PSMT4, PSMT8
from gpudec._consoles.ps2.texa import Texa, parse_texa, plausible_texas
from gpudec._core.arrays import Rgba, Values
from gpudec._core.format import Format, next_power_of_two
from gpudec._core.texture import TextureRecord

# BITS, from the lowest: PSM 6, log2(width) 4, log2(height) 4, one that old dumps set; with TEXA, TA0 8, AEM 1, TA1 8.
_PSM = {PSMCT32: 0x00, PSMCT24: 0x01, PSMCT16: 0x02, PSMT8: 0x13, PSMT4: 0x14}
_SAME_AS = {0x0A: 0x02, 0x1B: 0x13, 0x24: 0x14, 0x2C: 0x14}  # PSMCT16S, PSMT8H, PSMT4HL and PSMT4HH
_WITH_TEXA = (PSMCT16, PSMCT24)
# What a dump shows as gpudec does: the GS shifts 5 bits and does not repeat them, and TEXA gives alpha.
_SHOWN_BITS = {PSMCT16: 0x00F8F8F8, PSMCT24: 0x00FFFFFF, PSMCT32: 0xFFFFFFFF}
_PSM_BITS, _OLD_BIT = 0x3F, 1 << 14
_ANY_PALETTE = "*"
_LONGEST_SIDE = 1024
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
        if self.bits & _PSM_BITS not in map(_PSM.get, _WITH_TEXA):
            return None
        return Texa(self.bits >> 15 & 0xFF, self.bits >> 23 & 1, self.bits >> 24)


class Pcsx2(Emulator):
    name = "pcsx2"
    console = NAME
    title = "PCSX2"
    opaque_alpha = 0x80
    loads_dds = True

    def __init__(self, texa: Texa | None = None) -> None:
        self._texa = texa or Texa()
        self.setting = str(self._texa)

    def problem(self, texture: TextureRecord) -> str | None:
        return _texel_problem(texture) or _palette_problem(texture)

    def file_names(self, texture: TextureRecord) -> list[str]:
        """Level 0's, the whole chain's, then those of the other runs of levels."""
        if self.problem(texture):
            return []
        names, last = _names_of_runs(texture, self._texa, _palette_hash(texture, self._texa)), texture.level_count - 1
        return _spelled(names, [(0, 0), (0, last), *names])

    def names_to_write(self, texture: TextureRecord) -> list[str]:
        """Level 0's, for a draw without mipmapping, and those from each level down to the last."""
        if self.problem(texture):
            return []
        names, last = _names_of_runs(texture, self._texa, _palette_hash(texture, self._texa)), texture.level_count - 1
        return _spelled(names, [(0, 0), *((first, last) for first in range(last + 1))])

    def as_file_name(self, dump: str) -> str | None:
        name = _parse(dump)
        return str(name) if name else None

    def search_text(self, texture: TextureRecord) -> str:
        """A texture whose palette's hash is in doubt can still be told by its texels."""
        if _texel_problem(texture):
            return ""
        palette = _ANY_PALETTE if _palette_problem(texture) else _palette_hash(texture, self._texa)
        names = [name for run in _names_of_runs(texture, self._texa, palette).values() for name in run]
        if texture.palette_size and palette != _ANY_PALETTE and self.uses_setting(texture):
            names = [names[0], *(name.with_palette(_ANY_PALETTE) for name in names)]
        return f" {' '.join(map(str, names))} "

    def search_terms(self, dump: str) -> list[str]:
        name = _parse(dump)
        if name is None:
            return []
        if name.region and name.palette:
            return [f" {name} ", f"-{name.palette}-{name.bits:08x}.png "]
        return [f" {name} ", f" {name.with_palette(_ANY_PALETTE)} "]

    def search_warning(self, dump: str) -> str | None:
        name = _parse(dump)
        if name is None or not name.region:
            return None
        outcome = (
            "so this also takes those with its palette and size" if name.palette else "for that, try `gpudec find`"
        )
        return f"{name} is of a region, which may be part of a larger texture; {outcome}"

    def uses_setting(self, texture: TextureRecord) -> bool:
        return _colours_of(texture) == PSMCT16 or texture.layout.format == PSMCT24

    def with_setting(self, text: str) -> "Pcsx2":
        return Pcsx2(parse_texa(text))

    def settings_in(self, dumps: Iterable[str]) -> list[str]:
        return [str(name.texa) for name in map(_parse, dumps) if name and name.texa]

    def match_dumps(self, texture: TextureRecord, dumps: frozenset[str]) -> dict[str, str]:
        if self.problem(texture) or not self.uses_setting(texture):
            return super().match_dumps(texture, dumps)
        texas, palettes_by_texels = _index_of(dumps)
        if texture.palette_size:  # its name does not state TEXA, but its texels' hash does not depend on it
            names = [name for run in _names_of_runs(texture, self._texa, "").values() for name in run]
            wanted = {palette for name in names for palette in palettes_by_texels.get(name.texels, ())}
            texas = _texas_that_give(wanted, _palette_values(texture), [self._texa, *texas])
        matches: dict[str, str] = {}
        for texa in texas:
            matches |= {name: str(texa) for name in Pcsx2(texa).file_names(texture) if name in dumps}
        return matches

    def is_loaded(self, dump: str) -> bool:
        return "-mip" not in last_step(dump)

    def pixel_kind(self, texture: TextureRecord) -> PixelKind | None:
        if super().pixel_kind(texture) is None:
            return None
        return PixelKind(_PSM[texture.layout.format], _SHOWN_BITS[_colours_of(texture)])

    def pixel_kinds_of_dump(self, dump: str, rgba: Rgba) -> list[PixelKind]:
        """A name does not say which type its palette has."""
        name = _parse(dump)
        assert name is not None
        psm = _SAME_AS.get(name.bits & _PSM_BITS, name.bits & _PSM_BITS)
        colours = [format for format in _SHOWN_BITS if _PSM[format] == psm]
        if not colours:
            could_be = {
                PSMCT32: True,
                PSMCT16: not (rgba[..., :3] & 7).any(),
                PSMCT24: (rgba[..., 3] == rgba[0, 0, 3]).all(),
            }
            colours = [format for format, is_possible in could_be.items() if is_possible]
        return [PixelKind(psm, _SHOWN_BITS[format]) for format in colours]

    def with_its_alpha(self, texture: TextureRecord, rgba: Rgba) -> Rgba:
        if texture.layout.format == PSMCT24:
            return self._texa.with_24_bit_alpha(rgba)
        return (self._texa if self.uses_setting(texture) else Texa()).with_its_alpha(rgba)


def _spelled(names: dict[tuple[int, int], list[_Name]], runs: Iterable[tuple[int, int]]) -> list[str]:
    return list(dict.fromkeys(str(name) for run in runs for name in names[run]))


def _colours_of(texture: TextureRecord) -> Format:
    in_use = None if texture.needs_palette else texture.clut_in_use()
    return in_use[0].entry if in_use else texture.layout.format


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
    if max(texture.width, texture.height) > _LONGEST_SIDE:
        return f"the GS draws sides of up to {_LONGEST_SIDE}, so the game must cut it up"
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


def _names_of_runs(texture: TextureRecord, texa: Texa, palette: str) -> dict[tuple[int, int], list[_Name]]:
    """The levels that a draw uses go into one hash, so there are names for each first and last level."""
    format, levels = texture.layout.format, texture.layout.levels
    mode = _PSM[format] | (texa.ta0 << 15 | texa.aem << 23 | texa.ta1 << 24 if format in _WITH_TEXA else 0)
    declared_width, declared_height = next_power_of_two(texture.width), next_power_of_two(texture.height)
    is_clamped_across, is_clamped_down = declared_width != texture.width, declared_height != texture.height
    names: dict[tuple[int, int], list[_Name]] = defaultdict(list)
    for hashed in _ways_of_hashing(
        texture, texa, in_blocks=not is_clamped_across, in_rows=is_clamped_across or is_clamped_down
    ):
        for first, level in enumerate(levels):
            log_width, log_height = (
                max(side.bit_length() - 1 - first, 0) for side in (declared_width, declared_height)
            )
            across, down = level.width if is_clamped_across else 0, level.height if is_clamped_down else 0
            region = f"-r{across}x{down}" if across or down else ""
            digest = xxh3_64()
            for last in range(first, len(levels)):
                if (data := hashed[last]) is None:
                    break
                digest.update(data)
                names[first, last].append(
                    _Name(digest.intdigest(), palette, mode | log_width << 6 | log_height << 10, region)
                )
    return names


def _ways_of_hashing(
    texture: TextureRecord, texa: Texa, *, in_blocks: bool, in_rows: bool
) -> Iterator[list[bytes | None]]:
    """Each level's bytes. A region down only goes in blocks if it starts at row 0, and otherwise in rows."""
    from gpudec._consoles.ps2.codec import Ps2Codec

    format = texture.layout.format
    levels = [Ps2Codec().read_values(texture, level) for level in texture.layout.levels]
    if in_blocks:
        yield [_in_blocks(format, values, texa) for values in levels]
    if in_rows:
        yield [_in_rows(format, values, texa) for values in levels]


def _in_rows(format: Format, values: Values, texa: Texa) -> bytes:
    """A byte for each index, or four for each colour."""
    if format in _WITH_TEXA:
        return texa.widen(values) if format == PSMCT16 else texa.widen_24_bits(values)
    return values.tobytes()


def _in_blocks(format: Format, values: Values, texa: Texa) -> bytes | None:
    """In GS memory order. None if the last row of blocks would take in other memory."""
    from gpudec._consoles.ps2.gs_memory import as_blocks, block_addresses
    from gpudec._consoles.values import pack_values

    if format in _WITH_TEXA:
        return _in_rows(format, values, texa)
    (height, width), (block_height, block_width) = values.shape, block_addresses(format).shape
    if height < block_height or width < block_width:
        return _in_rows(format, values, texa)
    return None if height % block_height else pack_values(format, as_blocks(format, values))
