"""The PAK1 of the Tales games: a count, then an offset and a size for each member. It has no magic and no names."""

import struct
from itertools import pairwise

from gpudec._containers.archive import Archive
from gpudec._containers.compressions.lzss import Tales
from gpudec._containers.container import SECTOR, Listing, Member
from gpudec._core.span import Span

_ENTRY = struct.Struct("<II")
_MOST_ENTRIES = 4096
_MOST_PADDING = 64


class Pak1(Archive):
    name = "pak1"
    largest_alignment = 16

    def recognises(self, head: bytes, span: Span) -> bool:
        """Many games have such tables. This one's members must fill it, and one of them must be a Tales stream."""
        count, first = int.from_bytes(head[:4], "little"), int.from_bytes(head[4:8], "little")
        table_end = 4 + count * _ENTRY.size
        if not 0 < count <= _MOST_ENTRIES or not table_end <= first < min(table_end + _MOST_PADDING, span.size):
            return False
        members = self.read_directory(span).members
        gaps = [following.start - member.start - member.size for member, following in pairwise(members)]
        rest = span.size - members[-1].start - members[-1].size
        if not all(0 <= gap < _MOST_PADDING for gap in gaps) or not 0 <= rest < SECTOR:
            return False
        return any(Tales().may_be(span.part(member.start, member.size), "") for member in members)

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        return True

    def read_directory(self, span: Span) -> Listing:
        table = span.read(4, int.from_bytes(span.read(0, 4), "little") * _ENTRY.size)
        members = [
            Member("", start, size, size_fields=(8 + number * _ENTRY.size,), start_fields=(4 + number * _ENTRY.size,))
            for number, (start, size) in enumerate(_ENTRY.iter_unpack(table))
        ]
        return Listing(members, 4 + len(table))
