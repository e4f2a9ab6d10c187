"""Sega's PRS, behind a PRSH header or bare. loops/prs_expand.c has the format of a stream."""

import struct
from ctypes import c_char_p, c_size_t, c_void_p
from functools import lru_cache
from typing import NamedTuple

from gpudec._containers.compression import Compression, Expansion, UnmarkedCompression
from gpudec._containers.compressions.lz import Ending, Expander, Output
from gpudec._containers.container import SECTOR, Member
from gpudec._core.errors import CorruptError, Error, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.loops import Loop, writable
from gpudec._core.signature import Signature
from gpudec._core.span import Layer, Span

EXPANDER = Expander("PRS", "prs_expand")
_COMPRESS = Loop("prs_compress", c_size_t, c_char_p, c_size_t, c_void_p, c_void_p)
_WORKSPACE_SIZE = Loop("prs_workspace_size", c_size_t, c_size_t)
_LONGEST_STREAM = Loop("prs_longest_stream", c_size_t, c_size_t)
_SPARE = bytes(8)  # the loop compares eight bytes at a time
_MOST_GROWTH = 80  # a copy of 256 bytes takes 3 bytes and 2 bits

_MAGIC = b"PRSH"
_HEADER = struct.Struct("<4xIII")
_PEEKED = 128  # bytes of a stream
_CHECKED = 32  # other data fails within a few bytes, as a copy reaches before the start


def compress_stream(plain: bytes) -> bytes:
    size = len(plain)
    packed, workspace = bytearray(_LONGEST_STREAM(size)), bytearray(_WORKSPACE_SIZE(size))
    packed_size = _COMPRESS(plain + _SPARE, size, writable(packed), writable(workspace))
    return bytes(memoryview(packed)[:packed_size])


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
    if header.stream_start < _HEADER.size or header.expanded_size > header.stream_size * _MOST_GROWTH:
        raise CorruptError("impossible offset or sizes in the PRSH header")
    return header


def _is_likely(span: Span) -> bool:
    header = _read_header(span)
    if header.stream_size > _longest_stream(header.expanded_size):
        return False
    return bool(_expand_start(span.read(header.stream_start, min(header.stream_size, _CHECKED))).data)


class Prsh(Compression):
    """The magic, then the stream's offset, its size and its expanded size."""

    name = "prsh"
    signature = Signature(_MAGIC, rb"..\0\0", _is_likely)
    states_its_size = True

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

    def peek(self, packed: Span) -> bytes:
        stream_start = int.from_bytes(packed.read(4, 4), "little")
        return _expand_start(packed.read(stream_start, _PEEKED)).data

    def expand(self, packed: Span) -> Expansion:
        start, stream_size, size = _read_header(packed)
        output = EXPANDER.expand(packed.read(start, min(stream_size, _longest_stream(size))), size)
        packed_size = min(start + stream_size, packed.size)
        is_sound = output.ending is Ending.COMPLETE or output.produced == size
        unused = packed_size - start - (output.consumed if is_sound else 0)
        return Expansion(output.data, packed_size, EXPANDER.problem(output, size), unused, _discarded(output, size))

    def compress(self, plain: bytes, original: bytes) -> bytes:
        """A shorter stream keeps the old size, with zeros behind it."""
        start, old_size, _ = _parse_header(original[: _HEADER.size])
        stream = compress_stream(plain)
        fields = struct.pack("<III", start, max(len(stream), old_size), len(plain))
        return _MAGIC + fields + original[_HEADER.size : start] + stream


# A stream's first flags say that four literals follow: a magic. BINPAC's is further in.
_LIKELY_START = rb"[\x0f\x1f\x2f\x3f\x4f\x5f\x6f\x7f\x8f\x9f\xaf\xbf\xcf\xdf\xef\xff](?:MAGIC|AFS)|.{8,16}BIN"


class BarePrs(UnmarkedCompression):
    name = "prs"
    suffix = ".prs"
    sector_pattern = _LIKELY_START
    stream_start = 0

    def may_be(self, span: Span, file_name: str) -> bool:
        start = _expand_start(span.read(self.stream_start, _PEEKED))
        if self.is_named_in(file_name):
            return bool(start.data)
        return len(start.data) > start.consumed

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        if self.is_named_in(file_name):
            return not isinstance(expansion.problem, CorruptError)
        return not expansion.problem and span.size - expansion.packed_size <= SECTOR

    def peek(self, packed: Span) -> bytes:
        return _expand_start(packed.read(self.stream_start, _PEEKED)).data

    def expand(self, packed: Span) -> Expansion:
        output = EXPANDER.expand(packed.read(self.stream_start, _longest_stream(MAX_EXPANDED)), MAX_EXPANDED)
        packed_size, problem = self.stream_start + output.consumed, EXPANDER.problem(output, None)
        return Expansion(output.data, packed_size, problem, discarded=_discarded(output, MAX_EXPANDED))

    def compress(self, plain: bytes, original: bytes) -> bytes:
        return compress_stream(plain)


class SizeFirstPrs(BarePrs):
    """Some games put the expanded size in front, in their console's byte order."""

    sector_pattern = rb".{4}(?:%s)" % _LIKELY_START
    stream_start = 4

    def may_be(self, span: Span, file_name: str) -> bool:
        is_plausible = any(span.size // 2 <= size <= span.size * _MOST_GROWTH for size in _stated_sizes(span))
        return is_plausible and bool(self.peek(span))

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        return not expansion.problem and len(expansion.data) in _stated_sizes(span)

    def compress(self, plain: bytes, original: bytes) -> bytes:
        field, old_size = original[:4], len(self.expand(Span.from_bytes(original)).data)
        if field == old_size.to_bytes(4, "little"):
            field = len(plain).to_bytes(4, "little")
        elif field == old_size.to_bytes(4, "big"):
            field = len(plain).to_bytes(4, "big")
        return field + compress_stream(plain)


class _ListedPrs(BarePrs):
    """Its archive says that it is PRS, so it is an error if it does not expand."""

    def unpack(self, packed: Span, layer: Layer) -> Span:
        expansion = self.expand(packed)
        if expansion.problem:
            raise expansion.problem
        return Span.from_bytes(expansion.data, (*packed.layers, layer))


def prs_member(archive: Span, member: Member) -> Member:
    return member._replace(layer=Layer(_ListedPrs(), archive.start + member.start, member.size))


def expanded_size(stream: Span) -> int:
    return EXPANDER.measure(stream.read(0, stream.size), MAX_EXPANDED).produced


def _stated_sizes(span: Span) -> tuple[int, int]:
    field = span.read(0, 4)
    return int.from_bytes(field, "little"), int.from_bytes(field, "big")


def _longest_stream(size: int) -> int:
    """All literals, and then padding to a sector."""
    return size + size // 8 + 4 + SECTOR


def _expand_start(start: bytes) -> Output:
    return EXPANDER.expand(start, len(start) * _MOST_GROWTH)


def _discarded(output: Output, limit: int) -> int:
    return limit if output.ending is Ending.TOO_LONG else output.produced - len(output.data)
