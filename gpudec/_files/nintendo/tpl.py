"""TPL: a table whose rows point at the header of an image, and at that of any palette. It has no names."""

import struct

from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._consoles.gamecube.formats import PALETTE_ENTRIES
from gpudec._core.errors import CorruptError, Error, truncated
from gpudec._core.format import round_up
from gpudec._core.origin import Extent, Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed, Standalone
from gpudec._files.nintendo.images import FIRST_MIP_FILTER, ImageSet, StatedImage, StatedPalette

_MAGIC = b"\0\x20\xaf\x30"
_HEADER = struct.Struct(">4sII")  # the magic, the count, and the table's offset
_ROW = struct.Struct(">II")
# Height, width, format and offset; two wrap modes; the minifying filter; and last but one, the count of levels less 1.
_IMAGE = struct.Struct(">HHII8sI10sBc")
_PALETTE = struct.Struct(">H2xII")  # the count, the type and the offset
_MOST_IMAGES = 0xFFFF
_LINEAR, _LINEAR_WITH_MIPS = 1, 5  # filters


def _read_images(span: Span) -> list[StatedImage | Error]:
    if span.size < _HEADER.size:
        raise truncated("the TPL header", _HEADER.size - span.size)
    _, count, table = _HEADER.unpack(span.read(0, _HEADER.size))
    if count > _MOST_IMAGES or table + count * _ROW.size > span.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} images do not fit the TPL")
    return [_read_image(span, *row) for row in _ROW.iter_unpack(span.read(table, count * _ROW.size))]


def _read_image(span: Span, image_at: int, palette_at: int) -> StatedImage | Error:
    if image_at + _IMAGE.size > span.size or palette_at + _PALETTE.size > span.size:
        return CorruptError("truncated or damaged: its header is not there")
    height, width, format, offset, _, filter, _, last_level, _ = _IMAGE.unpack(span.read(image_at, _IMAGE.size))
    palette = None
    if palette_at:
        entry_count, type, entries_at = _PALETTE.unpack(span.read(palette_at, _PALETTE.size))
        palette = StatedPalette(type, entry_count, entries_at)
    has_mip_filter, header = filter >= FIRST_MIP_FILTER, Extent(image_at, _IMAGE.size)
    return StatedImage(format, width, height, last_level + 1, offset, span.size, palette, has_mip_filter, header)


def is_likely_tpl(span: Span) -> bool:
    _, _, table = _HEADER.unpack(span.read(0, _HEADER.size).ljust(_HEADER.size, b"\0"))
    row = span.read(table, _ROW.size)
    first = _read_image(span, *_ROW.unpack(row)) if len(row) == _ROW.size else None
    return isinstance(first, StatedImage) and first.layout("tpl", span.size).levels[0].offset > table


def read_tpl(span: Span, origin: Origin, salvage: bool) -> Parsed:
    images = _read_images(span)
    if len(images) != 1:
        several = ImageSet(span, "tpl", images, [""] * len(images))
        return Parsed(several.items(origin), max(several.end, _HEADER.size))
    if isinstance(images[0], Error):
        raise images[0]
    layout = images[0].layout("tpl", span.size)
    data = span.read(0, images[0].end_in(layout))
    return Parsed([TextureRecord(origin, layout, data)], len(data))


def as_tpl(texture: TextureRecord) -> bytes:
    """It keeps a header that it has."""
    layout, data = texture.layout, texture.data
    if not texture.origin.pieces:
        return data
    filter = _LINEAR_WITH_MIPS if texture.level_count > 1 else _LINEAR
    wraps, middle, last = bytes(8), _LINEAR.to_bytes(4) + bytes(6), b"\0"
    if layout.container == "tpl":
        _, _, _, _, wraps, filter, middle, _, last = _IMAGE.unpack(data[-_IMAGE.size :])
    image_at = _HEADER.size + _ROW.size
    palette_at = image_at + _IMAGE.size
    levels, levels_at = data[: layout.levels[-1].end], round_up(palette_at + _PALETTE.size, 32)
    format = dict(layout.stated)["data_format"]
    front = _HEADER.pack(_MAGIC, 1, _HEADER.size) + _ROW.pack(image_at, palette_at if layout.clut else 0)
    front += _IMAGE.pack(
        texture.height, texture.width, format, levels_at, wraps, filter, middle, texture.level_count - 1, last
    )
    entries = b""
    if clut := layout.clut:
        front += _PALETTE.pack(clut.entry_count, PALETTE_ENTRIES.index(clut.entry), levels_at + len(levels))
        entries = data[clut.offset : clut.end]
    return front.ljust(levels_at, b"\0") + levels + entries


# The search takes zeros for padding, so the tag starts behind the magic's first byte. The count follows.
_SIGNATURE = Signature(_MAGIC[1:] + b"\0", rb"\0.. \0\0\0\x0c", is_likely_tpl, tag_offset=1)
AS_TPL = Standalone(".tpl", as_tpl)
TPL = FileType("TPL", ".tpl", "texture", (GAMECUBE,), read_tpl, (_MAGIC,), (_SIGNATURE,), standalone=AS_TPL)
