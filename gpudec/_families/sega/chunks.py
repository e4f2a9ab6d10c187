"""A chunk is a four-letter tag, the little-endian length of what follows, and that."""

import struct
from typing import Literal

from gpudec._core.span import Span

CHUNK_HEADER = struct.Struct("<4sI")
INDEX_TAGS = (b"GBIX", b"GCIX")  # a chunk in front of a texture, with its global index
TEXTURE_HEADER_SIZE = 16  # of a PVRT or GVRT chunk, tag and length included

# Whole index chunks as the search knows them: their first 8 bytes, and their size.
_INDEX_CHUNKS = {CHUNK_HEADER.pack(tag, size - CHUNK_HEADER.size): size for tag in INDEX_TAGS for size in (12, 16)}


def find_texture_chunk(span: Span, byte_order: Literal["little", "big"]) -> tuple[int, bytes, int | None]:
    """The start and header of the chunk that comes first, or after an index chunk; and then the global index."""
    head = span.read(0, 32)
    if head[:4] not in INDEX_TAGS or len(head) < 12:
        return 0, head[:TEXTURE_HEADER_SIZE], None
    _, length = CHUNK_HEADER.unpack_from(head)
    global_index = int.from_bytes(head[8:12], byte_order) if length >= 4 else None
    start = CHUNK_HEADER.size + length
    if start == 16 or head[16:20] == b"GVRT":  # the GameCube's length may be in either byte order
        return 16, head[16:], global_index
    return start, span.read(start, TEXTURE_HEADER_SIZE), global_index


def index_chunk_size(before: bytes) -> int:
    """The size of the index chunk that these bytes end with, or 0."""
    for size in (16, 12):
        if len(before) >= size and _INDEX_CHUNKS.get(before[-size : 8 - size]) == size:
            return size
    return 0


def is_decoy(span: Span) -> bool:
    """One pack puts 16 bytes that start with the same tag in front of each real GBIX or PVMH chunk."""
    head = span.read(0, 20)
    return head[:4] == head[16:]
