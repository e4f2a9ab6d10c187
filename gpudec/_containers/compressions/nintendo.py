"""The headers of Yaz0, Yay0, LZ10, LZ11 and IMD5. loops/nintendo_expand.c has the streams."""

import struct

from gpudec._containers.compression import Compression, Expansion, UnmarkedCompression
from gpudec._containers.compressions.sized import Header, SizedCompression, StreamKind
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_YAZ0 = StreamKind("Yaz0", "yaz0_expand", 3, 88)
_YAY0 = StreamKind("Yay0", "yay0_expand", 4, 88)
_LZ_TYPES = {0x10: StreamKind("LZ10", "lz10_expand", 5, 9), 0x11: StreamKind("LZ11", "lz11_expand", 6, 15_954)}
_MOST_PADDING = 32
_IMD5 = struct.Struct(">4sI8x16s")  # the magic, and the size and MD5 of what follows


class Yaz0(SizedCompression):
    """The magic, the expanded size, and eight bytes for the game."""

    name = "yaz0"

    def __init__(self) -> None:
        self.signature = Signature(b"Yaz0", rb"[\0-\x10] .{11} [\x80-\xff]", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"Yaz0")

    def parse_header(self, head: bytes) -> Header:
        return Header(_YAZ0, 16, int.from_bytes(head[4:8], "big"))

    def compress(self, plain: bytes, original: bytes) -> bytes:
        return b"Yaz0" + len(plain).to_bytes(4, "big") + original[8:16].ljust(8, b"\0") + _YAZ0.compress(plain)


class Yay0(SizedCompression):
    """The magic and the expanded size. The offsets of its second and third parts count as the stream's start."""

    name = "yay0"

    def __init__(self) -> None:
        self.signature = Signature(b"Yay0", rb"(?:[\0-\x10] ...){3} [\x80-\xff]", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"Yay0")

    def parse_header(self, head: bytes) -> Header:
        return Header(_YAY0, 8, int.from_bytes(head[4:8], "big"))

    def first_of(self, packed: Span, header: Header) -> bytes:
        """As a short stream of its own."""
        part_size = 512
        offsets = (16, *struct.unpack(">II", packed.read(8, 8)))
        parts = [packed.read(offset, part_size) for offset in offsets]
        padded = parts[0].ljust(part_size, b"\0") + parts[1].ljust(part_size, b"\0") + parts[2]
        return struct.pack(">II", 16 + part_size, 16 + 2 * part_size) + padded

    def compress(self, plain: bytes, original: bytes) -> bytes:
        return b"Yay0" + len(plain).to_bytes(4, "big") + _YAY0.compress(plain)


class _Lz(SizedCompression):
    """Any tag, the type, and the expanded size in three bytes. If those are 0, it follows in four."""

    tag = b""

    def parse_header(self, head: bytes) -> Header:
        start = len(self.tag)
        if head[start] not in _LZ_TYPES:
            raise CorruptError("it is neither LZ10 nor LZ11")
        kind, size = _LZ_TYPES[head[start]], int.from_bytes(head[start + 1 : start + 4], "little")
        if size:
            return Header(kind, start + 4, size)
        return Header(kind, start + 8, int.from_bytes(head[start + 4 : start + 8], "little"))

    def compress(self, plain: bytes, original: bytes) -> bytes:
        start = len(self.tag)
        type, had_short_size = original[start], any(original[start + 1 : start + 4])
        is_short = had_short_size and 0 < len(plain) < 1 << 24
        size = len(plain).to_bytes(3, "little") if is_short else bytes(3) + len(plain).to_bytes(4, "little")
        return self.tag + bytes([type]) + size + _LZ_TYPES[type].compress(plain)


class TaggedLz(_Lz):
    name = "lz77"
    tag = b"LZ77"
    header_size = 12

    def __init__(self) -> None:
        self.signature = Signature(self.tag, rb"[\x10\x11]", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith((b"LZ77\x10", b"LZ77\x11"))


class BareLz(_Lz, UnmarkedCompression):
    header_size = 8

    def __init__(self, type: int) -> None:
        self._type = type
        self.name = _LZ_TYPES[type].title.lower()
        self.sector_pattern = bytes([type]) + rb"...[\0-\x0f](?:MAGIC|\x55\xaa\x38\x2d)"  # four literals come first

    def is_named_in(self, file_name: str) -> bool:
        return file_name.lower().endswith(".lz")

    def peek(self, packed: Span) -> bytes:
        return super().peek(packed) if packed.read(0, 1) == bytes([self._type]) else b""

    def may_be(self, span: Span, file_name: str) -> bool:
        if not self.peek(span):
            return False
        return self.is_named_in(file_name) or self.read_header(span).expanded_size > span.size

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        fills_it = span.size - expansion.packed_size < _MOST_PADDING < expansion.packed_size
        return not expansion.problem and (fills_it or self.is_named_in(file_name))


class Imd5(Compression):
    """It makes nothing smaller, but must be taken off and put back like the others."""

    name = "imd5"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"IMD5") and head[8:16] == bytes(8) and len(head) >= _IMD5.size

    def expand(self, packed: Span) -> Expansion:
        _, size, _ = _IMD5.unpack(packed.read(0, _IMD5.size))
        if _IMD5.size + size > packed.size:
            raise truncated("the IMD5 file", _IMD5.size + size - packed.size)
        if size > MAX_EXPANDED:
            raise UnsupportedError(f"its {size:,} bytes are past the limit of {MAX_EXPANDED >> 20} MiB")
        return Expansion(packed.read(_IMD5.size, size), _IMD5.size + size)

    def compress(self, plain: bytes, original: bytes) -> bytes:
        from hashlib import md5

        return _IMD5.pack(b"IMD5", len(plain), md5(plain, usedforsecurity=False).digest()) + plain
