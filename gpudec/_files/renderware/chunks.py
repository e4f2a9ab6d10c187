"""A chunk is a little-endian type, the length of what follows its header, and a stamp of the library's version."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from gpudec._core.errors import CorruptError

HEADER = struct.Struct("<III")
STRUCT, STRING, EXTENSION, TEXTURE, DICTIONARY = 0x01, 0x02, 0x03, 0x15, 0x16


class Chunk(NamedTuple):
    start: int  # of what follows its header
    end: int


def chunks_in(data: bytes, parent: Chunk, *types: int) -> Iterator[Chunk]:
    """Its first children, which must be of those types."""
    position = parent.start
    for wanted in types:
        if position + HEADER.size > parent.end:
            raise CorruptError("truncated or damaged: one of its chunks is missing")
        type, length, _ = HEADER.unpack_from(data, position)
        start, position = position + HEADER.size, position + HEADER.size + length
        if type != wanted or position > parent.end:
            raise CorruptError("damaged: one of its chunks has another type, or is too long")
        yield Chunk(start, position)


def version_of(stamp: int) -> int:
    """Such as 0x36003."""
    return 0x30000 + (stamp >> 14 & 0x3FF00) | stamp >> 16 & 0x3F if stamp >> 16 else stamp << 8
