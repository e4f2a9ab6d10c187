"""The LZ kinds that have no end mark: a header states the expanded size, and the stream stops there."""

from abc import abstractmethod
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import NamedTuple

from gpudec._containers.compression import Compression, Expansion
from gpudec._containers.compressions.lz import Ending, Expander
from gpudec._core.errors import CorruptError, Error, UnreadableError, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.loops import Loop, writable
from gpudec._core.span import Span

_COMPRESS = Loop("lz_compress", c_size_t, c_int, c_char_p, c_size_t, c_size_t, c_void_p, c_void_p)
_WORKSPACE_SIZE = Loop("lz_workspace_size", c_size_t, c_size_t)
_ROOM_FOR_STREAM = Loop("lz_room_for_stream", c_size_t, c_size_t)
_SPARE = bytes(8)  # the loop compares eight bytes at a time
_PEEKED = 256  # expanded bytes. Other data fails sooner, as a copy reaches before the start.
_FIRST_READ = 1 << 20


class StreamKind:
    def __init__(self, title: str, loop_name: str, number: int, most_growth: int) -> None:
        """`number` is its `Kind` in loops/lz_compress.c, and `most_growth` the most bytes that one of it can make."""
        self.title = title
        self.expander = Expander(title, loop_name)
        self.number = number
        self.most_growth = most_growth

    def compress(self, plain: bytes, history: bytes = b"") -> bytes:
        """Copies may reach back into `history`."""
        end = len(history) + len(plain)
        packed, workspace = bytearray(_ROOM_FOR_STREAM(len(plain))), bytearray(_WORKSPACE_SIZE(end))
        data = b"".join([history, plain, _SPARE])
        packed_size = _COMPRESS(self.number, data, len(history), end, writable(packed), writable(workspace))
        return bytes(memoryview(packed)[:packed_size])


class Header(NamedTuple):
    kind: StreamKind
    stream_start: int
    expanded_size: int
    stream_size: int | None = None  # where it is stated

    @property
    def longest_stream(self) -> int:
        """All literals, and any padding between a Yay0's parts."""
        return self.expanded_size + self.expanded_size // 8 + 256


class SizedCompression(Compression):
    is_measured = True
    header_size = 16

    @abstractmethod
    def parse_header(self, head: bytes) -> Header:
        """`head` has `header_size` bytes. Raises CorruptError if they are no header."""

    def read_header(self, span: Span) -> Header:
        head = span.read(0, self.header_size)
        if len(head) < self.header_size:
            raise truncated(f"the {self.name.upper()} header", self.header_size - len(head))
        header = self.parse_header(head)
        size = header.expanded_size
        stream_size = span.size - header.stream_start if header.stream_size is None else header.stream_size
        if size > stream_size * header.kind.most_growth:
            reason = f"{stream_size:,} bytes of {header.kind.title} cannot expand to {size:,}"
            raise CorruptError(f"truncated, or an impossible size: {reason}")
        if size > MAX_EXPANDED:
            raise UnsupportedError(f"it expands to {size:,} bytes, past the limit of {MAX_EXPANDED >> 20} MiB")
        return header

    def is_likely(self, span: Span) -> bool:
        return bool(self.peek(span))

    def peek(self, packed: Span) -> bytes:
        try:
            header = self.read_header(packed)
            return header.kind.expander.expand(self.first_of(packed, header), min(header.expanded_size, _PEEKED)).data
        except Error:  # whatever expands it in earnest reports that
            return b""

    def first_of(self, packed: Span, header: Header) -> bytes:
        """As much of the stream as its first few hundred bytes need."""
        return packed.read(header.stream_start, 2 * _PEEKED)

    def stated_size(self, span: Span) -> int:
        """Of a damaged entry, all that may be its own: magics stay legible in there, with wrong bytes behind them."""
        try:
            header = self.read_header(span)
        except UnreadableError:
            raise
        except Error:  # `expand` reports it
            return span.size
        if header.stream_size is not None:
            return header.stream_start + header.stream_size
        return header.stream_start + _measure(span.part(header.stream_start), header, span.read(0, 4))

    def expand(self, packed: Span) -> Expansion:
        header = self.read_header(packed)
        expander, start, size = header.kind.expander, header.stream_start, header.expanded_size
        stream_size = header.longest_stream if header.stream_size is None else header.stream_size
        output = expander.expand(packed.read(start, stream_size), size)
        problem = expander.problem(output, size)
        if header.stream_size is None and not problem:
            stream_size = output.consumed
        discarded = output.produced - len(output.data)
        return Expansion(output.data, min(start + stream_size, packed.size), problem, discarded=discarded)


def _measure(stream: Span, header: Header, magic: bytes) -> int:
    """It reads more and more, as a false size may be far larger than the stream."""
    count = min(header.longest_stream, _FIRST_READ)
    while True:
        data = stream.read(0, count)
        output = header.kind.expander.measure(data, header.expanded_size)
        if output.ending is Ending.COMPLETE:
            return output.consumed
        if output.ending is not Ending.TRUNCATED:
            next_entry = data.find(magic, output.consumed)
            if next_entry >= 0:
                return next_entry
        if count >= min(header.longest_stream, stream.size):
            return len(data)
        count = min(count * 16, header.longest_stream)
