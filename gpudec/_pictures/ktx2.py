"""KTX 2.0: R8G8B8A8_SRGB with straight alpha, top row first, not supercompressed."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
_VK_FORMAT_R8G8B8A8_SRGB = 43
# Format, type size, width, height, (depth, layers), faces, levels, (scheme); where the descriptor and keys are.
_HEADER = struct.Struct("<12s4I8x2I4x4I16x")
_LEVEL = struct.Struct("<3Q")  # offset, size, size before supercompression

_RGBSDA, _BT709, _SRGB = 1, 1, 2
_CHANNELS = 0, 1, 2, 15 | 0x10  # alpha is marked linear
# Total size, vendor and type, version, block size, model, primaries, transfer, (flags, block shape), bytes a texel.
_DESCRIPTOR = struct.pack("<IIHH3B5xB7x", 92, 0, 2, 88, _RGBSDA, _BT709, _SRGB, 4) + b"".join(
    struct.pack("<HBB4xII", 8 * place, 7, channel, 0, 255) for place, channel in enumerate(_CHANNELS)
)
_WRITER = b"KTXwriter\0gpudec\0"
_KEYS = struct.pack("<I", len(_WRITER)) + _WRITER + bytes(-len(_WRITER) % 4)


def encode(levels: Sequence[NDArray[np.uint8]]) -> bytes:
    height, width, _ = levels[0].shape
    descriptor = _HEADER.size + _LEVEL.size * len(levels)
    keys = descriptor + len(_DESCRIPTOR)
    places = descriptor, len(_DESCRIPTOR), keys, len(_KEYS)
    parts = [_HEADER.pack(_IDENTIFIER, _VK_FORMAT_R8G8B8A8_SRGB, 1, width, height, 1, len(levels), *places)]
    start = keys + len(_KEYS) + sum(level.nbytes for level in levels)
    for level in levels:  # listed from the largest, and stored from the smallest
        start -= level.nbytes
        parts.append(_LEVEL.pack(start, level.nbytes, level.nbytes))
    return b"".join([*parts, _DESCRIPTOR, _KEYS, *(np.ascontiguousarray(level).data for level in reversed(levels))])
