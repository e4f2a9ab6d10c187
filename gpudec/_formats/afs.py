"""CRI's AFS: a count, an offset and size for each entry, and perhaps a table of names."""

import struct

from gpudec._formats.listing import Listing, Member, check_count
from gpudec._formats.names import stored_name
from gpudec._formats.parsed import truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError

_EXTENT = struct.Struct("<II")
_NAME_RECORD, _NAME = 48, 32


def recognises(head: bytes, span: Span) -> bool:
    return head.startswith(b"AFS\0")


def read(span: Span) -> Listing:
    if span.size < 8:
        raise truncated("the AFS header", 8 - span.size)
    count = int.from_bytes(span.read(4, 4), "little")
    end = 8 + count * _EXTENT.size
    if end > span.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the AFS")
    check_count(count)
    extents = list(_EXTENT.iter_unpack(span.read(8, end - 8)))
    names = _name_table(span, end, extents)
    members = [
        Member(stored_name(names[number * _NAME_RECORD :][:_NAME].tobytes()), *extent)
        for number, extent in enumerate(extents)
    ]
    return Listing(members, end)


def _name_table(span: Span, end: int, extents: list[tuple[int, int]]) -> memoryview:
    """Its place follows the entries' or, where that is 0, stands just before the first entry's data."""
    first = min((start for start, size in extents if size), default=0)
    for place in (end, first - _EXTENT.size):
        if end <= place <= min(first, span.size) - _EXTENT.size:
            start, size = _EXTENT.unpack(span.read(place, _EXTENT.size))
            if start >= end and size:
                return memoryview(span.read(start, len(extents) * _NAME_RECORD))
    return memoryview(b"")
