"""Where PRS streams are: behind a PRSH header, or bare."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gpudec._containers.compressions.prs.compress import compress
from gpudec._containers.compressions.prs.expand import expand
from gpudec._containers.container import SECTOR, Compression, fit_into_slot
from gpudec._containers.streams import MOST_GROWTH, Ending, Expansion, Stream, expansion_problem
from gpudec._core.errors import CorruptError, Error, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.signature import Signature
from gpudec._core.span import Change, Layer, Span, with_changes

_MAGIC = b"PRSH"
_HEADER = struct.Struct("<4xIII")
_STREAM_SIZE_FIELD = 8
_PEEKED = 128  # bytes of a stream
_CHECKED = 32  # other data fails within a few bytes, as a copy reaches before the start


class _Header(NamedTuple):
    stream_start: int
    stream_size: int
    expanded_size: int


def _read_header(span: Span) -> _Header:
    if span.size < _HEADER.size:
        raise truncated("the PRSH header", _HEADER.size - span.size)
    return _parse_header(span.read(0, _HEADER.size))


@lru_cache(maxsize=1)  # each entry's is asked for several times in a row
def _parse_header(data: bytes) -> _Header:
    header = _Header(*_HEADER.unpack(data))
    if header.expanded_size > MAX_EXPANDED:
        raise UnsupportedError(
            f"it expands to {header.expanded_size:,} bytes, past the limit of {MAX_EXPANDED >> 20} MiB"
        )
    if header.stream_start < _HEADER.size or header.expanded_size > header.stream_size * MOST_GROWTH:
        raise CorruptError("impossible offset or sizes in the PRSH header")
    return header


def _is_likely(span: Span) -> bool:
    header = _read_header(span)
    if header.stream_size > _longest_stream(header.expanded_size):
        return False
    return bool(_expand_start(span.read(header.stream_start, min(header.stream_size, _CHECKED))).data)


class _Prs(Compression):
    def expand(self, stream: Stream) -> Expansion:
        return expand(stream)

    def unpack(self, packed: Span, layer: Layer) -> Span:
        stream = self.read_stream(packed)
        return Span.from_bytes(expand(stream).data, (*packed.layers, layer))

    def _expand_sound_stream(self, packed: Span) -> Expansion:
        stream = self.read_stream(packed)
        expansion = expand(stream)
        if problem := expansion_problem(stream, expansion):
            raise CorruptError(f"cannot be patched: {problem}")
        return expansion


class Prsh(_Prs):
    """The magic, then the stream's offset, its size and its expanded size."""

    signature = Signature(_MAGIC, rb"..\0\0", _is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(_MAGIC)

    def stated_size(self, span: Span) -> int:
        header = _read_header(span)
        return header.stream_start + header.stream_size

    def size_in_a_run(self, span: Span) -> int | None:
        try:
            data = span.read(0, _HEADER.size)
            header = _parse_header(data) if data.startswith(_MAGIC) and len(data) == _HEADER.size else None
        except Error:
            return None
        if header is None or header.stream_start > 0xFFFF or header.stream_size > _longest_stream(header.expanded_size):
            return None
        return min(header.stream_start + header.stream_size, span.size)

    def peek(self, span: Span) -> bytes:
        stream_start = int.from_bytes(span.read(4, 4), "little")
        return _expand_start(span.read(stream_start, _PEEKED)).data

    def read_stream(self, span: Span) -> Stream:
        header = _read_header(span)
        size = min(header.stream_size, _longest_stream(header.expanded_size))
        return Stream(span.read(header.stream_start, size), header.expanded_size, sized=True)

    def unused_stretch(self, span: Span, stream: Stream, expansion: Expansion) -> tuple[int, int]:
        header = _read_header(span)
        is_sound = expansion.ending is Ending.COMPLETE or expansion.produced == stream.limit
        used = expansion.consumed if is_sound else 0
        return header.stream_start + used, header.stream_start + header.stream_size

    def put_back(self, packed: Span, layer: Layer, changes: Sequence[Change]) -> list[Change]:
        header = _read_header(packed)
        old = packed.part(header.stream_start)
        old_size = min(header.stream_size, old.size)
        stream = _recompress(self._expand_sound_stream(packed).data, changes, old, old_size)
        outer_changes = [Change(header.stream_start, stream)]
        if len(stream) > header.stream_size:
            outer_changes.append(Change(_STREAM_SIZE_FIELD, len(stream).to_bytes(4, "little")))
        return outer_changes


# A stream's first flags say that four literals follow: a magic. BINPAC's is further in.
_LIKELY_START = rb"[\x0f\x1f\x2f\x3f\x4f\x5f\x6f\x7f\x8f\x9f\xaf\xbf\xcf\xdf\xef\xff](?:MAGIC|AFS)|.{8,16}BIN"


class BarePrs(_Prs):
    """It has no magic. What it starts with tells, or else only whether it expands whole."""

    sector_pattern = _LIKELY_START
    stream_start = 0

    def recognises(self, head: bytes, span: Span) -> bool:
        return False

    def may_be(self, span: Span, file_name: str) -> bool:
        start = _expand_start(span.read(self.stream_start, _PEEKED))
        if _is_named_prs(file_name):
            return bool(start.data)
        return len(start.data) > start.consumed

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        if _is_named_prs(file_name):
            return expansion.ending in (Ending.COMPLETE, Ending.TOO_LONG)
        return expansion.ending is Ending.COMPLETE and span.size - expansion.consumed <= SECTOR

    def peek(self, span: Span) -> bytes:
        return _expand_start(span.read(self.stream_start, _PEEKED)).data

    def read_stream(self, span: Span) -> Stream:
        return Stream(span.read(self.stream_start, _longest_stream(MAX_EXPANDED)), MAX_EXPANDED)

    def unused_stretch(self, span: Span, stream: Stream, expansion: Expansion) -> tuple[int, int]:
        return self.stream_start + expansion.consumed, span.size

    def put_back(self, packed: Span, layer: Layer, changes: Sequence[Change]) -> list[Change]:
        expansion, old = self._expand_sound_stream(packed), packed.part(self.stream_start)
        return [Change(self.stream_start, _recompress(expansion.data, changes, old, expansion.consumed))]


class SizeFirstPrs(BarePrs):
    """Some games put the expanded size in front, in their console's byte order."""

    sector_pattern = rb".{4}(?:%s)" % _LIKELY_START
    stream_start = 4

    def may_be(self, span: Span, file_name: str) -> bool:
        is_plausible = any(span.size // 2 <= size <= span.size * MOST_GROWTH for size in _stated_sizes(span))
        return is_plausible and bool(self.peek(span))

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        return expansion.ending is Ending.COMPLETE and expansion.produced in _stated_sizes(span)


def _stated_sizes(span: Span) -> tuple[int, int]:
    field = span.read(0, 4)
    return int.from_bytes(field, "little"), int.from_bytes(field, "big")


def _is_named_prs(file_name: str) -> bool:
    return file_name.lower().endswith(".prs")


def _longest_stream(expanded_size: int) -> int:
    """All literals, and then padding to a sector."""
    return expanded_size + expanded_size // 8 + 4 + SECTOR


def _expand_start(start: bytes) -> Expansion:
    return expand(Stream(start, len(start) * MOST_GROWTH))


def _recompress(expanded: bytes, changes: Sequence[Change], old: Span, old_size: int) -> bytes:
    data = with_changes(Span.from_bytes(expanded), changes).read(0, len(expanded))
    return fit_into_slot(compress(data), old, old_size)
