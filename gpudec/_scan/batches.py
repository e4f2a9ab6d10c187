"""Gathers a scan's compressed entries into batches, keeping everything in order."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpudec._containers.streams import Expander, Expansion, Stream
from gpudec._core.errors import Error, located
from gpudec._core.texture import Item, TextureRecord
from gpudec._scan.context import BytesRead, Compressed

BATCH_BYTES = 64 << 20
FIRST_BATCH_BYTES = 1 << 16  # batches grow from this, so that the first texture is out at once
_GROWTH = 32  # steep, since a batch takes as long as its longest stream, however few it holds
_LEAST_WEIGHT = 4096
_READ_AT_ONCE = 256 << 10


class Expanded(NamedTuple):
    entry: Compressed
    stream: Stream
    expansion: Expansion


class _Waiting(NamedTuple):
    entry: Compressed
    stream: Stream


def expand_in_batches(
    found: Iterable[Item | Compressed | BytesRead], expand: Expander, first_budget: int
) -> Iterator[Item | Expanded]:
    """A batch starts with a compressed entry. Whatever is found after that waits in it for its turn."""
    batch: list[Item | _Waiting] = []
    budget = first_budget
    weight = bytes_read = 0
    for each in found:
        if isinstance(each, BytesRead):
            bytes_read += each.size if batch else 0
        elif batch or isinstance(each, Compressed):
            batch.append(_read_stream(each) if isinstance(each, Compressed) else each)
            weight += max(_weight(batch[-1]), _LEAST_WEIGHT)
        else:
            yield each
        if weight >= budget or bytes_read >= budget:
            yield from _expand_batch(batch, expand)
            batch, weight, bytes_read = [], 0, 0
            budget = min(budget * _GROWTH, BATCH_BYTES)
    if batch:
        yield from _expand_batch(batch, expand)


def _read_stream(entry: Compressed) -> _Waiting | Error:
    try:
        entry = entry.in_memory() if entry.size <= _READ_AT_ONCE else entry
        return _Waiting(entry, entry.compression.read_stream(entry.span))
    except Error as error:
        return located(error, entry.context.origin(entry.span))


def _weight(waiting: Item | _Waiting) -> int:
    if isinstance(waiting, _Waiting):
        stream = waiting.stream
        return stream.limit if stream.sized else 2 * len(stream.data)
    return len(waiting.data) if isinstance(waiting, TextureRecord) else 0


def _expand_batch(batch: list[Item | _Waiting], expand: Expander) -> Iterator[Item | Expanded]:
    """A source may use up its allowance on the way. Then the expander starts again, without that source's streams."""
    expansions = None
    for place, each in enumerate(batch):
        if not isinstance(each, _Waiting):
            yield each
        elif not _is_allowed(each):
            expansions = None
        else:
            if expansions is None:
                rest = [later for later in batch[place:] if isinstance(later, _Waiting)]
                expansions = expand([later.stream for later in rest if _is_allowed(later)])
            yield Expanded(each.entry, each.stream, next(expansions))


def _is_allowed(waiting: _Waiting) -> bool:
    return waiting.entry.context.allowance.may_expand
