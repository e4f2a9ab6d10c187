"""BRRES: indexes of named sections. A TEX0 is a texture, and the PLT0 of the same name is its palette."""

import struct

from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._core.errors import CorruptError, Error
from gpudec._core.names import stored_name
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.nintendo.images import ImageSet, StatedImage, StatedPalette
from gpudec._files.nintendo.tpl import AS_TPL

_MAGIC = b"bres"
_BYTE_ORDER_MARK = rb"\xfe\xff"
_HEADER = struct.Struct(">8xIH2x")  # the file's size, and the offset of `root`
_INDEX = struct.Struct(">4xI16x")  # the count, and a first row that stands for nothing
_ROW = struct.Struct(">8xii")  # the offsets, from its index, of a name and of what has that name
_SECTION = struct.Struct(">4sII4x")  # the tag, the size and the version
_TEX0 = struct.Struct(">i8xHHII")  # the levels' offset, width, height, format, and the count of levels
_PLT0 = struct.Struct(">i4xIH")  # the entries' offset, type and count
_MOST_ROWS = 0xFFFF
_LONGEST_NAME = 255


def read_brres(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    if span.read(len(_MAGIC), 2) != b"\xfe\xff":
        return None
    size, root = _unpack(_HEADER, span, 0)
    if size > span.size and not _has_names(span, root):
        raise CorruptError(f"truncated: the BRRES lacks {size - span.size:,} bytes, and with them its names")
    folders = dict(_read_index(span, root + 8))
    textures, palettes = (
        _read_index(span, folders[name]) if name in folders else [] for name in ("Textures(NW4R)", "Palettes(NW4R)")
    )
    palette_places = dict(palettes)
    images = [_read_tex0(span, start, palette_places.get(name)) for name, start in textures]
    image_set = ImageSet(span, "brres", images, [name for name, _ in textures])
    return Parsed(image_set.items(origin), max(min(size, span.size), image_set.end, _HEADER.size))


def _has_names(span: Span, root: int) -> bool:
    return all(name for name, _ in _read_index(span, root + 8))


def _unpack(fields: struct.Struct, span: Span, start: int) -> tuple[int, ...]:
    if not 0 <= start <= span.size - fields.size:
        raise CorruptError("truncated or damaged: a part of the BRRES is not there")
    return fields.unpack(span.read(start, fields.size))


def _read_index(span: Span, start: int) -> list[tuple[str, int]]:
    (count,) = _unpack(_INDEX, span, start)
    if count > _MOST_ROWS or start + _INDEX.size + count * _ROW.size > span.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} rows do not fit the BRRES")
    rows = _ROW.iter_unpack(span.read(start + _INDEX.size, count * _ROW.size))
    return [(stored_name(span.read(max(start + name, 0), _LONGEST_NAME)), start + data) for name, data in rows]


def _read_tex0(span: Span, start: int, palette_start: int | None) -> StatedImage | Error:
    try:
        size, fields = _fields_of(b"TEX0", span, start)
        offset, width, height, format, level_count = _unpack(_TEX0, span, fields)
        palette = None
        if palette_start is not None:
            entries, type, entry_count = _unpack(_PLT0, span, _fields_of(b"PLT0", span, palette_start)[1])
            palette = StatedPalette(type, entry_count, palette_start + entries)
    except Error as error:
        return error
    return StatedImage(format, width, height, level_count, start + offset, start + size, palette, None)


def _fields_of(tag: bytes, span: Span, start: int) -> tuple[int, int]:
    """The section's size, and where its own fields start. A TEX0 of version 2 has four more bytes in front of them."""
    _, size, version = _unpack(_SECTION, span, start)
    if span.read(start, 4) != tag:
        raise CorruptError(f"damaged: its {tag.decode()} section is not there")
    return size, start + _SECTION.size + (4 if (tag, version) == (b"TEX0", 2) else 0)


def _is_likely(span: Span) -> bool:
    return span.read(_unpack(_HEADER, span, 0)[1], 4) == b"root"


_SIGNATURE = Signature(_MAGIC, _BYTE_ORDER_MARK, _is_likely)
BRRES = FileType(
    "BRRES",
    ".brres",
    "textures",
    (GAMECUBE,),
    read_brres,
    (_MAGIC,),
    (_SIGNATURE,),
    standalone=AS_TPL,
    head=_MAGIC + _BYTE_ORDER_MARK,
)
