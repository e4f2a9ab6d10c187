"""How alike a picture and a texture are, from their descriptors.

Each becomes a vector of length 1 that does not change when it is darkened, so a dot product compares two.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Rgba
from gpudec._core.descriptor import CELLS, describe

Vectors: TypeAlias = NDArray[np.float32]

_HUE_WEIGHT = 0.5  # against the pattern
_BRIGHTNESS_WEIGHT = 0.15
_FLAT = 1.5 * (CELLS * CELLS * 3) ** 0.5  # a pattern as faint as 1.5 of 255 may be only noise
_DARK = 8.0
_MARGINS = (0.04, 0.08)  # by which a rough crop may be too wide or too narrow, at each edge
_MARGIN_COST = 0.25
_SIDE = 256  # at which those margins are tried


def _with_full_alpha(rgba: Rgba) -> Rgba:
    """Emulators dump the PS2's as it is, up to 0x80."""
    if rgba[..., 3].max() > 0x80:
        return rgba
    return np.dstack([rgba[..., :3], (rgba[..., 3].astype(np.uint16) * 255 // 0x80).astype(np.uint8)])


class Query:
    """The picture, as each of the ways in which it may differ from its texture."""

    def __init__(self, rgba: Rgba) -> None:
        from PIL import Image

        rgba = _with_full_alpha(rgba)
        crops = [(describe(rgba), 0.0)]
        channels = [Image.fromarray(rgba[..., number]) for number in range(4)]  # apart, or hidden colours are lost
        square = np.dstack([np.asarray(each.resize((_SIDE, _SIDE), Image.Resampling.BOX)) for each in channels])
        for margin in _MARGINS:
            edge, cost = round(margin * _SIDE), margin * _MARGIN_COST
            crops.append((describe(square[edge:-edge, edge:-edge]), cost))
            crops.append((describe(np.pad(square, ((edge, edge), (edge, edge), (0, 0)), "symmetric")), cost))
        upright = np.array([descriptor for descriptor, _ in crops])
        self._vectors, owners = _vectors_of(np.concatenate([upright, upright[:, ::-1]]))
        self._costs = np.array([cost for _, cost in crops] * 2, np.float32)[owners]

    def distances(self, vectors: Vectors) -> NDArray[np.float32]:
        """From 0, for the same picture, to about 2."""
        # One small product for each column. BLAS would give a large one to threads, which spin and slow the decoder.
        columns = vectors[:, :, np.newaxis]
        cosines = (self._vectors @ columns).squeeze(axis=2)
        distances: NDArray[np.float32] = (1 - cosines + self._costs).min(axis=1)
        return distances.clip(0)


class Candidates:
    """Some textures' descriptors, made ready for any number of queries."""

    def __init__(self, descriptors: NDArray[np.floating]) -> None:
        self._count = len(descriptors)
        self._vectors, self._owners = _vectors_of(descriptors)

    def distances(self, query: Query) -> NDArray[np.float32]:
        nearest = np.full(self._count, np.inf, np.float32)
        np.minimum.at(nearest, self._owners, query.distances(self._vectors))
        return nearest


def _vectors_of(descriptors: NDArray[np.floating]) -> tuple[Vectors, NDArray[np.intp]]:
    """Each without its alpha, and if it has any, also over black and over white. With the number of its descriptor."""
    cells = descriptors.reshape(-1, CELLS * CELLS, 4).transpose(0, 2, 1).astype(np.float32, order="C")
    colours, alpha = cells[:, :3], cells[:, 3:] / 255
    clear = np.flatnonzero(alpha.min(axis=(1, 2)) < 0.95)
    over_black = colours[clear] * alpha[clear]
    over_white = over_black + 255 * (1 - alpha[clear])
    owners = np.concatenate([np.arange(len(cells)), clear, clear])
    return _normalised(np.concatenate([colours, over_black, over_white])), owners


def _normalised(colours: Vectors) -> Vectors:
    """The pattern around the mean colour, and beside it how flat that is, the mean's hue, and its brightness."""
    mean = colours.mean(axis=2)
    pattern = (colours - mean[..., None]).reshape(len(colours), -1)
    size = np.sqrt(np.einsum("ij,ij->i", pattern, pattern) + _FLAT**2)[:, None]
    hue = (mean + _DARK) / np.linalg.norm(mean + _DARK, axis=1, keepdims=True)
    brightness = mean.mean(axis=1, keepdims=True) * (np.pi / 2 / 255)  # as an angle
    parts = [pattern / size, _FLAT / size, _HUE_WEIGHT * hue]
    parts += [_BRIGHTNESS_WEIGHT * np.cos(brightness), _BRIGHTNESS_WEIGHT * np.sin(brightness)]
    vectors: Vectors = np.concatenate(parts, axis=1)
    vectors /= (1 + _HUE_WEIGHT**2 + _BRIGHTNESS_WEIGHT**2) ** 0.5
    return vectors
