"""Edits to bytes that may be far larger than memory."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from gpudec._core.span import Span


class Change(NamedTuple):
    """Bytes to write over those at an offset."""

    offset: int
    data: bytes

    @property
    def end(self) -> int:
        return self.offset + len(self.data)

    def read(self, start: int, end: int) -> bytes:
        return self.data[start - self.offset : end - self.offset]

    def cut(self, start: int, end: int) -> Change:
        return Change(start, self.read(start, end))

    def moved(self, distance: int, old_distance: int) -> Change:
        return Change(self.offset + distance, self.data)


class Stretch(NamedTuple):
    """The same, for bytes that are read only when they are needed."""

    offset: int
    source: Span
    old_offset: int | None = None  # where they were, or most of them: a patch copies from there

    @property
    def end(self) -> int:
        return self.offset + self.source.size

    def read(self, start: int, end: int) -> bytes:
        return self.source.read(start - self.offset, end - start)

    def cut(self, start: int, end: int) -> Stretch:
        old_offset = None if self.old_offset is None else self.old_offset + start - self.offset
        return Stretch(start, self.source.part(start - self.offset, end - start), old_offset)

    def moved(self, distance: int, old_distance: int) -> Stretch:
        old_offset = None if self.old_offset is None else self.old_offset + old_distance
        return Stretch(self.offset + distance, self.source, old_offset)


Piece: TypeAlias = Change | Stretch


class Edited(NamedTuple):
    """What becomes of some bytes. Later pieces lie over earlier ones, and together they cover all that is new."""

    changes: Sequence[Piece]
    size: int

    @property
    def moves(self) -> list[Stretch]:
        return [piece for piece in self.changes if isinstance(piece, Stretch) and piece.old_offset is not None]

    def applied_to(self, old: Span) -> Span:
        return Span(_ChangedStore(old, self.visible()), 0, self.size)

    def visible(self) -> list[Piece]:
        """In order, and without what lies under another piece or past the end."""
        return list(visible(self.changes, self.size))

    def placed(self, old: Span, old_start: int, new_start: int) -> list[Piece]:
        """As pieces of what lies around it. `old` is the bytes that it is an edit of."""
        pieces = self.changes
        if new_start != old_start:
            pieces = [Stretch(0, self.applied_to(old), 0), *_moves_with_their_bytes(self, old)]
        inside = [piece for piece in pieces if piece.offset < self.size]
        return [_ending_by(piece, self.size).moved(new_start, old_start) for piece in inside]


def _moves_with_their_bytes(edited: Edited, old: Span) -> list[Stretch]:
    new = edited.applied_to(old)
    return [Stretch(move.offset, new.part(move.offset, move.source.size), move.old_offset) for move in edited.moves]


def moved(pieces: Iterable[Piece], distance: int) -> list[Piece]:
    return [piece.moved(distance, distance) for piece in pieces]


def visible(pieces: Sequence[Piece], size: int) -> Iterator[Piece]:
    waiting = sorted(range(len(pieces)), key=lambda number: pieces[number].offset, reverse=True)
    edges = sorted({min(edge, size) for piece in pieces for edge in (piece.offset, piece.end)})
    begun: list[int] = []  # a heap of negated numbers, so that the latest is on top
    runs: list[list[int]] = []  # a piece's number, a start and an end
    for start, end in pairwise(edges):
        while waiting and pieces[waiting[-1]].offset <= start:
            heappush(begun, -waiting.pop())
        while begun and pieces[-begun[0]].end <= start:
            heappop(begun)
        if begun and runs and runs[-1][0] == -begun[0]:
            runs[-1][2] = end
        elif begun:
            runs.append([-begun[0], start, end])
    return (pieces[number].cut(start, end) for number, start, end in runs)


def pieces_in(pieces: Sequence[Piece], start: int, end: int) -> Iterator[Piece]:
    """Of pieces that are in order and apart, the parts that lie there."""
    for number in range(bisect_right(pieces, start, key=lambda piece: piece.end), len(pieces)):
        piece = pieces[number]
        if piece.offset >= end:
            return
        yield piece.cut(max(piece.offset, start), min(piece.end, end))


def _ending_by(piece: Piece, end: int) -> Piece:
    return piece if piece.end <= end else piece.cut(piece.offset, end)


class _ChangedStore:
    is_on_disk = is_costly = False
    path = None

    def __init__(self, old: Span, pieces: Sequence[Piece]) -> None:
        self._old = old
        self._pieces = pieces

    def read(self, start: int, count: int) -> bytes:
        parts, position = [], start
        for piece in [*pieces_in(self._pieces, start, start + count), Change(start + count, b"")]:
            if gap := piece.offset - position:
                parts.append(self._old.read(position, gap).ljust(gap, b"\0"))
            parts.append(piece.read(piece.offset, piece.end))
            position = piece.end
        return b"".join(filter(None, parts))  # which does not copy a single part
