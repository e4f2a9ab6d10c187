"""Edits to bytes that may be far larger than memory."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpudec._core.span import Span


class Change(NamedTuple):
    """Bytes to write over those at an offset."""

    offset: int
    data: bytes

    @property
    def end(self) -> int:
        return self.offset + len(self.data)


class Edited(NamedTuple):
    """What becomes of some bytes. If they grow, the changes cover all that is new. Changes that overlap agree."""

    changes: Sequence[Change]
    size: int

    def applied_to(self, old: Span) -> Span:
        return Span(_ChangedStore(old, self.changes), 0, self.size)


def moved(changes: Iterable[Change], distance: int) -> list[Change]:
    return [Change(offset + distance, data) for offset, data in changes]


class _ChangedStore:
    is_on_disk = is_costly = False
    path = None

    def __init__(self, old: Span, changes: Sequence[Change]) -> None:
        self._old = old
        self._changes = sorted(changes)
        self._longest = max((len(change.data) for change in changes), default=0)

    def read(self, start: int, count: int) -> bytes:
        data = bytearray(self._old.read(start, count).ljust(count, b"\0"))
        first, last = (
            bisect_right(self._changes, position, key=lambda change: change.offset)
            for position in (start - self._longest, start + count)
        )
        for change in self._changes[first:last]:
            begin, end = max(change.offset, start), min(change.end, start + count)
            if begin < end:
                data[begin - start : end - start] = change.data[begin - change.offset : end - change.offset]
        return bytes(data)
