"""Follows an origin's layers in again, for those who cannot keep a whole disc's bytes in memory."""

from gpudec._core.disk import Stamp, open_file, stamp_of
from gpudec._core.origin import Origin
from gpudec._core.span import Span


class Rereader:
    """Keeps the layers of the last read open, as the next is likely to share them."""

    def __init__(self, in_memory: Span | None = None) -> None:
        """`in_memory` is the source, where that is no file."""
        self._is_of_files = in_memory is None
        self._file: tuple[str, Stamp] | None = None
        self._spans = [in_memory] if in_memory else []  # the source, and then each layer inside the last

    def read(self, origin: Origin, size: int) -> bytes:
        if self._is_of_files and (file := (origin.source, stamp_of(origin.source))) != self._file:
            self._spans, self._file = [open_file(origin.source)], file
        spans = self._spans
        while spans[-1].layers != origin.layers[: len(spans) - 1]:
            spans.pop()
        for layer in origin.layers[len(spans) - 1 :]:
            spans.append(layer.open(spans[-1]))
        return b"".join(spans[-1].read(start - spans[-1].start, count) for start, count in origin.extents(size))
