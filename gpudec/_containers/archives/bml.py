"""Phantasy Star Online's BML: models, each followed by any archive of its textures. Their sizes give their places."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from gpudec._containers.archive import Archive
from gpudec._containers.compressions.prs import expanded_size, prs_member
from gpudec._containers.container import SECTOR, Listing, Member, check_count
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import truncated
from gpudec._core.format import round_up
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Span

_HEADER_SIZE = _ENTRY_SIZE = 64
# A name, the model's stored and expanded size, and the same two for its textures.
_ENTRIES = {"<": struct.Struct("<32sI4xIII12s"), ">": struct.Struct(">32sI4xIII12s")}
_MODEL_SIZE, _TEXTURES_SIZE = 32, 44  # where an entry has the stored ones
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
    states_expanded_sizes = True

    def recognises(self, head: bytes, span: Span) -> bool:
        if len(head) < 16 or any(head[:4] + head[10:]) or head[8] not in b"P\0" or head[9] > 1:
            return False
        header = _parse_header(head)
        first = span.read(_HEADER_SIZE, _ENTRY_SIZE)
        if not 0 < header.entry_count <= _MOST_ENTRIES or len(first) < _ENTRY_SIZE:
            return False
        name, size, plain_size, _, _, zeros = _ENTRIES[header.byte_order].unpack(first)
        has_name = name[0] != 0 and not are_junk([stored_name(name)])
        return has_name and not any(zeros) and 0 < size < span.size and 0 < plain_size <= MAX_EXPANDED

    def read_directory(self, span: Span) -> Listing:
        header = _parse_header(span.read(0, 16))
        table_end = _HEADER_SIZE + header.entry_count * _ENTRY_SIZE
        if table_end > span.size:
            raise truncated("the BML's directory", table_end - span.size)
        check_count(header.entry_count)
        members, position = [], round_up(table_end, SECTOR)
        table = span.read(_HEADER_SIZE, table_end - _HEADER_SIZE)
        for number, (name, size, _, textures_size, _, _) in enumerate(_ENTRIES[header.byte_order].iter_unpack(table)):
            entry = _HEADER_SIZE + number * _ENTRY_SIZE
            model = Member(stored_name(name), position, size, size_fields=(entry + _MODEL_SIZE,))
            members.append(prs_member(span, model) if header.has_packed_models else model)
            position += round_up(size, header.alignment)
            if textures_size:
                own_name, fields = model.name + _TEXTURE_SUFFIXES[header.byte_order], (entry + _TEXTURES_SIZE,)
                members.append(prs_member(span, Member(own_name, position, textures_size, size_fields=fields)))
                position += round_up(textures_size, header.alignment)
        return Listing(members, table_end)

    def alignment(self, span: Span, starts: Sequence[int]) -> int:
        return _parse_header(span.read(0, 16)).alignment

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        return True

    def can_shift(self, listing: Listing) -> bool:
        return True

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        size_field = struct.Struct(_parse_header(placing.span.read(0, 16)).byte_order + "I")
        changes = []
        for member in listing.members:
            if contents := placing.contents(member.start, member.size):
                (field,), size = member.size_fields, expanded_size(contents) if member.layer else contents.size
                expanded_field = field + (8 if field % _ENTRY_SIZE == _MODEL_SIZE else 4)
                changes += [
                    Change(field, size_field.pack(contents.size)),
                    Change(expanded_field, size_field.pack(size)),
                ]
        return changes
