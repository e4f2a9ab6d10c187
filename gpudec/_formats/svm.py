"""Sega's SVM: a PVMH chunk that lists names, then one PVRT chunk for each."""

import struct
from collections.abc import Iterator

from gpudec._formats import svr
from gpudec._formats.names import member_steps, stored_name
from gpudec._formats.parsed import Item, Parsed, truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, UnsupportedError
from gpudec._model.origin import Origin, inside

_PVMH = struct.Struct("<4xIHH")  # length, flags, entry count
_HAS_NAME, _HAS_FORMATS, _HAS_SIZE, _HAS_GLOBAL_INDEX = 8, 4, 2, 1
_FIELD_SIZES = {_HAS_NAME: 28, _HAS_FORMATS: 2, _HAS_SIZE: 2, _HAS_GLOBAL_INDEX: 4}
# Bounds on what may lie between two textures, so that a false PVMH costs little.
_MOST_PADDING = 1 << 16
_MOST_OTHER_CHUNKS = 64


def _header(span: Span) -> tuple[int, int, int, int]:
    """The flags, the count, an entry's size, and where the chunk ends."""
    if span.size < _PVMH.size:
        raise truncated("the PVMH header", _PVMH.size - span.size)
    length, flags, count = _PVMH.unpack(span.read(0, _PVMH.size))
    entry_size = 2 + sum(size for flag, size in _FIELD_SIZES.items() if flags & flag)
    position = svr.CHUNK_HEADER.size + length
    if _PVMH.size + count * entry_size > position:
        raise CorruptError(f"impossible count: {count:,} entries do not fit the PVMH chunk")
    if position > span.size:
        raise truncated("the PVMH chunk", position - span.size)
    return flags, count, entry_size, position


def is_likely(span: Span) -> bool:
    """Whether a PVMH that a search met is one: a texture must follow."""
    _, count, _, position = _header(span)
    if not count or not (extent := _next_texture(span, position)):
        return False
    first = span.part(extent[0])
    tag, length = svr.CHUNK_HEADER.unpack(first.read(0, svr.CHUNK_HEADER.size))
    return svr.is_likely(first if tag == b"PVRT" else first.part(svr.CHUNK_HEADER.size + length))


def read(span: Span, origin: Origin, salvage: bool) -> Parsed:
    flags, count, entry_size, position = _header(span)
    extents: list[tuple[int, int]] = []
    while len(extents) < count and (extent := _next_texture(span, position)):
        extents.append(extent)
        position = extent[1]
    if count and not extents:
        raise CorruptError(f"truncated or damaged: none of its {count:,} textures is there")

    def items() -> Iterator[Item]:
        table = span.read(_PVMH.size, count * entry_size)
        entries = [table[start : start + entry_size] for start in range(0, len(table), entry_size)]
        names = [stored_name(entry[2:30]) if flags & _HAS_NAME else "" for entry in entries]
        for (start, end), entry, name, step in zip(extents, entries, names, member_steps(names), strict=False):
            place = Origin(origin.source, inside(origin.member, step), name, span.layers, span.start + start)
            index = int.from_bytes(entry[-4:], "little") if flags & _HAS_GLOBAL_INDEX else None
            try:
                yield svr.read_texture(span.part(start, end - start), place, salvage, "svm", index)[0]
            except Error as error:
                yield error._of_item(place)
        if len(extents) < count:
            reason = f"truncated or damaged: only {len(extents):,} of its {count:,} textures are there"
            yield CorruptError(reason)._at(origin)

    return Parsed(items(), min(position, span.size))


def refuse_gamecube(span: Span, origin: Origin, salvage: bool) -> Parsed:
    raise UnsupportedError("a GameCube GVM archive; only the PS2's SVM is supported")


def _next_texture(span: Span, position: int) -> tuple[int, int] | None:
    """The next PVRT chunk's start and end, with its GBIX chunk, past padding and other chunks."""
    index_start = None
    for _ in range(_MOST_OTHER_CHUNKS):
        header = span.read(position, svr.CHUNK_HEADER.size)
        if header[:1] == b"\0":
            position += _padding(span, position)
            header = span.read(position, svr.CHUNK_HEADER.size)
        if len(header) < svr.CHUNK_HEADER.size or not header[:4].isalnum() or header[:4] == b"PVMH":
            return None
        tag, length = svr.CHUNK_HEADER.unpack(header)
        end = position + svr.CHUNK_HEADER.size + length
        if tag == b"PVRT":
            return position if index_start is None else index_start, end
        index_start = position if tag in svr.INDEX_TAGS else None
        position = end
    return None


def _padding(span: Span, position: int) -> int:
    step = 256
    for skipped in range(0, _MOST_PADDING, step):
        if (block := span.read(position + skipped, step)) != bytes(step):
            return skipped + len(block) - len(block.lstrip(b"\0"))
    return _MOST_PADDING
