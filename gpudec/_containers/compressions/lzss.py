"""LZSS after Okumura, behind Sega's LZ01 header or that of Namco's Tales games. loops/lzss_expand.c has the streams."""

import struct
from ctypes import c_int, c_void_p

from gpudec._containers.compression import Expansion, UnmarkedCompression
from gpudec._containers.compressions.sized import Header, SizedCompression, StreamKind
from gpudec._containers.container import SECTOR
from gpudec._core.errors import CorruptError
from gpudec._core.loops import Loop, blank_bytes
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_FIRST_RING = Loop("lzss_first_ring", c_int, c_int, c_void_p)
_RING_SIZE = 4096

_LZ01 = StreamKind("LZ01", "lz01_expand", 0, 9)
_LZ01_HEADER = struct.Struct("<4sII4x")  # the magic, the size with this header, and the expanded size
_TALES = {1: StreamKind("LZSS", "tales_1_expand", 1, 9), 3: StreamKind("LZSS", "tales_3_expand", 2, 88)}
_TALES_HEADER = struct.Struct("<BII")  # the type, the stream's size, and the expanded size


def _compress(kind: StreamKind, plain: bytes) -> bytes:
    ring = blank_bytes(_RING_SIZE)
    _FIRST_RING(kind.number, ring)
    return kind.compress(plain, history=ring)


class Lz01(SizedCompression):
    name = "lz01"

    def __init__(self) -> None:
        self.signature = Signature(b"LZ01", rb"........ \0\0\0\0", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"LZ01")

    def parse_header(self, head: bytes) -> Header:
        _, packed_size, size = _LZ01_HEADER.unpack(head)
        return Header(_LZ01, _LZ01_HEADER.size, size, max(packed_size - _LZ01_HEADER.size, 0))

    def compress(self, plain: bytes, original: bytes) -> bytes:
        stream = _compress(_LZ01, plain)
        return _LZ01_HEADER.pack(b"LZ01", _LZ01_HEADER.size + len(stream), len(plain)) + stream


class Tales(SizedCompression, UnmarkedCompression):
    """Any bytes are a sound stream, so all rests on the two sizes."""

    name = "tales"
    header_size = _TALES_HEADER.size
    sector_pattern = rb"[\1\3].{9}MAGIC"

    def __init__(self) -> None:
        # Behind the header and the first flags, a stream's first bytes are literals.
        self.signature = Signature(b"TIM2", b"", self.ends_as_stated, tag_offset=_TALES_HEADER.size + 1)

    def parse_header(self, head: bytes) -> Header:
        type, stream_size, size = _TALES_HEADER.unpack(head)
        if type not in _TALES or not 0 < stream_size <= size + size // 8 + 1:
            raise CorruptError("impossible type or sizes in the LZSS header")
        return Header(_TALES[type], _TALES_HEADER.size, size, stream_size)

    def ends_as_stated(self, span: Span) -> bool:
        """Whether the stream runs out just as the last byte is made."""
        if not self.peek(span):
            return False
        kind, start, size, stream_size = self.read_header(span)
        output = kind.expander.measure(span.read(start, stream_size or 0), size)
        # Some packers end a stream with a flag byte that governs nothing.
        return output.produced == size and output.consumed + 1 >= (stream_size or 0)

    def may_be(self, span: Span, file_name: str) -> bool:
        return bool(self.peek(span)) and 0 <= span.size - self.stated_size(span) < SECTOR and self.ends_as_stated(span)

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        return not expansion.problem

    def compress(self, plain: bytes, original: bytes) -> bytes:
        stream = _compress(_TALES[original[0]], plain)
        return _TALES_HEADER.pack(original[0], len(stream), len(plain)) + stream
