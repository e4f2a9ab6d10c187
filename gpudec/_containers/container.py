"""The three kinds of container. A scan, a later read and a patch all go through the same object."""

import os
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gpudec._core.changes import Change, Edited, moved
from gpudec._core.errors import CorruptError, Error, NotReadError, SlotError, UnsupportedError, located
from gpudec._core.format import round_up
from gpudec._core.limits import MAX_MEMBERS
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Layer, Listed, Span
from gpudec._core.text import counted

HEAD = 32  # the first bytes of a span, which tell most formats apart
SECTOR = 2048
CUE_SHEET_SUFFIXES = (".cue", ".gdi")  # of the only files that go by their names
_MOST_PADDING = 1 << 16  # between the members of an archive that the search trusts
_COPIED_AT_ONCE = 4 << 20


class PlainFile(NamedTuple):
    name: str
    chunks: Iterable[bytes]


class PlainCopy(NamedTuple):
    files: list[PlainFile]  # the first is the one to open
    compress_command: str | None = None  # with FILE for that one
    kind: str = "the plain image"  # for someone who has to make the same files


class Container(ABC):
    """Has no state. One that makes a `Layer` overrides `unpack`, and `put_back` if it can be patched."""

    name = ""  # as `gpudec list` shows it
    patch_refusal: str | None = None
    has_plain_copy = False  # as a whole file it is not patched, but written out by `plain_copy`
    has_gaps = False  # in what it unpacks to, which therefore cannot be read whole
    suffix: str | None = None  # that a file gets behind its own, when it is packed so
    states_its_size = False  # so that it can grow where no directory lists it
    signature: Signature | None = None
    # What the search tries at the start of each sector. MAGIC stands for that of any texture or palette.
    sector_pattern: bytes | None = None

    @abstractmethod
    def recognises(self, head: bytes, span: Span) -> bool: ...

    def stated_size(self, span: Span) -> int:
        """Of the whole entry, header included. The search needs it, as it knows only where a match starts."""
        return span.size

    def unpack(self, packed: Span, layer: Layer) -> Span:
        raise NotImplementedError

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        """`patched` is the layer's unpacked bytes, and `name` the one that the user asked for."""
        raise NotImplementedError

    def other_files(self, layer: Layer) -> list[str]:
        return []

    def unpacked_position(self, layer: Layer, packed_position: int) -> int | None:
        return None

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        """Turns an edit of the unpacked bytes into one of `packed`. The layer around it sees to another size."""
        raise UnsupportedError(f"cannot be patched: {self.patch_refusal}")

    def packed_position(self, layer: Layer, position: int) -> int | None:
        return None

    # Layers are compared and used as keys, also after a trip through a pickle.
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.name == self.name

    def __hash__(self) -> int:
        return hash(type(self))


class Member(NamedTuple):
    """As the directory states it: nothing has been checked."""

    name: str
    start: int
    size: int
    layer: Layer | None = None  # where it is not stored plainly
    size_fields: tuple[int, ...] = ()  # where the directory states its size. It cannot grow without one.
    problem: Error | None = None  # for which it cannot be read at all
    is_packed: bool = False  # in some way that its own bytes must tell
    own_number: int | None = None  # that stands for its name, where that is not its place in the directory

    def with_size_fields(self, more: tuple[int, ...]) -> "Member":
        return self._replace(size_fields=self.size_fields + more)


class Listing(NamedTuple):
    members: Sequence[Member]
    directory_end: int = 0  # no member can start before this
    unlisted: Sequence[tuple[int, int]] = ()  # start and end of each stretch to search
    errors: Sequence[Error] = ()
    end: int = 0  # of any table that follows the members
    detail: Hashable = None  # for its members' layers
    dropped_names: Sequence[str] = ()  # which earlier releases went by

    def without_names(self) -> "Listing":
        nameless = [member._replace(name="") for member in self.members]
        return self._replace(members=nameless, dropped_names=[member.name for member in self.members])


class ChangedMember(NamedTuple):
    listed: Listed
    edited: Edited
    origin: Origin  # of one of its edits, to name in an error


class _MemberPlaces:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        # By start and size, as several entries may list the same bytes.
        self.size_fields: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for member in listing.members:
            self.size_fields[member.start, member.size] += member.size_fields
        self._starts = sorted(start for start, size in self.size_fields if size)

    def next_start(self, member: Member, otherwise: int) -> int:
        place = bisect_right(self._starts, member.start)
        return self._starts[place] if place < len(self._starts) else otherwise


