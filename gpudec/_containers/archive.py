"""A directory and its members. One of another size takes its own slot if it can, and else shifts the rest."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Literal

from gpudec._containers.container import HEAD, SECTOR, Container, Listing
from gpudec._containers.placing import Placing, Splice, count_zeros
from gpudec._containers.rebuild import ChangedMember, Rebuild, slot_error
from gpudec._core.changes import Change, Edited, Piece
from gpudec._core.errors import CorruptError, Error, UnsupportedError
from gpudec._core.format import round_up
from gpudec._core.span import Span
from gpudec._core.text import counted

_MOST_PADDING = 1 << 16  # between the members of an archive that the search trusts


class Archive(Container):
    """To be rebuilt, it gives each member's `size_fields` and `start_fields`, or else overrides `directory_changes`."""

    byte_order: Literal["little", "big"] = "little"
    largest_alignment = SECTOR
    states_expanded_sizes = False  # which may change though the stored ones do not

    @abstractmethod
    def read_directory(self, span: Span) -> Listing: ...

    def with_members(self, span: Span, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        if not (self.states_expanded_sizes or any(member.is_resized for member in changed)):
            return Edited(in_place(span, changed), span.size)
        listing = self.read_directory(span)
        check_is_sound(span, listing, changed)
        return self.rebuilt(span, listing, changed, rebuild)

    def rebuilt(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        placing = Placing(span, self.splices(span, listing, changed, rebuild), self.byte_order)
        edited = placing.edited(self.directory_changes(placing, listing, rebuild))
        self.check_rebuilt(edited.applied_to(span), placing, listing)
        return edited

    def splices(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> list[Splice]:
        starts = sorted({member.start for member in listing.members if member.size})
        alignment = self.alignment(span, starts)
        is_dense, can_shift = self.is_dense(span, listing, alignment), self.can_shift(listing)
        splices = []
        for member in changed:
            start, old_size = member.listed.start - span.start, member.listed.size
            if not member.is_resized:
                splices.append(Splice(start, old_size, member.edited, old_size, 0))
                continue
            edited = padded(member.edited, self.stored_size(old_size, member.edited.size))
            place = bisect_right(starts, start)
            following = starts[place : place + 1]
            slot = span.part(start, min([self.end_of_slot(span, listing, start), *following]) - start)
            room, shift = (_dense_room if is_dense else _free_room)(slot, old_size, edited.size, alignment)
            if not (can_shift or listing.members[member.listed.number].size_fields):
                raise UnsupportedError(f"it gets another size, which a {self.name} archive cannot state")
            if shift and not can_shift:
                raise slot_error(edited.size, room, f"a {self.name} archive cannot move its members")
            behind = len(starts) - place
            shifted = f"and shifts {counted(behind, 'member')} behind it" if behind else "at the end of its archive"
            rebuild.note_size(member, shifted if shift else "in its own slot")
            splices.append(Splice(start, old_size, edited, room, shift))
        return splices

    def alignment(self, span: Span, starts: Sequence[int]) -> int:
        """The largest step in which members can move and all stay as aligned as they are."""
        steps = [start - starts[0] for start in starts] if len(starts) > 1 else starts
        bits = reduce(or_, steps, self.largest_alignment)
        return bits & -bits

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        """Whether places are sums of sizes, so that a member may not leave a gap."""
        return False

    def can_shift(self, listing: Listing) -> bool:
        return all(member.start_fields for member in listing.members)

    def stored_size(self, old_size: int, size: int) -> int:
        """Where a member includes its padding."""
        return size

    def end_of_slot(self, span: Span, listing: Listing, start: int) -> int:
        """How far the member there may grow, if neither another member nor anything but zeros lies in its way."""
        return span.size

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        """At their places in the old file."""
        changes = []
        for member in listing.members:
            start, size = member.start, member.size
            for field in member.size_fields:
                changes += placing.added_to_field(field, placing.size_of(start, size) - size)
            for field in member.start_fields:
                changes += placing.added_to_field(field, placing.position(start) - start)
        return changes

    def check_rebuilt(self, rebuilt: Span, placing: Placing, listing: Listing) -> None:
        """Each member must be where it was put, and be at least as long."""
        found = self.read_directory(rebuilt).members
        is_right = len(found) == len(listing.members) and all(
            (new.name, new.start) == (old.name, placing.position(old.start))
            and new.size >= placing.size_of(old.start, old.size)
            for old, new in zip(listing.members, found, strict=True)
            if placing.size_of(old.start, old.size)
        )
        if not is_right:
            raise Error(f"rebuilt, its {self.name} archive does not list its members as it should")

    def is_likely(self, span: Span) -> bool:
        """For a `Signature`."""
        return self.recognises(span.read(0, HEAD), span) and self.stated_size(span) > 0

    def stated_size(self, span: Span) -> int:
        """The search skips all of it, so its members must follow each other and leave nothing between them unread."""
        listing = self.read_directory(span)
        end = listing.directory_end
        extents = sorted({(member.start, member.size) for member in listing.members if member.size})
        for place, (start, size) in enumerate(extents):
            most_padding = _MOST_PADDING if place else 1 << 20  # some leave space for a longer directory
            if not end <= start <= end + most_padding or start + size > span.size:
                raise CorruptError("its members do not follow each other")
            end = start + size
        if not extents:
            raise CorruptError("it has no members")
        return listing.end if end < listing.end <= end + _MOST_PADDING + 48 * len(listing.members) else end


def in_place(span: Span, changed: Sequence[ChangedMember]) -> list[Piece]:
    pieces = []
    for listed, edited, _ in changed:
        start = listed.start - span.start
        pieces += edited.placed(span.part(start, listed.size), start, start)
    return pieces


def padded(edited: Edited, size: int) -> Edited:
    return Edited([*edited.changes, Change(edited.size, bytes(size - edited.size))], size)


def check_is_sound(span: Span, listing: Listing, changed: Sequence[ChangedMember]) -> None:
    """Nothing else may reach into a member that gets another size."""
    extents = sorted({(member.start, member.start + member.size) for member in listing.members if member.size})
    for member in filter(lambda member: member.is_resized, changed):
        start = member.listed.start - span.start
        place = bisect_right(extents, (start, start + member.listed.size))
        is_whole = extents[place - 1 : place] == [(start, start + member.listed.size)]
        is_overlapped = (place > 1 and extents[place - 2][1] > start) or (
            place < len(extents) and extents[place][0] < start + member.listed.size
        )
        if not is_whole or is_overlapped:
            raise CorruptError(f"{member.listed.path} cannot get another size: it is truncated, or overlaps another")


def _dense_room(slot: Span, old_size: int, size: int, alignment: int) -> tuple[int, int]:
    """The room that it had, and how far what follows moves. The last member may lack its padding."""
    room = round_up(old_size, alignment)
    return (room, round_up(size, alignment) - room) if room <= slot.size else (old_size, size - old_size)


def _free_room(slot: Span, old_size: int, size: int, alignment: int) -> tuple[int, int]:
    room = old_size + count_zeros(slot.part(old_size, max(size - old_size, 0)))
    return room, round_up(max(size - room, 0), alignment)
