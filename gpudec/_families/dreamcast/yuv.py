"""YUV422 in numpy. Two texels side by side share their colour: the left holds U and the right V."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Rgba, Values

_LUMA = np.array([5, 10, 2]) / 17


def decode_pairs(values: Values) -> Rgba:
    """The last axis runs along a row."""
    pairs = values.reshape(-1, 2)
    chroma = _chroma_table()[pairs[:, 0] & 0xFF, pairs[:, 1] & 0xFF]
    luma = (pairs >> 8).astype(np.int16)
    rgba: Rgba = (luma[:, :, None] + chroma[:, None]).clip(0, 255).astype(np.uint8)
    return rgba.reshape(*values.shape, 4)


def encode_pairs(rgba: Rgba) -> Values:
    pairs = rgba[..., :3].reshape(-1, 2, 3).astype(np.float32)
    luma = pairs @ _LUMA
    u = (pairs[..., 2] - luma).mean(axis=1) * 32 / 55
    v = (pairs[..., 0] - luma).mean(axis=1) * 8 / 11
    low_bytes = (np.stack([u, v], axis=1).round() + 128).clip(0, 255).astype(np.uint32)
    values: Values = luma.round().astype(np.uint32) << 8 | low_bytes
    return values.reshape(rgba.shape[:-1])


@cache
def _chroma_table() -> NDArray[np.int16]:
    """By U and V, what each channel adds to Y."""
    u, v = np.mgrid[-128:128, -128:128]
    channels = np.trunc(11 * v / 8), -np.trunc((11 * u + 22 * v) / 32), np.trunc(55 * u / 32), np.full(u.shape, 255)
    return np.dstack(channels).astype(np.int16)
