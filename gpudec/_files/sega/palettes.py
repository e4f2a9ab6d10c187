"""A palette chunk: a u16 type of entry, two u16 that say where to load it, a u16 count, and the entries."""

import struct
from typing import Literal, NamedTuple

from gpudec._core.errors import CorruptError, truncated
from gpudec._core.format import Format
from gpudec._core.layout import Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord, Readings
from gpudec._core.span import Span
from gpudec._files.file_type import Parsed, Reader
from gpudec._files.sega.chunks import CHUNK_HEADER, SECTOR_PADDING

HEADER_SIZE = 16


class PaletteHeader(NamedTuple):
    tag: str
    length: int
    entry_type: int
    entry_count: int


def read_palette_header(span: Span, byte_order: Literal["little", "big"]) -> PaletteHeader:
    head = span.read(0, HEADER_SIZE)
    tag = head[:4].decode()
    if len(head) < HEADER_SIZE:
        raise truncated(f"the {tag} header", HEADER_SIZE - len(head))
    entry_type, count = struct.unpack_from("<H4xH" if byte_order == "little" else ">H4xH", head, CHUNK_HEADER.size)
    return PaletteHeader(tag, CHUNK_HEADER.unpack_from(head)[1], entry_type, count)


def read_entries(span: Span, header: PaletteHeader, entry: Format, most: int) -> bytes:
    count = header.entry_count
    size = HEADER_SIZE + entry.size_of(count)
    if not 0 < count <= most:
        raise CorruptError(f"impossible count of {count:,} palette entries")
    if size > CHUNK_HEADER.size + header.length:
        raise CorruptError(f"the {header.tag} chunk is too short for its {count} palette entries")
    if size > span.size:
        raise truncated("the palette", size - span.size)
    return span.read(HEADER_SIZE, size - HEADER_SIZE)


def read_plain_palette(
    span: Span, origin: Origin, header: PaletteHeader, entry: Format, most: int, readings: Readings = ()
) -> Parsed:
    data = read_entries(span, header, entry, most)
    clut = Clut(entry, header.entry_count, 0, len(data))
    palette = PaletteRecord(origin, clut, data, header=span.read(0, HEADER_SIZE), readings=readings)
    return Parsed((palette,), HEADER_SIZE + len(data))


def is_likely_palette(read: Reader, span: Span) -> bool:
    """Whether a tag that a search met is one: its length must be about what its entries take."""
    parsed = read(span, Origin(""), False)
    return parsed is not None and int.from_bytes(span.read(4, 4), "little") < parsed.size + SECTOR_PADDING
