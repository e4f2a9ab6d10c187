"""Between bytes and arrays of stored values."""

from functools import cache
from typing import Any

import numpy as np

from gpudec._core.arrays import Values
from gpudec._core.format import Format


def unpack_values(format: Format, data: bytes, offset: int, count: int) -> Values:
    """`count` values, in stored order. They may be a read-only view of `data`."""
    if format.block_bits == 4:
        pairs = np.frombuffer(data, np.uint8, (count + 1) // 2, offset).astype("<u2")
        if format.byte_order == "little":  # the first value is the low nibble: give each a byte of its own
            pairs |= pairs << 4
        else:
            pairs = pairs >> 4 | pairs << 8
        pairs &= 0x0F0F
        return pairs.view(np.uint8)[:count]
    if format.block_bits == 24:
        triples = np.frombuffer(data, np.uint8, count * 3, offset).reshape(count, 3)
        return np.pad(triples, ((0, 0), (0, 1))).view("<u4").ravel()
    return np.frombuffer(data, _value_type(format.block_bits, format.byte_order), count, offset)


def pack_values(format: Format, values: Values) -> bytes:
    """The inverse of `unpack_values`. An odd count of nibbles ends in a zero one."""
    flat = values.ravel()
    if format.block_bits == 4:
        pairs = flat[::2].astype(np.uint8)
        pairs[: len(flat) // 2] |= flat[1::2].astype(np.uint8) << 4
        return (pairs if format.byte_order == "little" else pairs << 4 | pairs >> 4).tobytes()
    if format.block_bits == 24:
        return flat.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    return flat.astype(_value_type(format.block_bits, format.byte_order), copy=False).tobytes()


@cache
def _value_type(bits: int, byte_order: str) -> np.dtype[Any]:
    return np.dtype(f"{'<' if byte_order == 'little' else '>'}u{bits // 8}")
