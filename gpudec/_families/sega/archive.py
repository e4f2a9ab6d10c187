"""An archive of textures: a chunk with a table of their names, then a chunk for each."""

import struct
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from gpudec._core.errors import CorruptError, Error, located, located_in_item, truncated
from gpudec._core.names import member_steps, stored_name
from gpudec._core.origin import Origin, join_member
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._families.family import Parsed
from gpudec._families.sega.chunks import CHUNK_HEADER, INDEX_TAGS, is_decoy

_TABLE_HEADER_SIZE = 12  # the chunk's header, then u16 flags and a u16 count
# An entry is a u16 number, then each of these fields whose flag is set.
_HAS_NAME, _HAS_FORMATS, _HAS_SIZE, _HAS_GLOBAL_INDEX = 8, 4, 2, 1
_FIELD_SIZES = {_HAS_NAME: 28, _HAS_FORMATS: 2, _HAS_SIZE: 2, _HAS_GLOBAL_INDEX: 4}
# Bounds on what may lie between two textures, so that a false table costs little.
_MOST_PADDING = 1 << 16
_MOST_OTHER_CHUNKS = 64


class _Table(NamedTuple):
    flags: int
    entry_count: int
    entry_size: int
    end: int


class _Extent(NamedTuple):
    start: int  # of the index chunk, if the texture has one
    texture_start: int
    end: int


class TextureArchive(NamedTuple):
    table_tag: bytes
    texture_tag: bytes
    byte_order: Literal["little", "big"]
    read_texture: Callable[[Span, Origin, bool, int | None], TextureRecord]  # also takes salvage and a global index
    is_likely_texture: Callable[[Span], bool]

    def is_likely(self, span: Span) -> bool:
        """Whether a table that a search met is one: a texture must follow."""
        table = self._read_table(span)
        if is_decoy(span) or not table.entry_count:
            return False
        extent = self._next_texture(span, table.end)
        return extent is not None and self.is_likely_texture(span.part(extent.texture_start))

    def read(self, span: Span, origin: Origin, salvage: bool) -> Parsed | None:
        if is_decoy(span):
            return None
        table = self._read_table(span)
        extents: list[_Extent] = []
        position = table.end
        while len(extents) < table.entry_count and (extent := self._next_texture(span, position)):
            extents.append(extent)
            position = extent.end
        if table.entry_count and not extents:
            raise CorruptError(f"truncated or damaged: none of its {table.entry_count:,} textures is there")
        return Parsed(self._items(span, origin, salvage, table, extents), min(position, span.size))

    def _items(
        self, span: Span, origin: Origin, salvage: bool, table: _Table, extents: list[_Extent]
    ) -> Iterator[Item]:
        data = span.read(_TABLE_HEADER_SIZE, table.entry_count * table.entry_size)
        entries = [data[start : start + table.entry_size] for start in range(0, len(data), table.entry_size)]
        names = [stored_name(entry[2:30]) if table.flags & _HAS_NAME else "" for entry in entries]
        for extent, entry, name, step in zip(extents, entries, names, member_steps(names), strict=False):
            chunks = span.part(extent.start, extent.end - extent.start)
            inner = Origin(origin.source, join_member(origin.member, step), name, chunks.layers, chunks.start)
            global_index = int.from_bytes(entry[-4:], self.byte_order) if table.flags & _HAS_GLOBAL_INDEX else None
            try:
                yield self.read_texture(chunks, inner, salvage, global_index)
            except Error as error:
                yield located_in_item(error, inner)
        if len(extents) < table.entry_count:
            reason = f"truncated or damaged: only {len(extents):,} of its {table.entry_count:,} textures are there"
            yield located(CorruptError(reason), origin)

    def _read_table(self, span: Span) -> _Table:
        tag = self.table_tag.decode()
        if span.size < _TABLE_HEADER_SIZE:
            raise truncated(f"the {tag} header", _TABLE_HEADER_SIZE - span.size)
        header = span.read(0, _TABLE_HEADER_SIZE)
        _, length = CHUNK_HEADER.unpack_from(header)
        flags, count = struct.unpack_from("<HH" if self.byte_order == "little" else ">HH", header, CHUNK_HEADER.size)
        entry_size = 2 + sum(size for flag, size in _FIELD_SIZES.items() if flags & flag)
        end = CHUNK_HEADER.size + length
        if _TABLE_HEADER_SIZE + count * entry_size > end:
            raise CorruptError(f"impossible count: {count:,} entries do not fit the {tag} chunk")
        if end > span.size:
            raise truncated(f"the {tag} chunk", end - span.size)
        return _Table(flags, count, entry_size, end)

    def _next_texture(self, span: Span, position: int) -> _Extent | None:
        """Past padding and other chunks."""
        index_start = None
        for _ in range(_MOST_OTHER_CHUNKS):
            header = span.read(position, CHUNK_HEADER.size)
            if header[:1] == b"\0":
                position += _padding_size(span, position)
                header = span.read(position, CHUNK_HEADER.size)
            if len(header) < CHUNK_HEADER.size:
                return None
            tag, length = CHUNK_HEADER.unpack(header)
            if not tag.isalnum() or tag == self.table_tag:
                return None
            end = position + CHUNK_HEADER.size + length
            if tag == self.texture_tag:
                return _Extent(position if index_start is None else index_start, position, end)
            index_start = position if tag in INDEX_TAGS else None
            position = end
        return None


def _padding_size(span: Span, position: int) -> int:
    step = 256
    for skipped in range(0, _MOST_PADDING, step):
        block = span.read(position + skipped, step)
        if block != bytes(step):
            return skipped + len(block) - len(block.lstrip(b"\0"))
    return _MOST_PADDING
