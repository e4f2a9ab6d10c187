"""The two ONE formats of Sonic Heroes and Shadow the Hedgehog. Both start as a RenderWare chunk, and hold bare PRS."""

import struct
from bisect import bisect_right
from collections.abc import Sequence

from gpudec._containers.archive import Archive
from gpudec._containers.compressions.prs import expanded_size, prs_member
from gpudec._containers.container import Listing, Member, check_count
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.format import round_up
from gpudec._core.names import stored_name
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_CHUNK = struct.Struct("<III")  # a type, the length of what follows, and a stamp
_HEROES_NAME = 64
_SHADOW_ENTRIES = {b"One Ver 0.60": struct.Struct("<44sIII"), b"One Ver 0.50": struct.Struct("<32sIII12x")}
_SHADOW_TABLE = 64 + 2 * 56  # behind two empty entries


def _stated_end(span: Span) -> int:
    return _CHUNK.size + int.from_bytes(span.read(4, 4), "little")


def _new_length(placing: Placing) -> list[Change]:
    return placing.added_to_field(4, placing.size - placing.span.size)


class HeroesOne(Archive):
    """A chunk of names, and then one for each member, whose type is the number of its name."""

    name = "one"
    sector_pattern = rb"\0{4}.{8}\x01\0\0\0\0\x40\0\0"

    def recognises(self, head: bytes, span: Span) -> bool:
        if len(head) < 2 * _CHUNK.size or not head.startswith(bytes(4)):
            return False
        _, length, stamp, type, names_size, own_stamp = struct.unpack_from("<6I", head)
        return (type, own_stamp, names_size % _HEROES_NAME) == (1, stamp, 0) and stamp != 0 and 0 < names_size < length

    def read_directory(self, span: Span) -> Listing:
        names_size = int.from_bytes(span.read(16, 4), "little")
        check_count(names_size // _HEROES_NAME)
        names, first = span.read(2 * _CHUNK.size, names_size), 2 * _CHUNK.size + names_size
        members: list[Member] = []
        position, end = first, _stated_end(span)
        while position + _CHUNK.size <= min(end, span.size):
            number, size, _ = _CHUNK.unpack(span.read(position, _CHUNK.size))
            name = stored_name(names[number * _HEROES_NAME : (number + 1) * _HEROES_NAME])
            members.append(prs_member(span, Member(name, position + _CHUNK.size, size, size_fields=(position + 4,))))
            check_count(len(members))
            position += _CHUNK.size + size
        is_cut_in_a_member = bool(members) and position > span.size  # which reports it
        errors = [truncated("the ONE archive", end - span.size)] if end > span.size and not is_cut_in_a_member else []
        return Listing(members, first, errors=errors)

    def alignment(self, span: Span, starts: Sequence[int]) -> int:
        return 1

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        return True

    def can_shift(self, listing: Listing) -> bool:
        return True

    def stored_size(self, old_size: int, size: int) -> int:
        return round_up(size, 4)

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        return super().directory_changes(placing, listing, rebuild) + _new_length(placing)


class ShadowOne(Archive):
    """Each entry has a name, the expanded size, an offset from byte 12, and 1 if it is compressed."""

    name = "one"
    largest_alignment = 32
    states_expanded_sizes = True

    def __init__(self) -> None:
        self.signature = Signature(b"One ", rb"Ver[ ]0\.[56]0", self.is_likely, tag_offset=12)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head[12:24] in _SHADOW_ENTRIES

    def read_directory(self, span: Span) -> Listing:
        entry, count = _SHADOW_ENTRIES[span.read(12, 12)], int.from_bytes(span.read(28, 4), "little")
        table_end = _SHADOW_TABLE + count * entry.size
        if table_end > span.size:
            raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the ONE archive")
        check_count(count)
        entries = list(entry.iter_unpack(span.read(_SHADOW_TABLE, count * entry.size)))
        starts = sorted({_CHUNK.size + offset for _, _, offset, _ in entries})
        last_start = max(starts, default=0)
        ends = [*starts, _stated_end(span) if _stated_end(span) > last_start else max(span.size, last_start)]
        members = []
        for number, (name, plain_size, offset, is_compressed) in enumerate(entries):
            start, field = _CHUNK.size + offset, _SHADOW_TABLE + number * entry.size + len(name) + 4
            member = Member(stored_name(name), start, ends[bisect_right(starts, start)] - start, start_fields=(field,))
            is_plain = not is_compressed and plain_size <= member.size
            members.append(member._replace(size=plain_size) if is_plain else prs_member(span, member))
        return Listing(members, table_end)

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        changes = super().directory_changes(placing, listing, rebuild) + _new_length(placing)
        for member in listing.members:
            if contents := placing.contents(member.start, member.size):
                size = expanded_size(contents) if member.layer else contents.size
                changes += placing.field(member.start_fields[0] - 4, size)
        return changes
