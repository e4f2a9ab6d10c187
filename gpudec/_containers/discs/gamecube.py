"""A GameCube disc: a header, and at the place that it gives, the table of its files."""

import struct
from collections.abc import Sequence

from gpudec._containers.archive import Archive, in_place, padded
from gpudec._containers.archives.file_table import read_file_table
from gpudec._containers.container import Listing, Member, gaps_between
from gpudec._containers.placing import zeros
from gpudec._containers.rebuild import NEEDS_MOVING, ChangedMember, Rebuild, slot_error
from gpudec._core.changes import Change, Edited, Stretch
from gpudec._core.errors import truncated
from gpudec._core.format import round_up
from gpudec._core.span import Span

DISC_SIZE = 1_459_978_240
_MAGIC = b"\xc2\x33\x9f\x3d"
_TABLE_PLACE = struct.Struct(">1060xII")
_PROGRAM_PLACE, _LOADER = 0x420, 0x2440
_SECTIONS = struct.Struct(">18I72x18I40x")  # the offsets and sizes of the program's parts


class GamecubeDisc(Archive):
    name = "gcm"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head[0x1C:0x20] == _MAGIC

    def rebuilt(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        """Games open files through the table, so moving one is safe as a rule. Gaps hold noise, not zeros."""
        used = [*listing.members, *(Member("", start, end - start) for start, end in _system_extents(span, listing))]
        gaps = gaps_between(used, [(0, max(span.size, DISC_SIZE))], alignment=1)
        free = dict(gaps)  # each one's end, by its start
        pieces = in_place(span, [member for member in changed if not member.is_resized])
        homeless = []
        starts: dict[tuple[int, int], tuple[int, int]] = {}  # the new start and size, by the old
        for member in filter(lambda member: member.is_resized, changed):
            start, old_size, size = member.listed.start - span.start, member.listed.size, member.edited.size
            end = free.get(start + old_size, start + old_size)
            if start + size > end:
                homeless.append((member, end - start))
                continue
            if size > old_size:
                free[start + size] = free.pop(start + old_size)
            pieces += padded(member.edited, max(size, old_size)).placed(span.part(start, old_size), start, start)
            starts[start, old_size] = start, size
            rebuild.note_size(member, "in its own place")
        for member, room in homeless:
            start, old_size, size = member.listed.start - span.start, member.listed.size, member.edited.size
            if not rebuild.may_move_files:
                rebuild.fail(member, slot_error(size, room, NEEDS_MOVING))
            elif (new_start := _take_room(free, size, _alignment_of(start))) is None:
                rebuild.fail(member, slot_error(size, room, "the disc is full: no free stretch of it is that long"))
            else:
                pieces += member.edited.placed(span.part(start, old_size), start, new_start)
                starts[start, old_size] = new_start, size
                rebuild.note_size(member, f"and moves to offset {new_start:#x} of the disc")
        for listed in listing.members:
            if extent := starts.get((listed.start, listed.size)):
                pieces.append(Change(listed.start_fields[0], struct.pack(">II", *extent)))
        size = max([span.size, *(start + size for start, size in starts.values())])
        return Edited([Stretch(span.size, zeros(size - span.size)), *pieces], size)

    def read_directory(self, span: Span) -> Listing:
        if span.size < _TABLE_PLACE.size:
            raise truncated("the GameCube disc's header", _TABLE_PLACE.size - span.size)
        table_start, table_size = _TABLE_PLACE.unpack(span.read(0, _TABLE_PLACE.size))
        members = read_file_table(span, table_start, table_size)
        return Listing(members, _TABLE_PLACE.size, gaps_between(members, [(0, span.size)], alignment=4))


def _system_extents(span: Span, listing: Listing) -> list[tuple[int, int]]:
    """The header with the loader, the program, and the table."""
    loader_size, trailer_size = struct.unpack(">II", span.read(_LOADER + 0x14, 8).ljust(8, b"\0"))
    program = int.from_bytes(span.read(_PROGRAM_PLACE, 4))
    sections = _SECTIONS.unpack(span.read(program, _SECTIONS.size).ljust(_SECTIONS.size, b"\0"))
    program_size = max(_SECTIONS.size, *map(sum, zip(sections[:18], sections[18:], strict=True))) if program else 0
    table_start, table_size = _TABLE_PLACE.unpack(span.read(0, _TABLE_PLACE.size))
    first_file = min(member.start for member in listing.members if member.size)
    loader_end = min(_LOADER + 32 + loader_size + trailer_size, first_file)
    return [(0, loader_end), (program, program + program_size), (table_start, table_start + table_size)]


def _alignment_of(start: int) -> int:
    """Streamed sound needs the larger."""
    return 32 if start % 0x8000 else 0x8000


def _take_room(free: dict[int, int], size: int, alignment: int) -> int | None:
    for gap_start, end in sorted(free.items()):
        start = round_up(gap_start, alignment)
        if start + size <= end:
            free[start + size] = free.pop(gap_start)
            return start
    return None
