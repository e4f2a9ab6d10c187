"""CRI's AFS: a count, an offset and size for each entry, and perhaps a table of names."""

import struct

from gpudec._containers.container import Archive, Listing, Member, check_count
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.names import stored_name
from gpudec._core.span import Span

_EXTENT = struct.Struct("<II")
_NAME_RECORD, _NAME = 48, 32


class Afs(Archive):
    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"AFS\0")

    def read_directory(self, span: Span) -> Listing:
        if span.size < 8:
            raise truncated("the AFS header", 8 - span.size)
        count = int.from_bytes(span.read(4, 4), "little")
        end = 8 + count * _EXTENT.size
        if end > span.size:
            raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the AFS")
        check_count(count)
        extents = list(_EXTENT.iter_unpack(span.read(8, end - 8)))
        names = _name_table(span, end, extents)
        members = []
        for number, (start, size) in enumerate(extents):
            record = number * _NAME_RECORD
            members.append(Member(stored_name(names[record : record + _NAME]), start, size))
        return Listing(members, end)


def _name_table(span: Span, end: int, extents: list[tuple[int, int]]) -> bytes:
    """Its extent follows the entries' or, where that is 0, stands just before the first entry's data."""
    first = min((start for start, size in extents if size), default=0)
    for position in (end, first - _EXTENT.size):
        if end <= position <= min(first, span.size) - _EXTENT.size:
            start, size = _EXTENT.unpack(span.read(position, _EXTENT.size))
            if start >= end and size:
                return span.read(start, len(extents) * _NAME_RECORD)
    return b""
