"""A texture reduced to the mean RGBA of 8x8 cells, for the search by picture. This is the shader's oracle.

Cell i of a side of n texels starts at texel i * n // 8. It reaches to the next cell, and has at least one texel.
"""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Rgba

CELLS = 8
Descriptor: TypeAlias = NDArray[np.float64]  # (8, 8, 4), or a stack of those

_MOST_ROWS_IN_16_BITS = 257


def describe(rgba: Rgba) -> Descriptor:
    height, width, _ = rgba.shape
    if height % CELLS == 0 and height <= CELLS * _MOST_ROWS_IN_16_BITS:  # several times faster
        bands = np.add.reduce(rgba.reshape(CELLS, -1, width, 4), 1, np.uint16)
    else:
        bands = np.stack([rgba[is_inside].sum(axis=0) for is_inside in _cells_of(height).astype(bool)])
    sums: Descriptor = _cells_of(width) @ bands
    sums /= texels_in_cells(width, height)
    return sums


@lru_cache(maxsize=256)
def texels_in_cells(width: int, height: int) -> Descriptor:
    counts = np.outer(_cells_of(height).sum(axis=1), _cells_of(width).sum(axis=1))
    return np.repeat(counts[..., None], 4, axis=2)


@lru_cache(maxsize=64)
def _cells_of(side: int) -> NDArray[np.float64]:
    """A row for each cell, with 1 for each of its texels."""
    cells = np.zeros((CELLS, side))
    for number, cell in enumerate(cells):
        start, end = number * side // CELLS, (number + 1) * side // CELLS
        cell[start : max(end, start + 1)] = 1
    return cells
