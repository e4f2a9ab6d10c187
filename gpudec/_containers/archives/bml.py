"""Phantasy Star Online's BML: models, each followed by any archive of its textures. Their sizes give their places."""

import struct
from typing import NamedTuple

from gpudec._containers.compressions.prs import prs_member
from gpudec._containers.container import SECTOR, Archive, Listing, Member, check_count
from gpudec._core.errors import truncated
from gpudec._core.format import round_up
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Span

_HEADER_SIZE = _ENTRY_SIZE = 64
# A name, the model's stored and expanded size, and the same two for its textures.
_ENTRIES = {"<": struct.Struct("<32sI4xIII12s"), ">": struct.Struct(">32sI4xIII12s")}
_TEXTURE_SUFFIXES = {"<": ".pvm", ">": ".gvm"}
_MOST_ENTRIES = 0xFFFF


class _Header(NamedTuple):
    byte_order: str
    entry_count: int
    has_packed_models: bool
    alignment: int


def _parse_header(head: bytes) -> _Header:
    """The GameCube's is big-endian."""
    count, byte_order = min((struct.unpack_from(f"{order}I", head, 4)[0], order) for order in _ENTRIES)
    return _Header(byte_order, count, head[8:9] == b"P", 32 if head[9] else SECTOR)


class Bml(Archive):
    name = "bml"

    def recognises(self, head: bytes, span: Span) -> bool:
        if len(head) < 16 or any(head[:4] + head[10:]) or head[8] not in b"P\0" or head[9] > 1:
            return False
        header = _parse_header(head)
        first = span.read(_HEADER_SIZE, _ENTRY_SIZE)
        if not 0 < header.entry_count <= _MOST_ENTRIES or len(first) < _ENTRY_SIZE:
            return False
        name, size, expanded_size, _, _, zeros = _ENTRIES[header.byte_order].unpack(first)
        has_name = name[0] != 0 and not are_junk([stored_name(name)])
        return has_name and not any(zeros) and 0 < size <= 2 * expanded_size + 4 and size < span.size

    def read_directory(self, span: Span) -> Listing:
        header = _parse_header(span.read(0, 16))
        table_end = _HEADER_SIZE + header.entry_count * _ENTRY_SIZE
        if table_end > span.size:
            raise truncated("the BML's directory", table_end - span.size)
        check_count(header.entry_count)
        members, position = [], round_up(table_end, SECTOR)
        table = span.read(_HEADER_SIZE, table_end - _HEADER_SIZE)
        for field, size, _, textures_size, _, _ in _ENTRIES[header.byte_order].iter_unpack(table):
            model = Member(stored_name(field), position, size)
            members.append(prs_member(span, model) if header.has_packed_models else model)
            position += round_up(size, header.alignment)
            if textures_size:
                name = model.name + _TEXTURE_SUFFIXES[header.byte_order]
                members.append(prs_member(span, Member(name, position, textures_size)))
                position += round_up(textures_size, header.alignment)
        return Listing(members, table_end)
