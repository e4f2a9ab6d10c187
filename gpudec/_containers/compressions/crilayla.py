"""CRI's CRILAYLA: the magic, two sizes, the stream, and then the file's first 256 bytes as they are."""

import struct

from gpudec._containers.compression import Expansion
from gpudec._containers.compressions.sized import Header, SizedCompression, StreamKind
from gpudec._core.errors import Error, UnsupportedError, truncated
from gpudec._core.format import round_up
from gpudec._core.signature import Signature
from gpudec._core.span import Span

MAGIC = b"CRILAYLA"
_HEADER = struct.Struct("<8sII")  # the magic, how much the stream makes, and the stream's size
_PLAIN_PART = 256
_READ_AHEAD = 4  # by other programs, past the stream's last used byte
_KIND = StreamKind("CRILAYLA", "crilayla_expand", 7, 255)


class Crilayla(SizedCompression):
    name = "crilayla"
    least_contents = _PLAIN_PART + 1

    def __init__(self) -> None:
        self.signature = Signature(MAGIC[:4], MAGIC[4:], self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        """Some packs have zeros for the magic."""
        if head.startswith(bytes(len(MAGIC))) and len(head) >= _HEADER.size:
            _, size, stream_size = _HEADER.unpack_from(head)
            return bool(size > stream_size > 0 and _HEADER.size + stream_size + _PLAIN_PART == span.size)
        return head.startswith(MAGIC)

    def parse_header(self, head: bytes) -> Header:
        _, size, stream_size = _HEADER.unpack(head)
        return Header(_KIND, _HEADER.size, size, stream_size + _PLAIN_PART)

    def whole_size(self, packed: Span) -> int:
        return self.read_header(packed).expanded_size + _PLAIN_PART

    def peek(self, packed: Span) -> bytes:
        try:
            self.read_header(packed)
            return packed.read(self.stated_size(packed) - _PLAIN_PART, _PLAIN_PART)
        except Error:  # whatever expands it in earnest reports that
            return b""

    def expand(self, packed: Span) -> Expansion:
        """It is made from its end, so a part of it is no use."""
        size, end = self.read_header(packed).expanded_size, self.stated_size(packed)
        if end > packed.size:
            raise truncated("the CRILAYLA stream", end - packed.size)
        output = _KIND.expander.expand(packed.read(_HEADER.size, end - _PLAIN_PART - _HEADER.size), size)
        if problem := _KIND.expander.problem(output, size):
            return Expansion(b"", end, problem, discarded=output.produced)
        return Expansion(packed.read(end - _PLAIN_PART, _PLAIN_PART) + output.data, end)

    def compress(self, plain: bytes, original: bytes) -> bytes:
        """A shorter stream keeps the old size. It is read backwards, so the zeros go in front."""
        if len(plain) < _PLAIN_PART:
            raise UnsupportedError(f"CRILAYLA cannot hold a file of under {_PLAIN_PART} bytes")
        stream = _KIND.compress(plain[_PLAIN_PART:][::-1])[::-1]
        old_size = len(original) - _HEADER.size - _PLAIN_PART
        stream = stream.rjust(max(round_up(len(stream) + _READ_AHEAD, 4), old_size), b"\0")
        return (
            _HEADER.pack(original[: len(MAGIC)] or MAGIC, len(plain) - _PLAIN_PART, len(stream))
            + stream
            + plain[:_PLAIN_PART]
        )
