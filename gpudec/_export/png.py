"""PNG, written directly: in bulk, a general writer's choice of filters takes most of the time."""

import struct
import zlib

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from gpudec._export.settings import Compression

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ZLIB_HEADER = b"\x78\x01"
_STORED_BYTE = struct.pack("<BHH", 0, 1, 0xFFFE)  # a deflate block's header
_INDEXED, _RGBA = 3, 6
_NO_FILTER, _SUB, _UP = 0, 1, 2


def encode_rgba(image: NDArray[np.uint8], compression: Compression = "fast") -> bytes:
    return _encode(image, _RGBA, b"", compression)


def encode_indexed(indices: NDArray[np.uint8], palette: NDArray[np.uint8], compression: Compression = "fast") -> bytes:
    colours = _chunk(b"PLTE", palette[:, :3].tobytes()) + _chunk(b"tRNS", palette[:, 3].tobytes())
    return _encode(indices[..., None], _INDEXED, colours, compression)


def _encode(image: NDArray[np.uint8], colour_type: int, colours: bytes, compression: Compression) -> bytes:
    height, width, _ = image.shape
    if compression == "fast":
        # Textures have few colours, so unfiltered rows repeat more than filtered ones do.
        stream = _deflated(_rows(image, _NO_FILTER))
    else:
        stream = min((zlib.compress(_rows(image, kind), 7) for kind in (_NO_FILTER, _SUB, _UP)), key=len)
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0))
    return b"".join((_SIGNATURE, header, colours, _chunk(b"IDAT", stream), _END))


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
    return b"".join((struct.pack(">I4s", len(data), tag), data, struct.pack(">I", checksum)))


_END = _chunk(b"IEND", b"")
