"""A window onto bytes that may be far larger than memory."""

from collections.abc import Callable
from typing import NamedTuple, Self

from gpudec._model.origin import Layer


class Span(NamedTuple):
    fetch: Callable[[int, int], bytes]  # (start, count), in the whole layer
    start: int
    size: int
    layers: tuple[Layer, ...] = ()  # what was unpacked to get here

    @classmethod
    def of(cls, data: bytes | memoryview, layers: tuple[Layer, ...] = ()) -> Self:
        return cls(lambda start, count: bytes(data[start : start + count]), 0, len(data), layers)

    def read(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes: never any from outside the span."""
        if offset + count > self.size:
            count = self.size - offset
        return self.fetch(self.start + offset, count) if count > 0 else b""

    def part(self, offset: int, size: int | None = None) -> "Span":
        """A smaller window, cut short where this one ends."""
        left = max(self.size - offset, 0)
        return Span(self.fetch, self.start + offset, left if size is None else min(size, left), self.layers)
