"""The kinds of container. A scan, a later read and a patch all go through the same object."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from gpudec._containers.placing import count_zeros
from gpudec._containers.rebuild import unlisted_slot_error
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import Error, NotReadError, UnsupportedError
from gpudec._core.format import round_up
from gpudec._core.limits import MAX_MEMBERS
from gpudec._core.signature import Signature
from gpudec._core.span import Layer, Span

HEAD = 32  # the first bytes of a span, which tell most formats apart
SECTOR = 2048
CUE_SHEET_SUFFIXES = (".cue", ".gdi")  # of the only files that go by their names
_MOST_STRAY_BYTES = 64  # behind a stream. More may be another entry, whose place something unknown states.
_COPIED_AT_ONCE = 4 << 20


class PlainFile(NamedTuple):
    name: str
    contents: Span
    position_of: Callable[[int], int | None] | None = None  # for a byte of the layer, where it is in this file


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

    def new_file(self, plain: bytes) -> bytes:
        """For one that has a `suffix`."""
        raise NotImplementedError

    def other_files(self, layer: Layer) -> list[str]:
        return []

    def unpacked_position(self, layer: Layer, packed_position: int) -> int | None:
        return None

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        """Turns an edit of the unpacked bytes into one of `packed`. The layer around it sees to another size."""
        raise UnsupportedError(f"cannot be patched: {self.patch_refusal}")

    def layer_after(self, layer: Layer, patched: Span) -> Layer:
        """The layer that leads into what `put_back` made."""
        return layer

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
    start_fields: tuple[int, ...] = ()  # and its start, counted from anywhere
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


def plain_part(name: str, patched: Span, start: int = 0, size: int | None = None) -> PlainFile:
    contents = patched.part(start, size)
    return PlainFile(
        name, contents, lambda position: position - start if 0 <= position - start < contents.size else None
    )


def plain_image(patched: Span, name: str, compress_command: str) -> PlainCopy:
    """A name that says that it is compressed becomes that of an ISO."""
    stem, suffix = os.path.splitext(name)
    is_misleading = suffix.lower() in (".chd", ".cso", ".ciso", ".zso", ".rvz", ".wia", ".gcz")
    return PlainCopy([plain_part(f"{stem}.iso" if is_misleading else name, patched)], compress_command)


def replace_stream(packed: Span, start: int, old_size: int, stream: bytes) -> Edited:
    """The new one may use the old one's place and the zeros behind that, and run on if little else follows."""
    rest = packed.part(start + old_size)
    free = count_zeros(rest.part(0, max(len(stream) - old_size, 0)))
    if len(stream) <= old_size + free:
        return Edited([Change(start, stream.ljust(old_size, b"\0"))], packed.size)
    if rest.size - free > _MOST_STRAY_BYTES:
        raise unlisted_slot_error(len(stream), old_size + free)
    data = stream + rest.read(free, _MOST_STRAY_BYTES)
    return Edited([Change(start, data)], start + len(data))


def check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise UnsupportedError(f"its directory is past the limit of {MAX_MEMBERS:,} entries")
