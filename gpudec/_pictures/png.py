"""PNG, written directly: in bulk, a general writer's choice of filters takes most of the time."""

import struct
import zlib
from functools import lru_cache

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from gpudec._pictures.formats import PngCompression

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ZLIB_HEADER = b"\x78\x01"
_STORED_BYTE = struct.pack("<BHH", 0, 1, 0xFFFE)  # a deflate block's header
_CHUNK_HEADER = struct.Struct(">I4s")
_IDAT_CHECKSUM = zlib.crc32(b"IDAT")
_INDEXED, _RGBA = 3, 6
_NO_FILTER, _SUB, _UP = 0, 1, 2


def encode_rgba(image: NDArray[np.uint8], compression: PngCompression = "fast") -> bytes:
    height, width, _ = image.shape
    return around(_stream(image, compression), width, height)


def encode_indexed(
    indices: NDArray[np.uint8], palette: NDArray[np.uint8], compression: PngCompression = "fast"
) -> bytes:
    height, width = indices.shape
    return around(_stream(indices[..., None], compression), width, height, palette)


def around(stream: bytes | memoryview, width: int, height: int, palette: NDArray[np.uint8] | None = None) -> bytes:
    """The file for a zlib stream of rows: of RGBA, or with a palette, of indices."""
    if palette is None:
        front = _front(width, height, _RGBA)
    else:
        colours = _chunk(b"PLTE", palette[:, :3].tobytes()) + _chunk(b"tRNS", palette[:, 3].tobytes())
        front = _front(width, height, _INDEXED) + colours
    checksum = isal_zlib.crc32(stream, _IDAT_CHECKSUM)
    return b"".join((front, _CHUNK_HEADER.pack(len(stream), b"IDAT"), stream, checksum.to_bytes(4, "big"), _END))


def differ_only_in_deflating(theirs: bytes, ours: bytes) -> bool:
    """`ours` is any file that gpudec wrote. The other must be a PNG with the same chunks, and the same rows in them."""
    if not ours.startswith(_SIGNATURE):
        return False
    start = len(_SIGNATURE)
    while not ours.startswith(b"IDAT", start + 4):
        start += _CHUNK_HEADER.unpack_from(ours, start)[0] + 12
    stream = slice(start + _CHUNK_HEADER.size, -4 - len(_END))
    if theirs != ours[:start] + _chunk(b"IDAT", theirs[stream]) + _END:
        return False
    rows, inflater = zlib.decompress(ours[stream]), zlib.decompressobj()
    try:
        return inflater.decompress(theirs[stream], len(rows) + 1) == rows and inflater.eof
    except zlib.error:
        return False


@lru_cache(maxsize=256)
def _front(width: int, height: int, colour_type: int) -> bytes:
    return _SIGNATURE + _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0))


def _stream(image: NDArray[np.uint8], compression: PngCompression) -> bytes:
    if compression == "fast":
        # Textures have few colours, so unfiltered rows repeat more than filtered ones do.
        return _deflated(_rows(image, _NO_FILTER))
    return min((zlib.compress(_rows(image, kind), 7) for kind in (_NO_FILTER, _SUB, _UP)), key=len)


def _deflated(rows: memoryview) -> bytes:
    """Give ISA-L one byte of history, in a stored block, or its output varies with memory addresses."""
    first = bytes(rows[:1])
    rest = isal_zlib.compressobj(1, wbits=-15, zdict=first)
    checksum = struct.pack(">I", isal_zlib.adler32(rows))
    return b"".join((_ZLIB_HEADER, _STORED_BYTE, first, rest.compress(rows[1:]), rest.flush(), checksum))


def _rows(image: NDArray[np.uint8], kind: int) -> memoryview:
    height, width, step = image.shape
    pixels = image.reshape(height, width * step)
    rows = np.empty((height, 1 + width * step), np.uint8)
    rows[:, 0] = kind
    rows[:, 1:] = pixels
    if kind == _SUB:
        rows[:, 1 + step :] -= pixels[:, :-step]
    elif kind == _UP:
        rows[1:, 1:] -= pixels[:-1]
    return rows.ravel().data


def _chunk(tag: bytes, data: bytes) -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(tag))
    return b"".join((_CHUNK_HEADER.pack(len(data), tag), data, struct.pack(">I", checksum)))


_END = _chunk(b"IEND", b"")
