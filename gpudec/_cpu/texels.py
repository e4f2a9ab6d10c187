"""From stored bytes to texel values in picture order. Colouring them is another job."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.gs_memory import stored_positions
from gpudec._model.layout import Level
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Texture

Values: TypeAlias = NDArray[np.unsignedinteger[Any]]

VALUE_TYPES = {
    texel: np.dtype(f"{'<' if texel.byte_order == 'little' else '>'}u{texel.bits // 8}")
    for texel in PixelFormat
    if texel.bits in (8, 16, 32)
}


def unpack(texel: PixelFormat, data: bytes, offset: int, count: int) -> Values:
    """`count` values, in stored order."""
    if texel.bits == 4:
        pairs = np.frombuffer(data, np.uint8, (count + 1) // 2, offset).astype("<u2")
        pairs |= pairs << 4  # the first texel is the low nibble: give each a byte of its own
        pairs &= 0x0F0F
        return pairs.view(np.uint8)[:count]
    if texel.bits == 24:
        triples = np.frombuffer(data, np.uint8, count * 3, offset).reshape(count, 3)
        return np.pad(triples, ((0, 0), (0, 1))).view("<u4").ravel()
    return np.frombuffer(data, VALUE_TYPES[texel], count, offset)


def pack(texel: PixelFormat, values: Values) -> bytes:
    """The inverse of `unpack`. An odd count of nibbles ends in a zero one."""
    flat = values.ravel()
    if texel.bits == 4:
        pairs = flat[::2].astype(np.uint8)
        pairs[: len(flat) // 2] |= flat[1::2].astype(np.uint8) << 4
        return pairs.tobytes()
    if texel.bits == 24:
        return flat.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    return flat.astype(VALUE_TYPES[texel], copy=False).tobytes()


def stored_values(texture: Texture, level: Level) -> Values:
    """The `(height, width)` values of a level. They may be a read-only view of the texture's bytes."""
    texel = texture._layout.texel
    values = unpack(texel, texture._data, level.offset, level.width * level.height)
    if level.swizzled:
        positions = stored_positions(texel, level.width)
        values = values.reshape(-1, len(positions)).take(positions, axis=1, mode="clip")  # the fastest mode
    return values.reshape(level.height, level.width)


def write_values(data: bytearray, texel: PixelFormat, level: Level, values: Values) -> None:
    """The inverse of `stored_values`."""
    if level.swizzled:
        positions = stored_positions(texel, level.width)
        rows = values.reshape(-1, len(positions))
        values = np.empty_like(rows)
        values[:, positions] = rows
    packed = bytearray(pack(texel, values))
    end = level.offset + len(packed)
    if values.size * texel.bits % 8:  # the last nibble is padding
        packed[-1] |= data[end - 1] & 0xF0
    data[level.offset : end] = packed


def stored_indices(texture: Texture, level: Level) -> NDArray[np.uint8]:
    return stored_values(texture, level).astype(np.uint8)  # an index is always the lowest field


def stored_position(texel: PixelFormat, level: Level, x: int, y: int) -> int:
    """Which of the level's stored values is the texel at (x, y)."""
    position = y * level.width + x
    if not level.swizzled:
        return position
    positions = stored_positions(texel, level.width)
    within = position % len(positions)
    return position - within + int(positions[within])
