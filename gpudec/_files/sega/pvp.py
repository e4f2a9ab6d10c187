"""Sega's PVP: one PVPL chunk, with up to all 1024 of the console's palette entries."""

from functools import partial

from gpudec._consoles.dreamcast.formats import NAME as DREAMCAST
from gpudec._consoles.dreamcast.formats import PALETTE_ENTRIES
from gpudec._core.errors import UnsupportedError
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.sega.palettes import is_likely_palette, read_palette_header, read_plain_palette


def read_pvp(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    header = read_palette_header(span, "little")
    if header.entry_type >= 0x08:
        return None
    if header.entry_type not in PALETTE_ENTRIES:
        raise UnsupportedError(f"pixel format 0x{header.entry_type:02X} is no known type of Dreamcast palette entry")
    return read_plain_palette(span, origin, header, PALETTE_ENTRIES[header.entry_type], most=1024)


_SIGNATURE = Signature(b"PVPL", rb"..\0\0 [\0\x01\x02\x06\x07]\0", partial(is_likely_palette, read_pvp))
PVP = FileType("PVP", ".pvp", "palette", (DREAMCAST,), read_pvp, (b"PVPL",), (_SIGNATURE,), "dreamcast:write_pvp")
