"""A window onto bytes that may be far larger than memory, and the layers that lead to them."""

from __future__ import annotations

from collections.abc import Hashable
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
    """`start` counts from the start of what was last unpacked. `held` is a stretch of that which is in memory."""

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

    def end_of_padding(self, offset: int) -> int:
        """Where data may start again. Only some compressed images know their padding."""
        end_in_store = getattr(self._store, "end_of_padding", None)
        return min(end_in_store(self.start + offset) - self.start, self.size) if end_in_store else offset

    def part(self, offset: int, size: int | None = None) -> Span:
        """A smaller window, cut short where this one ends."""
        left = self.size - offset if offset < self.size else 0
        if size is None or size > left:
            size = left
        return Span(self._store, self.start + offset, size, self.layers, self._held, self._held_start)

    def into_member(self, layer: Layer) -> Span:
        assert layer.member is not None
        layers = (*self.layers, layer)
        return Span(self._store, layer.member.start, layer.member.size, layers, self._held, self._held_start)

    def holds(self, offset: int, count: int) -> bool:
        """Whether those bytes are in memory."""
        return self._store is None or 0 <= self.start + offset - self._held_start <= len(self._held) - count

    def holding(self, offset: int, data: bytes) -> Span:
        """The same window, with bytes that were read from `offset` kept for the reads that follow."""
        if self._store is None:
            return self
        return Span(self._store, self.start, self.size, self.layers, data, self.start + offset)

    def holding_first(self, count: int) -> Span:
        """The same window, with its first bytes in memory."""
        return self if self.holds(0, count) else self.holding(0, self.read(0, count))

    def detached(self, size: int) -> Span:
        """Its first bytes, in memory and with no tie to the store."""
        data = self.read(0, size)
        return Span(None, self.start, len(data), self.layers, data, self.start)

    def __reduce__(self) -> tuple[object, ...]:
        if self.is_on_disk:
            return Span, (self._store, self.start, self.size, self.layers)
        return Span, (None, self.start, self.size, self.layers, self.read(0, self.size), self.start)


class Packing(Protocol):
    """What a container does for a layer that it made. `packed` is the layer's stretch of the one outside it."""

    def unpack(self, packed: Span, layer: Layer) -> Span: ...

    def other_files(self, layer: Layer) -> list[str]:
        """Those besides the source that its bytes come from."""

    def unpacked_position(self, layer: Layer, packed_position: int) -> int | None:
        """The inverse of `packed_position`."""

    def packed_position(self, layer: Layer, position: int) -> int | None:
        """Where in `packed` a byte is stored, if it is stored as it is."""


class Listed(NamedTuple):
    """A member of an archive."""

    number: int
    start: int
    size: int
    path: str
    former_step: str = ""  # of its path, where an earlier release had another


class Layer(NamedTuple):
    """One step on the way in: into a member of an archive, or into bytes that must be unpacked.

    `start` and `size` are the container's. Positions count from the start of the last layer that was unpacked.
    """

    packing: Packing
    start: int
    size: int
    detail: Hashable = None  # whatever else the container knows of it
    unpacked_size: int = 0  # where that is known beforehand
    member: Listed | None = None
    path: str = ""  # the member path of an archive or a compressed entry

    def container_in(self, outer: Span) -> Span:
        """`outer` is any span that covers it."""
        return outer.part(self.start - outer.start, self.size)

    def open(self, outer: Span) -> Span:
        return outer.into_member(self) if self.member else self.packing.unpack(self.container_in(outer), self)
