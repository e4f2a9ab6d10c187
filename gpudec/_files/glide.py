"""3dfx's .3df: four lines of text, a YIQ table or palette if the format has one, then the levels."""

import re
from functools import lru_cache

from gpudec._consoles.glide.formats import FORMATS, PALETTE_ENTRY, YIQ, YIQ_TABLE_SIZE
from gpudec._consoles.glide.formats import NAME as GLIDE
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.layout import Clut, Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.reading import check_sides, salvage_texture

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
_FORMATS = {format.name: format for format in FORMATS}
_LATE_VOODOO = re.compile(r"fxt1.*|dxt[1-5]|p6666|yuyv422|uyvy422|ayuv444")


def is_likely_3df(span: Span) -> bool:
    """Whether a signature that a search met starts a texture."""
    header = _HEADER.match(span.read(0, _LONGEST_HEADER))
    return bool(header and _layout(header.end(), *header.groups()))


def read_3df(span: Span, origin: Origin, salvage: bool) -> Parsed:
    header = _HEADER.match(span.read(0, _LONGEST_HEADER))
    if not header:
        raise CorruptError(
            "truncated or damaged header: expected a version, a format, "
            "'lod range: A B' and 'aspect ratio: W H' on four lines"
        )
    layout, size = _layout(header.end(), *header.groups())
    if size <= span.size:
        data = span.read(0, size)
        if header[0].endswith(b"\r\n") and size < span.size and _has_text_line_ends(data[header.end() :]):
            raise CorruptError("a text-mode transfer put a CR before each LF, in the texels too; get a sound copy")
        return Parsed((TextureRecord(origin, layout, data),), size)
    if salvage and (texture := salvage_texture(span, origin, layout)):
        return Parsed((texture,), span.size)
    error = truncated("the texture", size - span.size)
    raise CorruptError(f"{error}; the likely cause is a text-mode transfer, which drops 0x1A bytes")


def _has_text_line_ends(body: bytes) -> bool:
    return 0 < body.count(b"\n") == body.count(b"\r\n")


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

    format, clut = _FORMATS[name], None
    if format.palette_size:
        clut = Clut(PALETTE_ENTRY, 256, offset, PALETTE_ENTRY.size_of(256))
    elif format.index_field.bits:
        clut = Clut(PALETTE_ENTRY, 256, offset, YIQ_TABLE_SIZE, YIQ)
    offset = clut.end if clut else offset
    levels = []
    for number in range((largest // smallest).bit_length()):
        level_width, level_height = max(width >> number, 1), max(height >> number, 1)
        levels.append(Level(offset, format.size_of(level_width, level_height), level_width, level_height))
        offset = levels[-1].end
    return Layout("3df", format, tuple(levels), clut, (("version", version.decode()),)), offset


_MAGICS = (b"3df ", b"3DF ")
_SIGNATURES = tuple(Signature(magic, rb"[vV]\d", is_likely_3df) for magic in _MAGICS)
GLIDE_3DF = FileType(".3df", ".3df", "texture", (GLIDE,), read_3df, _MAGICS, _SIGNATURES, "glide:GlideWriter")
