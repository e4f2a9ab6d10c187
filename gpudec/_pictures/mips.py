"""Real chains stop early, and some engines refuse those."""

from collections.abc import Sequence

import numpy as np

from gpudec._core.arrays import Rgba

_ROUNDING = np.uint64(0x0002_0002_0002_0002)


def complete_chain(levels: Sequence[Rgba]) -> list[Rgba]:
    """The same levels, and more down to 1x1."""
    chain = list(levels)
    while chain[-1].shape[:2] != (1, 1):
        chain.append(_halve(chain[-1]))
    return chain


def _halve(level: Rgba) -> Rgba:
    """The mean of each 2x2."""
    height, width, _ = level.shape
    upper, lower = _pairs(height)
    left, right = _pairs(width)
    rows = level[upper].astype("<u2")
    rows += level[lower]
    texels = rows.view("<u8")  # a texel's four sums are one word, and none can carry into the next
    sums = texels[:, left] + texels[:, right]
    sums += _ROUNDING
    sums >>= 2
    return np.asarray(sums.view("<u2"), np.uint8)


def _pairs(side: int) -> tuple[slice, slice]:
    """The first and the second of each pair. A side of 1 counts twice, and an odd last one is dropped."""
    if side == 1:
        return slice(1), slice(1)
    return slice(0, side - 1, 2), slice(1, side, 2)
