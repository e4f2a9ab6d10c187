"""A chunk is a four-letter tag, the little-endian length of what follows, and that."""

import re
import struct
from collections.abc import Callable
from typing import Literal, TypeAlias

from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import Parsed

# It takes whether to salvage, the container's name, and any global index that an archive lists. None is "not mine".
TextureReader: TypeAlias = Callable[[Span, Origin, bool, str, int | None], TextureRecord | None]

CHUNK_HEADER = struct.Struct("<4sI")
INDEX_TAGS = (b"GBIX", b"GCIX")  # a chunk in front of a texture, with its global index
TEXTURE_HEADER_SIZE = 16  # of a PVRT or GVRT chunk, tag and length included
FIRST_SVR_FORMAT = 0x60  # a PVRT chunk with a lower data format is the Dreamcast's
SECTOR_PADDING = 2048

_TEXTURE_TAGS = (b"PVRT", b"GVRT")
_ANY_TAG = re.compile(rb"G[BC]IX|[PG]V(RT|MH|PL)|PRSH")
_MOST_KEPT_PADDING = 64
# Whole index chunks as the search knows them: their first 8 bytes, and their size. One real file states a length of 0.
_INDEX_CHUNKS = {
    CHUNK_HEADER.pack(tag, length): size for tag in INDEX_TAGS for length, size in ((4, 12), (8, 16), (0, 16))
}


def find_texture_chunk(span: Span, byte_order: Literal["little", "big"]) -> tuple[int, bytes, int | None]:
    """The start and header of the chunk that comes first, or after an index chunk; and then the global index."""
    head = span.read(0, 32)
    if head[:4] not in INDEX_TAGS or len(head) < 12:
        return 0, head[:TEXTURE_HEADER_SIZE], None
    _, length = CHUNK_HEADER.unpack_from(head)
    global_index = int.from_bytes(head[8:12], byte_order) if length >= 4 else None
    start = CHUNK_HEADER.size + length
    if start == 16:
        return 16, head[16:], global_index
    header = span.read(start, TEXTURE_HEADER_SIZE)
    if not header.startswith(_TEXTURE_TAGS) and head[16:20] in _TEXTURE_TAGS:  # the length is 0, or big-endian
        return 16, head[16:], global_index
    return start, header, global_index


def index_chunk_size(span: Span, tag_position: int) -> int:
    """The size of the index chunk that ends at a texture's tag, or 0."""
    before = span.read(0, tag_position)
    for size in (16, 12):
        if len(before) >= size and _INDEX_CHUNKS.get(before[-size : 8 - size]) == size:
            return size
    return 0


def read_with_padding(span: Span, used: int, stated_end: int) -> bytes:
    """A texture's bytes, and the padding that its length claims. That may lie, so it stops at the next chunk."""
    if not used < stated_end <= used + _MOST_KEPT_PADDING:
        return span.read(0, used)
    following = _ANY_TAG.search(span.read(used, stated_end - used + 3))
    return span.read(0, used + following.start() if following else stated_end)


def true_end(span: Span, stated_end: int) -> int:
    """Some tools count a chunk's own header in its length, which then leads 8 bytes into the next chunk."""
    around = span.read(stated_end - CHUNK_HEADER.size, CHUNK_HEADER.size + 4)
    early = None if _ANY_TAG.match(around, CHUNK_HEADER.size) else _ANY_TAG.search(around)
    return stated_end - CHUNK_HEADER.size + early.start() if early else stated_end


def is_decoy(span: Span) -> bool:
    """One pack puts 16 bytes that start with the same tag in front of each real GBIX or PVMH chunk."""
    head = span.read(0, 20)
    return head[:4] == head[16:]


def read_as_file(read: TextureReader, container: str, span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    texture = read(span, origin, salvage, container, None)
    return Parsed((texture,), span.size if texture.missing else len(texture.data)) if texture else None
