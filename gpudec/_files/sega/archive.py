"""An archive of textures: a chunk with a table of their names, then a chunk for each."""

import struct
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from gpudec._core.errors import CorruptError, Error, UnsupportedError, located, located_in_item, truncated
from gpudec._core.names import member_steps, stored_name
from gpudec._core.origin import Origin, join_member
from gpudec._core.palette import PaletteRecord
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.file_type import FileType, Parsed, Reader
from gpudec._files.sega.chunks import CHUNK_HEADER, INDEX_TAGS, TextureReader, is_decoy, true_end
from gpudec._files.sega.gvr import GVR, is_likely_gvr, read_gvp, read_gvr
from gpudec._files.sega.pvp import read_pvp
from gpudec._files.sega.pvr import is_likely_pvr, read_pvr
from gpudec._files.sega.pvz import PVR
from gpudec._files.sega.svp import read_svp
from gpudec._files.sega.svr import SVR, is_likely_svr, read_svr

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


class _Chunk(NamedTuple):
    start: int  # of the index chunk, if a texture has one
    own_start: int
    end: int
    is_palette: bool


class EntryPlace(NamedTuple):
    own_start: int  # of its texture's chunk
    end: int
    formats_field: int | None  # in the table, if that has them
    size_field: int | None


class EntryKind(NamedTuple):
    """How one console's entries are read. The readers give None for another's."""

    container: str
    read_texture: TextureReader
    is_likely_texture: Callable[[Span], bool]
    read_palette: Reader


