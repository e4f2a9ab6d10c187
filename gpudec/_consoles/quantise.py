"""Chooses a palette with alpha, or a codebook: a split by variance, refined by k-means."""

import heapq
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._consoles.colours import as_colours, as_rgba
from gpudec._core.arrays import Bytes, Positions, Rgba

Floats: TypeAlias = NDArray[np.float64]

_MOST_SAMPLES = 1 << 14
_ROUNDS = 6
_ROWS_AT_ONCE = 512  # their distances stay in the cache


def nearest_entries(rgba: Rgba, palette: Rgba) -> NDArray[np.intp]:
    """For each texel, the first of the entries nearest to it."""
    colours, places = np.unique(as_colours(rgba), return_inverse=True)
    return nearest_rows(as_rgba(colours), palette)[places].reshape(rgba.shape[:-1])


def quantise(rgba: Rgba, size: int, snap: Callable[[Rgba], Rgba]) -> Rgba:
    """Up to `size` colours that `snap` allows: the picture's own, if they are few enough."""
    colours, counts = np.unique(as_colours(snap(rgba)), return_counts=True)
    return cluster(as_rgba(colours), counts, size, snap)


def cluster(points: Bytes, counts: Positions, size: int, snap: Callable[[Bytes], Bytes]) -> Bytes:
    """Up to `size` rows that `snap` allows, near to the points, which are distinct and each occur `counts` times."""
    if len(points) <= size:
        return points
    weights = counts.astype(float)
    if len(points) > _MOST_SAMPLES:  # keep the common ones, and let each of some rare ones stand for several
        chances = np.minimum(counts * (_MOST_SAMPLES / len(points)), 1)
        taken = np.random.default_rng(0).random(len(points)) < chances
        points, weights = points[taken], (counts / chances)[taken]
    palette = snap(_split(points.astype(float), weights, size).round().astype(np.uint8))
    for _ in range(_ROUNDS):
        owners = nearest_rows(points, palette)
        totals = np.bincount(owners, weights, len(palette))
        sums = np.stack([np.bincount(owners, weights * channel, len(palette)) for channel in points.T], axis=1)
        means = (sums / np.maximum(totals, 1)[:, None]).round().astype(np.uint8)
        idle = np.flatnonzero(totals == 0)  # they go to the points that are served worst
        errors = weights * ((points.astype(float) - palette[owners]) ** 2).sum(axis=1)
        means[idle] = points[np.argsort(-errors)[: len(idle)]]
        palette = snap(means)
    return palette


def nearest_rows(colours: Bytes, palette: Bytes) -> Positions:
    """Rows are colours, or blocks of up to four of them."""
    # |c - p|² less the |c|² that all entries share. float32 holds these integers exactly.
    entries = palette.astype(np.float32)
    factors = np.vstack([-2 * entries.T, (entries**2).sum(axis=1)])
    rows = np.hstack([colours, np.ones((len(colours), 1), np.uint8)]).astype(np.float32)
    blocks = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    return np.concatenate([(block @ factors).argmin(axis=1) for block in blocks])


def _split(points: Floats, weights: Floats, size: int) -> Floats:
    """Halve the group with the most error, across its main axis, until there are enough. Returns their means."""
    groups: list[tuple[float, int, NDArray[np.intp], Floats, Floats]] = []

    def add(members: NDArray[np.intp]) -> None:
        own, weight = points[members], weights[members]
        mean = weight @ own / weight.sum()
        scatter = (own - mean).T * weight @ (own - mean)
        heapq.heappush(groups, (-scatter.trace(), int(members[0]), members, mean, scatter))

    add(np.arange(len(points)))
    while len(groups) < size and len(groups[0][2]) > 1:
        _, _, members, mean, scatter = heapq.heappop(groups)
        side = (points[members] - mean) @ np.linalg.eigh(scatter)[1][:, -1] > 0
        add(members[side])
        add(members[~side])
    return np.array([group[3] for group in groups])
