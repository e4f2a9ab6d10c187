"""Gathers a scan's PRS streams into batches, keeping everything in order."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gpudec._formats.parsed import Item
from gpudec._model.prs import Expander, Expansion, Stream
from gpudec._model.texture import Texture
from gpudec._scan.place import Allowance

BATCH_BYTES = 64 << 20
_FIRST_BATCH = 1 << 16  # batches grow from this, so that the first texture is out at once
_GROWTH = 32  # steep, since a batch takes as long as its longest stream, however few it holds
_LEAST_WEIGHT = 4096


class Packed(NamedTuple):
    """A stream to expand, and how to go on from there."""

    stream: Stream
    allowance: Allowance
    then: Callable[[Expansion], Iterator["Piece"]]


# An int counts bytes that were read into memory, which the streams of an open batch may keep alive.
Piece: TypeAlias = Item | Packed | int


def expanded(pieces: Iterable[Piece], expand: Expander) -> Iterator[Item]:
    batch: list[Item | Packed] = []
    size, passed, budget = 0, 0, _FIRST_BATCH
    for piece in pieces:
        if isinstance(piece, int):
            passed += piece if batch else 0
        elif batch or isinstance(piece, Packed):
            batch.append(piece)
            size += max(_weight(piece), _LEAST_WEIGHT)
        else:
            yield piece
        if size >= budget or passed >= budget:
            yield from _flush(batch, expand)
            batch, size, passed, budget = [], 0, 0, min(budget * _GROWTH, BATCH_BYTES)
    if batch:
        yield from _flush(batch, expand)


def _flush(batch: list[Item | Packed], expand: Expander) -> Iterator[Item]:
    packed = [piece for piece in batch if isinstance(piece, Packed)]
    expansions, done = None, 0
    for piece in batch:
        if not isinstance(piece, Packed):
            yield piece
            continue
        if piece.allowance.expanded < 0:
            expansions = None  # its source has been cut off, with an error: go on without its streams
        else:
            expansions = expansions or expand([each.stream for each in packed[done:] if each.allowance.expanded >= 0])
            yield from expanded(piece.then(next(expansions)), expand)
        done += 1


def _weight(piece: Item | Packed) -> int:
    if isinstance(piece, Packed):
        return piece.stream.limit if piece.stream.sized else 2 * len(piece.stream.data)
    return len(piece._data) if isinstance(piece, Texture) else 0
