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
    _make_exact(values, rgba[..., :3].reshape(-1, 2, 3))
    return values.reshape(rgba.shape[:-1])


def _make_exact(values: Values, pairs: Rgba) -> None:
    """Tries every U and V. It stops at the first pair that none gives, as then the picture did not come from YUV."""
    inexact = np.flatnonzero((decode_pairs(values)[..., :3] != pairs).any(axis=(1, 2)))
    found: dict[bytes, tuple[int, int] | None] = {}
    for number in inexact:
        key = pairs[number].tobytes()
        if key not in found:
            found[key] = _exact_pair(pairs[number].tolist())
        if (pair := found[key]) is None:
            return
        values[number] = pair


def _exact_pair(texels: list[list[int]]) -> tuple[int, int] | None:
    """Each channel allows one Y, or where it is clamped, a range."""
    fits, lumas = np.ones((256, 256), bool), []
    for texel in texels:
        least, most = np.zeros((256, 256), np.int16), np.full((256, 256), 255, np.int16)
        for value, added in zip(texel, _chroma_planes(), strict=True):
            least = least if value == 0 else np.maximum(least, value - added)
            most = most if value == 255 else np.minimum(most, value - added)
        fits = fits & (least <= most)
        lumas.append(least)
    u, v = divmod(int(fits.argmax()), 256)
    return (int(lumas[0][u, v]) << 8 | u, int(lumas[1][u, v]) << 8 | v) if fits[u, v] else None


@cache
def _chroma_planes() -> list[NDArray[np.int16]]:
    return [_chroma_table()[..., channel].copy() for channel in range(3)]


@cache
def _chroma_table() -> NDArray[np.int16]:
    """By U and V, what each channel adds to Y."""
    u, v = np.mgrid[-128:128, -128:128]
    channels = np.trunc(11 * v / 8), -np.trunc((11 * u + 22 * v) / 32), np.trunc(55 * u / 32), np.full(u.shape, 255)
    return np.dstack(channels).astype(np.int16)
