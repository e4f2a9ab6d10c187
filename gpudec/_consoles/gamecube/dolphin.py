"""The names under which Dolphin looks for a replacement texture: tex1_WxH[_m]_TEXELS[_PALETTE]_FORMAT.png."""

import re
from collections import defaultdict
from functools import lru_cache

from xxhash import xxh64_hexdigest

from gpudec._consoles.emulator import Emulator, last_step
from gpudec._consoles.gamecube.formats import DATA_FORMATS, NAME, PALETTE_ENTRIES
from gpudec._core.texture import TextureRecord

_CODES = {format: code for code, format in DATA_FORMATS.items()}
_ANY_PALETTE = "_$"
_DUMP_NAME = re.compile(r"(tex1_\d+x\d+(?:_m)?_[0-9a-f]{16})(_[0-9a-f]{16}|_\$)?(_\d+)(?:_arb)?(?:_mip\d+)?(?:\.\w+)?")


class Dolphin(Emulator):
    name = "dolphin"
    title = "Dolphin"
    console = NAME
    loads_dds = loads_mip_files = True

    def problem(self, texture: TextureRecord) -> str | None:
        if texture.layout.format.console != NAME:
            return "it is not a GameCube texture"
        return "part of it is missing" if texture.missing else None

    def file_names(self, texture: TextureRecord) -> list[str]:
        """`_m` says that the game samples with a mip filter, which usually follows the file's mips."""
        if self.problem(texture):
            return []
        level = texture.level(0)
        stored = texture.data[level.offset : level.end]
        rest = f"{xxh64_hexdigest(stored)}{_palette_part(texture, stored)}_{_CODES[texture.layout.format]}.png"
        has_mip_filter = texture.layout.has_mip_filter
        if has_mip_filter is None:
            has_mip_filter = texture.level_count > 1 or texture.layout.is_marked_for_mips
        markers = ("_m", "") if has_mip_filter else ("", "_m")
        return [f"tex1_{level.width}x{level.height}{marker}_{rest}" for marker in markers]

    def names_to_write(self, texture: TextureRecord) -> list[str]:
        """Neither stands in for the other, and only the game knows which it needs."""
        return self.file_names(texture)

    def mip_name(self, name: str, level: int) -> str:
        return f"{name.removesuffix('.png')}_mip{level}.png"

    def is_loaded(self, dump: str) -> bool:
        return "_mip" not in last_step(dump)

    def match_dumps(self, texture: TextureRecord, dumps: frozenset[str]) -> dict[str, str]:
        """A dump never has `$`."""
        names = self.file_names(texture)
        for_any_palette = [dump for name in names for dump in _by_wildcard(dumps).get(name, ())]
        return dict.fromkeys([*filter(dumps.__contains__, names), *for_any_palette], "")

    def as_file_name(self, dump: str) -> str | None:
        match = _DUMP_NAME.fullmatch(last_step(dump))
        return f"{match[1]}{match[2] or ''}{match[3]}.png" if match else None

    def search_terms(self, dump: str) -> list[str]:
        match = _DUMP_NAME.fullmatch(last_step(dump))
        return [*super().search_terms(dump), f" {match[1]}{_ANY_PALETTE}{match[3]}.png "] if match else []


@lru_cache(maxsize=1)
def _by_wildcard(dumps: frozenset[str]) -> dict[str, list[str]]:
    by_wildcard = defaultdict(list)
    for match in filter(None, map(_DUMP_NAME.fullmatch, sorted(dumps))):
        if match[2]:
            by_wildcard[f"{match[1]}{_ANY_PALETTE}{match[3]}.png"].append(match[0])
    return by_wildcard


def _palette_part(texture: TextureRecord, stored: bytes) -> str:
    """The hash of the entries from the lowest index that occurs to the highest."""
    if not texture.palette_size:
        return ""
    in_use = None if texture.needs_palette else texture.clut_in_use()
    indices = set(stored)
    if texture.palette_size == 16:
        indices = {nibble for byte in indices for nibble in divmod(byte, 16)}
    if in_use is None or in_use[0].entry not in PALETTE_ENTRIES or max(indices) >= in_use[0].entry_count:
        return _ANY_PALETTE
    clut, data = in_use
    return "_" + xxh64_hexdigest(data[clut.offset + 2 * min(indices) : clut.offset + 2 * (max(indices) + 1)])
