"""Where everything in a file ends up, once some parts of it have another size."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from gpudec._core.changes import Change, Edited, Piece, Stretch
from gpudec._core.errors import SlotError
from gpudec._core.span import Span

_READ_AT_ONCE = 1 << 20


class Splice(NamedTuple):
    """One part of the file, and what becomes of it."""

    start: int
    size: int
    edited: Edited
    room: int  # its size, and that of any padding that it may take or leave
    shift: int  # how far all behind that moves

    @classmethod
    def of_bytes(cls, start: int, size: int, data: bytes) -> "Splice":
        """With nothing to spare."""
        return cls(start, size, Edited([Change(0, data)], len(data)), size, len(data) - size)


class Placing:
    def __init__(self, span: Span, splices: Iterable[Splice], byte_order: Literal["little", "big"] = "little") -> None:
        self.span = span
        self._byte_order = byte_order
        self._splices = sorted(splices, key=lambda splice: splice.start)
        self._by_start = {splice.start: splice for splice in self._splices}
        self._starts = [splice.start for splice in self._splices]
        self._shifts = list(accumulate((splice.shift for splice in self._splices), initial=0))
        self.size = span.size + self._shifts[-1]

    def position(self, old: int) -> int:
        return old + self._shifts[bisect_left(self._starts, old)]

    def length(self, start: int, size: int) -> int:
        """Of a stretch that holds whole parts."""
        return self.position(start + size) - self.position(start)

    def is_replaced(self, position: int) -> bool:
        place = bisect_left(self._starts, position + 1) - 1
        return place >= 0 and position < self._starts[place] + self._splices[place].size

    def contents(self, start: int, size: int) -> Span | None:
        """A part's new bytes, if it has any."""
        splice = self._by_start.get(start)
        return splice.edited.applied_to(self.span.part(start, size)) if splice and splice.size == size else None

    def size_of(self, start: int, size: int) -> int:
        splice = self._by_start.get(start)
        return splice.edited.size if splice and splice.size == size else size

    def field(self, position: int, value: int, width: int = 4) -> list[Change]:
        """The change, if there is any, that gives a field of the old file that value."""
        if not 0 <= value < 1 << 8 * width:
            raise SlotError(
                f"it would be too large for its archive, whose {8 * width}-bit fields cannot state {value:,}"
            )
        data = value.to_bytes(width, self._byte_order)
        return [] if data == self.span.read(position, width) else [Change(position, data)]

    def added_to_field(self, position: int, difference: int) -> list[Change]:
        """For a field of 32 bits, whatever it counts from."""
        if not difference:
            return []
        return self.field(position, int.from_bytes(self.span.read(position, 4), self._byte_order) + difference)

    def edited(self, changes: Iterable[Change] = ()) -> Edited:
        """`changes` are of the old file, and lie outside the parts."""
        pieces: list[Piece] = []
        ends = [*self._starts[1:], self.span.size]
        for splice, end, shift in zip(self._splices, ends, self._shifts[1:], strict=False):
            rest = splice.start + splice.room
            if shift and rest < end:
                pieces.append(Stretch(rest + shift, self.span.part(rest, end - rest), rest))
            start = self.position(splice.start)
            pieces += splice.edited.placed(self.span.part(splice.start, splice.size), splice.start, start)
            if (padding := rest + shift - start - splice.edited.size) > 0:
                pieces.append(Stretch(start + splice.edited.size, zeros(padding)))
        pieces += [Change(self.position(offset), data) for offset, data in changes]
        return Edited(pieces, self.size)


def zeros(size: int) -> Span:
    return Edited([], size).applied_to(Span.from_bytes(b""))


def count_zeros(span: Span) -> int:
    """At its start."""
    for start in range(0, span.size, _READ_AT_ONCE):
        block = span.read(start, _READ_AT_ONCE)
        if block != bytes(len(block)):
            return start + len(block) - len(block.lstrip(b"\0"))
    return span.size
