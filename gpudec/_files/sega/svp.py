"""Sega's SVP: one PVPL chunk, the palette of one or more SVR textures."""

from functools import partial

from gpudec._consoles.ps2.formats import CSM1
from gpudec._consoles.ps2.formats import NAME as PS2
from gpudec._core.layout import Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.sega.palettes import HEADER_SIZE, is_likely_palette, read_entries, read_palette_header
from gpudec._files.sega.svr import stored_clut


def read_svp(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    header = read_palette_header(span, "little")
    if header.entry_type < 0x08:
        return None
    clut = stored_clut(header.entry_type, header.entry_count, 0)
    data = read_entries(span, header, clut.entry, most=256)
    # The GS reads any palette of an 8-bit texture in CSM1 order, however short it is.
    clut_for_8_bit = Clut(clut.entry, clut.entry_count, 0, clut.size, CSM1)
    return Parsed(
        (PaletteRecord(origin, clut, data, clut_for_8_bit, span.read(0, HEADER_SIZE)),), HEADER_SIZE + len(data)
    )


_SIGNATURE = Signature(b"PVPL", rb"..\0\0 [\x08\x09]\0", partial(is_likely_palette, read_svp))
SVP = FileType("SVP", ".svp", "palette", (PS2,), read_svp, (b"PVPL",), (_SIGNATURE,), "ps2:write_svp")
