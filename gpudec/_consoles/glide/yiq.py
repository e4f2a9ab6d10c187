"""Fits a YIQ table to a picture. A colour is one of 16 greys, plus one of four I and one of four Q colours."""

import numpy as np
from numpy.typing import NDArray

from gpudec._consoles.colours import RGB_BITS, as_colours, as_rgba
from gpudec._consoles.quantise import Floats, nearest_rows
from gpudec._core.arrays import Bytes, Rgba

_MOST_SAMPLES = 1 << 14
_ROUNDS = 24
_LEAST, _MOST = np.array([0] * 16 + [-256] * 24), 255  # of each word: Y is a byte, and I and Q have 9 bits


def fit_table(rgba: Rgba) -> bytes:
    """As in k-means, it takes turns: each colour finds its index, and least squares then move the table's words."""
    colours, counts = np.unique(as_colours(rgba) & RGB_BITS, return_counts=True)
    step = len(colours) // _MOST_SAMPLES + 1
    points, weights = np.ascontiguousarray(as_rgba(colours[::step])[:, :3]), counts[::step].astype(np.float64)
    terms, table = _terms(), _first_table(points, weights)
    tried = []
    for _ in range(_ROUNDS):
        words = table.round().clip(_LEAST, _MOST)
        palette = (terms @ words).clip(0, 255).astype(np.uint8)
        indices = nearest_rows(points, palette)
        misses = points.astype(np.float64) - palette[indices]
        tried.append((float(weights @ np.square(misses).sum(axis=1)), words.astype(">i2").tobytes()))

        uses = np.sqrt(np.bincount(indices, weights, 256))[:, None]
        pulls = np.stack([np.bincount(indices, weights * miss, 256) for miss in misses.T], axis=1)
        equations = (terms * uses[..., None]).reshape(-1, len(table))
        table = words + np.linalg.lstsq(equations, (pulls / np.maximum(uses, 1)).ravel())[0]
    return min(tried)[1]


def _terms() -> Floats:
    """For each index and channel, a 1 for each of the three words that add up to it."""
    terms, index = np.zeros((256, 3, 40)), np.arange(256)
    for channel in range(3):
        terms[index, channel, index >> 4] = 1
        terms[index, channel, 16 + 3 * (index >> 2 & 3) + channel] = 1
        terms[index, channel, 28 + 3 * (index & 3) + channel] = 1
    return terms


def _first_table(points: Bytes, weights: Floats) -> Floats:
    """I and Q lie along the two directions in which what the greys leave varies most."""
    brightness = points.mean(axis=1)
    greys = _steps(brightness, weights, 16)
    rest = points - greys[np.abs(brightness[:, None] - greys).argmin(axis=1), None]
    mean = np.average(rest, axis=0, weights=weights)
    _, axes = np.linalg.eigh((rest - mean).T * weights @ (rest - mean))
    i, q = (_steps((rest - mean) @ axis, weights, 4)[:, None] * axis for axis in axes.T[:0:-1])
    return np.concatenate([greys, (i + mean).ravel(), q.ravel()])


def _steps(values: NDArray[np.floating], weights: Floats, count: int) -> Floats:
    """The values themselves if they are few. Otherwise, halfway between even steps and even shares."""
    distinct = np.unique(values.round(3))
    if len(distinct) <= count:
        return np.resize(distinct, count).astype(np.float64)
    middles = (np.arange(count) + 0.5) / count
    by_share = np.quantile(values, middles, weights=weights, method="inverted_cdf")
    return np.asarray((by_share + distinct[0] + middles * np.ptp(distinct)) / 2, np.float64)