class TextureArchive:
    def __init__(self, tag_start: bytes, byte_order: Literal["little", "big"], kinds: list[EntryKind]) -> None:
        self._kinds = kinds
        self._table_tag, self._texture_tag, self._palette_tag = (tag_start + end for end in (b"MH", b"RT", b"PL"))
        self.byte_order = byte_order

    def file_type(self, name: str, entries: FileType, writer: str) -> FileType:
        tag, suffix = self._table_tag, f".{name.lower()}"
        signature = Signature(tag, rb"..[\0-\x3f]\0", self.is_likely)
        return FileType(name, suffix, "textures", entries.consoles, self.read, (tag,), (signature,), writer)

    def is_likely(self, span: Span) -> bool:
        """Whether a table that a search met is one: a texture must follow."""
        table = self._read_table(span)
        if is_decoy(span) or not table.entry_count:
            return False
        first = next((chunk for chunk in self._chunks(span, table) if not chunk.is_palette), None)
        for kind in self._kinds:
            with suppress(CorruptError, UnsupportedError):
                if first and kind.is_likely_texture(span.part(first.own_start)):
                    return True
        return False

    def read(self, span: Span, origin: Origin, salvage: bool) -> Parsed | None:
        if is_decoy(span):
            return None
        table = self._read_table(span)
        chunks = list(self._chunks(span, table))
        if table.entry_count and all(chunk.is_palette for chunk in chunks):
            raise CorruptError(f"truncated or damaged: none of its {table.entry_count:,} textures is there")
        end = chunks[-1].end if chunks else table.end
        if chunks and span.read(end - 16, 4) in (self._table_tag, *INDEX_TAGS):  # some last chunks are 16 too long
            end -= 16
        return Parsed(self._items(span, origin, salvage, table, chunks), min(end, span.size))

    def entry_places(self, span: Span) -> dict[int, EntryPlace]:
        """By where each texture starts."""
        table, places = self._read_table(span), {}
        textures = [chunk for chunk in self._chunks(span, table) if not chunk.is_palette]
        for number, chunk in enumerate(textures):
            fields, position = {}, _TABLE_HEADER_SIZE + number * table.entry_size + 2
            for flag, size in _FIELD_SIZES.items():
                if table.flags & flag:
                    fields[flag], position = position, position + size
            places[chunk.start] = EntryPlace(
                chunk.own_start, chunk.end, fields.get(_HAS_FORMATS), fields.get(_HAS_SIZE)
            )
        return places

    def _items(self, span: Span, origin: Origin, salvage: bool, table: _Table, chunks: list[_Chunk]) -> Iterator[Item]:
        inner_palettes = [self._read_palette(span, origin, chunk) for chunk in chunks if chunk.is_palette]
        palettes = [palette for palette in inner_palettes if isinstance(palette, PaletteRecord)]
        yield from inner_palettes

        data = span.read(_TABLE_HEADER_SIZE, table.entry_count * table.entry_size)
        entries = [data[start : start + table.entry_size] for start in range(0, len(data), table.entry_size)]
        names = [stored_name(entry[2:30]) if table.flags & _HAS_NAME else "" for entry in entries]
        textures = [chunk for chunk in chunks if not chunk.is_palette]
        for chunk, entry, name, step in zip(textures, entries, names, member_steps(names), strict=False):
            own = span.part(chunk.start, chunk.end - chunk.start)
            inner = Origin(origin.source, join_member(origin.member, step), name, own.layers, own.start)
            global_index = int.from_bytes(entry[-4:], self.byte_order) if table.flags & _HAS_GLOBAL_INDEX else None
            try:
                yield _with_inner_palette(self._read_texture(own, inner, salvage, global_index), palettes)
            except Error as error:
                yield located_in_item(error, inner)
        if len(textures) < table.entry_count:
            reason = f"truncated or damaged: only {len(textures):,} of its {table.entry_count:,} textures are there"
            yield located(CorruptError(reason), origin)

    def _read_texture(self, span: Span, origin: Origin, salvage: bool, global_index: int | None) -> TextureRecord:
        for kind in self._kinds:
            if texture := kind.read_texture(span, origin, salvage, kind.container, global_index):
                return texture
        raise CorruptError("it is a texture of no console that such an archive is for")

    def _read_palette(self, span: Span, origin: Origin, chunk: _Chunk) -> Item:
        own = span.part(chunk.start, chunk.end - chunk.start)
        inner = Origin(origin.source, join_member(origin.member, f"@{chunk.start:#x}"), "", own.layers, own.start)
        try:
            parsed = next(filter(None, (kind.read_palette(own, inner, False) for kind in self._kinds)))
        except Error as error:
            return located_in_item(error, inner)
        return next(iter(parsed.items))

    def _read_table(self, span: Span) -> _Table:
        tag = self._table_tag.decode()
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

    def _chunks(self, span: Span, table: _Table) -> Iterator[_Chunk]:
        """As many textures as the table lists, and the palettes among them."""
        position, textures_left, palettes_left = table.end, table.entry_count, table.entry_count + _MOST_OTHER_CHUNKS
        while textures_left:
            chunk = self._next_chunk(span, position)
            if chunk is None or not palettes_left:
                return
            yield chunk
            position = chunk.end
            if chunk.is_palette:
                palettes_left -= 1
            else:
                textures_left -= 1

    def _next_chunk(self, span: Span, position: int) -> _Chunk | None:
        """Past padding and chunks of other kinds."""
        index_start = None
        for _ in range(_MOST_OTHER_CHUNKS):
            header = span.read(position, CHUNK_HEADER.size)
            if header[:1] == b"\0":
                position += _padding_size(span, position)
                header = span.read(position, CHUNK_HEADER.size)
            if len(header) < CHUNK_HEADER.size:
                return None
            tag, length = CHUNK_HEADER.unpack(header)
            if not tag.isalnum() or tag == self._table_tag:
                return None
            end = position + CHUNK_HEADER.size + length
            if tag == self._texture_tag:
                return _Chunk(position if index_start is None else index_start, position, true_end(span, end), False)
            if tag == self._palette_tag:
                return _Chunk(position, position, true_end(span, end), True)
            index_start = position if tag in INDEX_TAGS else None
            position = end
        return None


def _with_inner_palette(texture: TextureRecord, palettes: list[PaletteRecord]) -> TextureRecord:
    """It takes the last one in front of it, or else the first."""
    if not texture.needs_palette or not palettes:
        return texture
    before = bisect(palettes, texture.origin.start, key=lambda palette: palette.origin.start)
    palette = palettes[max(before - 1, 0)]
    return texture.with_palette(palette) if texture.can_take(palette) else texture


def _padding_size(span: Span, position: int) -> int:
    step = 256
    for skipped in range(0, _MOST_PADDING, step):
        block = span.read(position + skipped, step)
        if block != bytes(step):
            return skipped + len(block) - len(block.lstrip(b"\0"))
    return _MOST_PADDING


_SVM_ENTRY = EntryKind("svm", read_svr, is_likely_svr, read_svp)
_PVM_ENTRY = EntryKind("pvm", read_pvr, is_likely_pvr, read_pvp)
PVMH = TextureArchive(b"PV", "little", [_PVM_ENTRY, _SVM_ENTRY])  # SVM and PVM differ only in their entries
GVMH = TextureArchive(b"GV", "big", [EntryKind("gvm", read_gvr, is_likely_gvr, read_gvp)])
SVM = PVMH.file_type("SVM", SVR, "ps2:write_svm")
PVM = PVMH.file_type("PVM", PVR, "dreamcast:write_pvm")
GVM = GVMH.file_type("GVM", GVR, "gamecube:write_gvm")
