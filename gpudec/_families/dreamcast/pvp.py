"""Sega's PVP: one PVPL chunk, with up to all 1024 of the console's palette entries."""

from gpudec._core.errors import UnsupportedError
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._families.dreamcast.formats import PALETTE_ENTRIES
from gpudec._families.family import Parsed
from gpudec._families.sega.palettes import is_likely_palette, read_palette_header, read_plain_palette


def is_likely_pvp(span: Span) -> bool:
    return is_likely_palette(read_pvp, span)


def read_pvp(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    header = read_palette_header(span, "little")
    if header.entry_type >= 0x08:
        return None
    if header.entry_type not in PALETTE_ENTRIES:
        raise UnsupportedError(f"pixel format 0x{header.entry_type:02X} is no known type of Dreamcast palette entry")
    return read_plain_palette(span, origin, header, PALETTE_ENTRIES[header.entry_type], most=1024)
