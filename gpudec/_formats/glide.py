"""3dfx's .3df: four lines of text, a YIQ table or palette if the format has one, then the levels."""

import re
from functools import lru_cache

from gpudec._formats.parsed import Parsed, check_sides, salvaged, truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, UnsupportedError
from gpudec._model.layout import Layout, Level, Lookup, Table
from gpudec._model.origin import Origin
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Texture

_LONGEST_HEADER = 4096
# Exactly one LF ends the header: the first byte of data may look like white space.
_HEADER = re.compile(
    rb"""3df\ v (\d+\.\d+)                                      {next line}
        (?:color\ format:[ \t]*)? ([\w-]+)                      {next line}
        lod\ range: [ \t]* (\d{1,9}) [ \t]+ (\d{1,9})           {next line}
        aspect\ ratio: [ \t]* (\d{1,9}) [ \t]+ (\d{1,9})        [ \t\r]* \n
    """.replace(b"{next line}", rb"[ \t\r]*+ \n (?: [ \t\r]*+ (?:\#[^\n]*+)? \n )*+ [ \t]*+"),
    re.VERBOSE | re.IGNORECASE,
)
_FORMATS = {
    texel.name.lower(): texel
    for texel in PixelFormat
    if texel.byte_order == "big" and texel is not PixelFormat.XRGB8888
}
_LATE_VOODOO = re.compile(r"fxt1.*|dxt[1-5]|p6666|yuyv422|uyvy422|ayuv444")


def is_likely(span: Span) -> bool:
    """Whether a signature that a search met starts a texture."""
    header = _HEADER.match(span.read(0, _LONGEST_HEADER))
    return bool(header and _layout(header.end(), *header.groups()))


def read(span: Span, origin: Origin, salvage: bool) -> Parsed:
    header = _HEADER.match(span.read(0, _LONGEST_HEADER))
    if not header:
        raise CorruptError(
            "truncated or damaged header: expected a version, a format, "
            "'lod range: A B' and 'aspect ratio: W H' on four lines"
        )
    layout, size = _layout(header.end(), *header.groups())
    if size <= span.size:
        return Parsed((Texture(origin, layout, span.read(0, size)),), size)
    if salvage and (texture := salvaged(span, origin, layout)):
        return Parsed((texture,), span.size)
    error = truncated("the texture", size - span.size)
    raise CorruptError(f"{error}; the likely cause is a text-mode transfer, which drops 0x1A bytes")


@lru_cache(maxsize=1024)
def _layout(offset: int, version: bytes, spelling: bytes, *numbers: bytes) -> tuple[Layout, int]:
    name = spelling.decode().lower()
    if name not in _FORMATS:
        kind = "the late Voodoo format" if _LATE_VOODOO.fullmatch(name) else "the unknown format"
        raise UnsupportedError(f"{kind} {name} is not supported")
    smallest, largest, across, down = map(int, numbers)
    if smallest.bit_count() != 1 or largest.bit_count() != 1 or smallest > largest:
        raise CorruptError(f"impossible lod range {smallest} {largest}: expected powers of two, smallest first")
    if min(across, down) != 1 or max(across, down) not in (1, 2, 4, 8):
        raise CorruptError(f"impossible aspect ratio {across} {down}")
    width, height = max(largest // down, 1), max(largest // across, 1)
    check_sides(width, height)

    texel, table = _FORMATS[name], None
    if texel.index.bits:
        table = Table(Lookup.PLAIN if texel.palette_size else Lookup.YIQ, PixelFormat.XRGB8888, 256, offset)
        offset = table.end
    levels = []
    for number in range((largest // smallest).bit_length()):
        level = Level(offset, max(width >> number, 1), max(height >> number, 1))
        levels.append(level)
        offset += texel.size_of(level.width * level.height)
    return Layout("3df", texel, tuple(levels), table, (("version", version.decode()),)), offset
