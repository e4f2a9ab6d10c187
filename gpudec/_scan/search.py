"""Finds textures, palettes and PRSH entries by their signatures, at any alignment."""

import re
from collections.abc import Callable
from contextlib import suppress

from gpudec._formats import glide, prs, svm, svp, svr
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, UnsupportedError

BLOCK = 1 << 20
_LOOK_AHEAD = 16
# Each starts with one literal, which re scans for quickly. What follows a magic turns most false ones away in C.
_SIGNATURES = (
    re.compile(
        rb"""P(?= VRT .... . [\x60-\x6d] .. .[\0-\x20] .[\0-\x20]
                | VMH ..[\0-\x3f]\0
                | VPL ..\0\0 [\x08\x09]\0
                | RSH ..\0\0 )""",
        re.VERBOSE | re.DOTALL,
    ),
    re.compile(rb"3(?=(?:df|DF) [vV]\d)"),
)
_IS_LIKELY: dict[bytes, Callable[[Span], bool]] = {
    b"PVRT": svr.is_likely,
    b"PVMH": svm.is_likely,
    b"PVPL": svp.is_likely,
    prs.MAGIC: prs.is_likely,
    b"3df ": glide.is_likely,
    b"3DF ": glide.is_likely,
}
_INDEX_CHUNKS = [(16, b"\x08\0\0\0"), (12, b"\x04\0\0\0")]  # the whole size, and the length that it states


class _LastBlock:
    """Serves reads from the block being searched, so that a hit seldom touches the file again."""

    def __init__(self, whole: Span) -> None:
        self._whole = whole
        self._data, self._start = b"", 0

    def load(self, offset: int, count: int) -> bytes:
        self._data, self._start = self._whole.read(offset, count), self._whole.start + offset
        return self._data

    def fetch(self, start: int, count: int) -> bytes:
        at = start - self._start
        return self._data[at : at + count] if 0 <= at <= len(self._data) - count else self._whole.fetch(start, count)


class Search:
    """Hits start in `start:stop` of the span, and may run on past `stop`."""

    def __init__(self, span: Span, start: int, stop: int) -> None:
        self._block = _LastBlock(span)
        self.span = span._replace(fetch=self._block.fetch)
        self._floor = self._scanned = start
        self._stop = min(stop, span.size)
        self._candidates: list[int] = []  # the nearest last

    def next_hit(self) -> int | None:
        while self._candidates or self._scan_block():
            position = self._candidates.pop()
            if position >= self._floor and self._is_likely(self.span.part(position)):
                start = self._with_index_chunk(position)
                self._floor = position + 1
                return start
        return None

    def skip_to(self, end: int) -> None:
        """Past a true hit's whole extent, or an SVM's textures would be found twice."""
        self._floor = max(self._floor, end)

    def _scan_block(self) -> bool:
        while not self._candidates and (start := max(self._scanned, self._floor)) < self._stop:
            self._scanned = end = min(start + BLOCK, self._stop)
            block = self._block.load(start, end - start + _LOOK_AHEAD)
            found = (start + match.start() for signature in _SIGNATURES for match in signature.finditer(block))
            self._candidates = sorted((position for position in found if position < end), reverse=True)
        return bool(self._candidates)

    def _is_likely(self, rest: Span) -> bool:
        with suppress(CorruptError, UnsupportedError):
            return _IS_LIKELY[rest.read(0, 4)](rest)
        return False

    def _with_index_chunk(self, position: int) -> int:
        if self.span.read(position, 4) == b"PVRT":
            for size, length in _INDEX_CHUNKS:
                head = self.span.read(position - size, 8) if position - size >= self._floor else b""
                if head[:4] in svr.INDEX_TAGS and head[4:] == length:
                    return position - size
        return position
