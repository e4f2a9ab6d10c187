"""CRI's AFS: a count, an offset and size for each entry, and perhaps a table of names."""

import struct
from itertools import pairwise
from typing import NamedTuple, cast

from gpudec._containers.archive import Archive
from gpudec._containers.container import Listing, Member, check_count
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.format import round_up
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Span

_EXTENT = struct.Struct("<II")
_NAME_RECORD, _NAME = 48, 32


class _Variant(NamedTuple):
    has_space_in_magic: bool
    has_misplaced_names: bool  # the first pointer to them is junk
    names_start: int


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
        variant = _Variant(span.read(3, 1) == b" ", bool(names) and names_start != pointers[0], names_start or 0)
        members = []
        for number, (start, size) in enumerate(extents):
            name = stored_name(names[number * _NAME_RECORD : number * _NAME_RECORD + _NAME])
            fields: tuple[int, ...] = (12 + number * _EXTENT.size,)
            copy = (number + 1) * _NAME_RECORD - 4  # a name's record ends with the size again, or with junk
            if names_start and names[copy : copy + 4] == size.to_bytes(4, "little"):
                fields += (names_start + copy,)
            members.append(Member(name, start, size, size_fields=fields, start_fields=(8 + number * _EXTENT.size,)))
        listing = Listing(members, end, end=(names_start or 0) + len(names), detail=variant)
        listed_names = [member.name for member in members]
        return listing.without_names() if are_junk(listed_names) else listing

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        """CRI's loader is reported to keep only the first offset, and to add up the sizes in sectors."""
        extents = sorted({(member.start, member.size) for member in listing.members if member.size})
        return all(
            start + round_up(size, alignment) == following for (start, size), (following, _) in pairwise(extents)
        )

    def end_of_slot(self, span: Span, listing: Listing, start: int) -> int:
        names_start = _names_start(listing)
        return names_start if names_start > start else span.size

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        changes, names_start = super().directory_changes(placing, listing, rebuild), _names_start(listing)
        extents = [(member.start, member.size) for member in listing.members]
        for pointer in _pointer_places(placing.span, listing.directory_end, extents):
            if names_start and placing.span.read(pointer, 4) == names_start.to_bytes(4, "little"):
                changes += placing.field(pointer, placing.position(names_start))
        return changes


def _names_start(listing: Listing) -> int:
    return cast(_Variant, listing.detail).names_start


def _pointer_places(span: Span, end: int, extents: list[tuple[int, int]]) -> list[int]:
    """The table's extent follows the entries' or, where that is 0 or junk, stands just before the first entry."""
    first = min((start for start, size in extents if size), default=0)
    return [at for at in (end, first - _EXTENT.size) if end <= at <= min(first, span.size) - _EXTENT.size]


def _name_pointers(span: Span, end: int, extents: list[tuple[int, int]]) -> list[int]:
    pointers = [_EXTENT.unpack(span.read(position, _EXTENT.size)) for position in _pointer_places(span, end, extents)]
    return [start for start, size in pointers if start >= end and size]


def _is_name_table(span: Span, extents: list[tuple[int, int]], start: int) -> bool:
    return start < span.size and not any(offset <= start < offset + length for offset, length in extents)