class Archive(Container):
    """A directory and its members. Those that are stored plainly are read and patched in place."""

    @abstractmethod
    def read_directory(self, span: Span) -> Listing: ...

    def with_members(self, span: Span, changed: Sequence[ChangedMember], errors: list[Error]) -> Edited:
        """Each stays in its place. One that does not fit there adds to `errors`."""
        changes, places = [], None
        for listed, edited, origin in changed:
            try:
                if edited.size != listed.size:
                    places = places or _MemberPlaces(self.read_directory(span))
                    changes += self._resize(span, places, listed, edited.size)
                changes += moved(edited.changes, listed.start - span.start)
            except SlotError as error:
                errors.append(located(error, origin))
        return Edited(changes, span.size)

    def end_of_slot(self, span: Span, listing: Listing, member: Member) -> int:
        """How far the member may grow, if neither another member nor anything but zeros lies in its way."""
        return span.size

    def _resize(self, span: Span, places: _MemberPlaces, listed: Listed, size: int) -> list[Change]:
        member = places.listing.members[listed.number]
        if not member.size_fields or member.size != listed.size:
            raise slot_error(size, listed.size)
        end = min(self.end_of_slot(span, places.listing, member), places.next_start(member, span.size))
        check_free_space(size, span.part(member.start, end - member.start), member.size)
        fields = [Change(field, self.size_field(size)) for field in places.size_fields[member.start, member.size]]
        return [*fields, Change(member.start + size, bytes(max(member.size - size, 0)))]

    def size_field(self, size: int) -> bytes:
        return size.to_bytes(4, "little")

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


class Opened(NamedTuple):
    span: Span
    problems: Sequence[Error] = ()  # that cost only part of it
    warnings: Sequence[str] = ()
    checked_as: Callable[[str], Span] | None = None  # the same bytes, which warn of damage under the label given
    padding: int = 0  # bytes of it that take no work, as nothing searches them


class Wrapper(Container):
    """Holds one thing, in another form."""

    expands = False  # so that what it holds counts against the source's budget
    is_compression = False  # of one file, as opposed to an image of a disc

    @abstractmethod
    def open(self, span: Span) -> Opened: ...


class Refused(Wrapper):
    """Recognised only to be named, and so that it is never searched as if it were plain."""

    def __init__(self, reason: str, *magics: bytes) -> None:
        self._reason = reason
        self._magics = magics

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(self._magics)

    def open(self, span: Span) -> Opened:
        raise NotReadError(self._reason)


def gaps_between(members: Sequence[Member], stretches: list[tuple[int, int]], alignment: int) -> list[tuple[int, int]]:
    """What no member covers of each stretch. Some games keep data there."""
    gaps = []
    extents = sorted((member.start, member.start + round_up(member.size, alignment)) for member in members)
    for start, end in stretches:
        for member_start, member_end in extents:
            if start < min(member_start, end):
                gaps.append((start, min(member_start, end)))
            start = max(start, member_end)
        if start < end:
            gaps.append((start, end))
    return gaps


def chunks_of(span: Span) -> Iterator[bytes]:
    return (span.read(start, _COPIED_AT_ONCE) for start in range(0, span.size, _COPIED_AT_ONCE))


def plain_image(patched: Span, name: str, compress_command: str) -> PlainCopy:
    """A name that says that it is compressed becomes that of an ISO."""
    stem, suffix = os.path.splitext(name)
    is_misleading = suffix.lower() in (".chd", ".cso", ".ciso", ".zso", ".rvz", ".wia", ".gcz")
    return PlainCopy([PlainFile(f"{stem}.iso" if is_misleading else name, chunks_of(patched))], compress_command)


def replace_stream(packed: Span, start: int, old_size: int, stream: bytes) -> Edited:
    """The new one may use the old one's place and the zeros behind that, and run on if those reach the end."""
    slot = packed.part(start)
    check_free_space(len(stream), slot, old_size, may_run_on=True)
    return Edited([Change(start, stream.ljust(old_size, b"\0"))], max(packed.size, start + len(stream)))


def check_free_space(size: int, slot: Span, old_size: int, *, may_run_on: bool = False) -> None:
    """What took the slot's first `old_size` bytes may grow into zeros."""
    following = slot.read(old_size, size - old_size)
    taken = len(following.lstrip(b"\0"))
    free_space = old_size + len(following) - taken
    if size > free_space and (taken or not may_run_on):
        raise slot_error(size, free_space)


def slot_error(size: int, free_space: int) -> SlotError:
    if size < free_space:
        return SlotError(f"recompressed, it takes {size:,} bytes of {free_space:,}, and its directory cannot say so")
    return SlotError(
        f"recompressed, it does not fit its slot by {counted(size - free_space, 'byte')} "
        f"({size:,} into {free_space:,}); flatter areas or fewer colours compress better"
    )


def check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise UnsupportedError(f"its directory is past the limit of {MAX_MEMBERS:,} entries")
