"""New chunks, palette files and archives."""

import struct
from collections.abc import Sequence
from typing import Literal

from gpudec._core.errors import ArgumentError
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.sega.chunks import CHUNK_HEADER, TEXTURE_HEADER_SIZE, find_texture_chunk

_INDEX_CHUNK_SIZE = 16
_NAME_SIZE = 28
_MOST_ENTRIES = 0xFFFF


def chunk(tag: bytes, body: bytes, alignment: int = 1, *, start: int = 0) -> bytes:
    """Its length takes in the padding, which makes it end on a multiple if it lies at `start`."""
    padding = bytes(-(start + CHUNK_HEADER.size + len(body)) % alignment)
    return CHUNK_HEADER.pack(tag, len(body) + len(padding)) + body + padding


def index_chunk(global_index: int, byte_order: Literal["little", "big"]) -> bytes:
    return chunk(b"GBIX", global_index.to_bytes(4, byte_order) + bytes(4))


def copy_of(texture: TextureRecord, global_index: int, byte_order: Literal["little", "big"]) -> bytes:
    """With a true length, which many real files lack."""
    start, header, _ = find_texture_chunk(Span.from_bytes(texture.data), byte_order)
    return index_chunk(global_index, byte_order) + chunk(header[:4], texture.data[start + CHUNK_HEADER.size :])


def palette_file(tag: bytes, order: str, entry_type: int, count: int, entry_size: int) -> bytes:
    return chunk(tag, struct.pack(f"{order}H4xH", entry_type, count) + bytes(count * entry_size))


def archive(textures: Sequence[TextureRecord], tag: bytes, order: str, flags: int, alignment: int) -> bytes:
    """Of new textures, named by their origins. Each one's data starts on a multiple of `alignment`."""
    if len(textures) > _MOST_ENTRIES:
        raise ArgumentError(f"an archive holds up to {_MOST_ENTRIES:,} textures")
    table, chunks = [struct.pack(f"{order}HH", flags, len(textures))], []
    for number, texture in enumerate(textures):
        own = texture.data[_INDEX_CHUNK_SIZE:]
        formats = own[10:12] if order == ">" else own[8:10]
        fields = number, _stored_name(texture.origin.name), formats, size_code(texture), texture.global_index
        table.append(struct.pack(f"{order}H{_NAME_SIZE}s2sHI", *fields))
        if palette := texture.given_palette:
            whole = (palette.header or b"") + palette.data
            chunks.append(chunk(whole[:4], whole[CHUNK_HEADER.size :], alignment))
        chunks.append(chunk(own[:4], own[CHUNK_HEADER.size :], alignment))
    return b"".join([chunk(tag, b"".join(table), alignment, start=TEXTURE_HEADER_SIZE), *chunks])


def size_code(texture: TextureRecord) -> int:
    """For an archive's table."""
    width_code, height_code = (max((side - 1).bit_length() - 2, 0) for side in (texture.width, texture.height))
    return width_code | height_code << 4


def _stored_name(name: str) -> bytes:
    try:
        stored = name.encode("cp932")
    except UnicodeEncodeError:
        raise ArgumentError(f"an archive's names are in Shift JIS, which cannot spell {name}; rename it") from None
    if len(stored) > _NAME_SIZE:
        raise ArgumentError(f"an archive's names have up to {_NAME_SIZE} bytes, and {name} has more; rename it")
    return stored
