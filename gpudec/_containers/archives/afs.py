"""CRI's AFS: a count, an offset and size for each entry, and perhaps a table of names."""

import struct
from typing import NamedTuple

from gpudec._containers.container import Archive, Listing, Member, check_count
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Span

_EXTENT = struct.Struct("<II")
_NAME_RECORD, _NAME = 48, 32


class _Variant(NamedTuple):
    has_space_in_magic: bool
    has_misplaced_names: bool  # the first pointer to them is junk


class Afs(Archive):
    name = "afs"
    sector_pattern = rb"AFS[\0 ]"

    def recognises(self, head: bytes, span: Span) -> bool:
        """Some have a space for the zero, as a text may: but that would count millions of entries."""
        return head.startswith(b"AFS\0") or (head.startswith(b"AFS ") and head[7:8] == b"\0")

    def read_directory(self, span: Span) -> Listing:
        if span.size < 8:
            raise truncated("the AFS header", 8 - span.size)
        count = int.from_bytes(span.read(4, 4), "little")
        end = 8 + count * _EXTENT.size
        if end > span.size:
            raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the AFS")
        check_count(count)
        extents = list(_EXTENT.iter_unpack(span.read(8, end - 8)))
        pointers = _name_pointers(span, end, extents)
        names_start = next((start for start in pointers if _is_name_table(span, extents, start)), None)
        names = span.read(names_start, count * _NAME_RECORD) if names_start else b""
        variant = _Variant(span.read(3, 1) == b" ", bool(names) and names_start != pointers[0])
        members = []
        for number, (start, size) in enumerate(extents):
            name = stored_name(names[number * _NAME_RECORD : number * _NAME_RECORD + _NAME])
            fields: tuple[int, ...] = (12 + number * _EXTENT.size,)
            copy = (number + 1) * _NAME_RECORD - 4  # a name's record ends with the size again, or with junk
            if names_start and names[copy : copy + 4] == size.to_bytes(4, "little"):
                fields += (names_start + copy,)
            members.append(Member(name, start, size, size_fields=fields))
        listing = Listing(members, end, end=(names_start or 0) + len(names), detail=variant)
        listed_names = [member.name for member in members]
        return listing.without_names() if are_junk(listed_names) else listing

    def end_of_slot(self, span: Span, listing: Listing, member: Member) -> int:
        return listing.end - len(listing.members) * _NAME_RECORD if listing.end > member.start else span.size


def _name_pointers(span: Span, end: int, extents: list[tuple[int, int]]) -> list[int]:
    """The table's extent follows the entries' or, where that is 0 or junk, stands just before the first entry."""
    first = min((start for start, size in extents if size), default=0)
    positions = [at for at in (end, first - _EXTENT.size) if end <= at <= min(first, span.size) - _EXTENT.size]
    pointers = [_EXTENT.unpack(span.read(position, _EXTENT.size)) for position in positions]
    return [start for start, size in pointers if start >= end and size]


def _is_name_table(span: Span, extents: list[tuple[int, int]], start: int) -> bool:
    return start < span.size and not any(offset <= start < offset + length for offset, length in extents)
