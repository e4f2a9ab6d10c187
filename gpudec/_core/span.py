"""A window onto bytes that may be far larger than memory, and the layers that were unpacked to reach them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol


class Store(Protocol):
    """Where a span gets the bytes that it does not hold."""

    @property
    def is_on_disk(self) -> bool:
        """Whether another process can read it, given a pickle of it."""

    @property
    def is_costly(self) -> bool:
        """Whether its bytes must be expanded, so that sending them costs less than reading them again."""

    @property
    def path(self) -> str | None:
        """Of the file whose very bytes it holds."""

    def read(self, start: int, count: int) -> bytes: ...


class Span:
    """`start` counts from the start of the innermost layer. `held` is a stretch of that layer that is in memory."""

    __slots__ = ("_held", "_held_start", "_store", "layers", "size", "start")

    def __init__(
        self,
        store: Store | None,
        start: int,
        size: int,
        layers: tuple[Layer, ...] = (),
        held: bytes = b"",
        held_start: int = 0,
    ) -> None:
        self.start = start
        self.size = size
        self.layers = layers
        self._store = store
        self._held = held
        self._held_start = held_start

    @classmethod
    def from_bytes(cls, data: bytes, layers: tuple[Layer, ...] = ()) -> Span:
        return cls(None, 0, len(data), layers, data)

    @property
    def is_on_disk(self) -> bool:
        return self._store is not None and self._store.is_on_disk

    @property
    def is_in_memory(self) -> bool:
        return self._store is None

    @property
    def is_costly(self) -> bool:
        return self._store is not None and self._store.is_costly

    @property
    def path(self) -> str | None:
        """Of the file that it is the start of, where other files may lie beside it."""
        return self._store.path if self._store is not None and self.start == 0 else None

    def read(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes: never any from outside the span."""
        if offset + count > self.size:
            count = self.size - offset
        if count <= 0:
            return b""
        first = self.start + offset - self._held_start
        if self._store is None or 0 <= first <= len(self._held) - count:
            return self._held[first : first + count]
        return self._store.read(self.start + offset, count)

    def part(self, offset: int, size: int | None = None) -> Span:
        """A smaller window, cut short where this one ends."""
        left = self.size - offset if offset < self.size else 0
        if size is None or size > left:
            size = left
        return Span(self._store, self.start + offset, size, self.layers, self._held, self._held_start)

    def holding(self, offset: int, data: bytes) -> Span:
        """The same window, with bytes that were read from `offset` kept for the reads that follow."""
        if self._store is None:
            return self
        return Span(self._store, self.start, self.size, self.layers, data, self.start + offset)

    def holding_first(self, count: int) -> Span:
        """The same window, with its first bytes in memory."""
        first = self.start - self._held_start
        if self._store is None or 0 <= first <= len(self._held) - count:
            return self
        return self.holding(0, self.read(0, count))

    def detached(self, size: int) -> Span:
        """Its first bytes, in memory and with no tie to the store."""
        data = self.read(0, size)
        return Span(None, self.start, len(data), self.layers, data, self.start)

    def __reduce__(self) -> tuple[object, ...]:
        if self.is_on_disk:
            return Span, (self._store, self.start, self.size, self.layers)
        return Span, (None, self.start, self.size, self.layers, self.read(0, self.size), self.start)


class Change(NamedTuple):
    """Bytes to write over those at an offset."""

    offset: int
    data: bytes


class _ChangedStore(NamedTuple):
    original: Span
    changes: Sequence[Change]
    is_on_disk: bool = False
    is_costly: bool = False
    path: None = None

    def read(self, start: int, count: int) -> bytes:
        data = bytearray(self.original.read(start, count))
        for offset, new in self.changes:
            first, end = max(offset, start), min(offset + len(new), start + count)
            if first < end:
                data[first - start : end - start] = new[first - offset : end - offset]
        return bytes(data)


def with_changes(span: Span, changes: Sequence[Change]) -> Span:
    """A change that runs over its end makes it longer."""
    return Span(_ChangedStore(span, changes), 0, max([span.size, *(offset + len(data) for offset, data in changes)]))


class Packing(Protocol):
    """What a container does for a layer that it made. `packed` is the layer's stretch of the one outside it."""

    @property
    def patch_refusal(self) -> str | None:
        """Why nothing can be put back, and what to do instead."""

    def unpack(self, packed: Span, layer: Layer) -> Span: ...

    def other_files(self, layer: Layer) -> list[str]:
        """Those besides the source that its bytes come from."""

    def unpacked_position(self, layer: Layer, packed_position: int) -> int | None:
        """The inverse of `packed_position`."""

    def put_back(self, packed: Span, layer: Layer, changes: Sequence[Change]) -> list[Change]:
        """Turns changes to the unpacked bytes into changes to `packed`."""

    def packed_position(self, layer: Layer, position: int) -> int | None:
        """Where in `packed` a byte is stored, if it is stored as it is."""


class Layer(NamedTuple):
    """Bytes that must be unpacked on the way in. `start` and `size` count in the layer outside."""

    packing: Packing
    start: int
    size: int
    detail: Hashable = None  # whatever else the container needs to unpack them
    unpacked_size: int = 0  # where that is known beforehand

    def open(self, outer: Span) -> Span:
        """`outer` is any span that covers the layer's packed bytes."""
        return self.packing.unpack(outer.part(self.start - outer.start, self.size), self)
