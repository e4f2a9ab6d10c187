"""Twiddling in numpy. It nests 2x2 squares, where the shader interleaves bits."""

from functools import cache

import numpy as np

from gpudec._core.arrays import Positions


def twiddled_positions(width: int, height: int) -> Positions:
    """For each texel of `(height, width)`, which of the stored values it is."""
    side = min(width, height)
    return np.add.outer(_steps(height, side, 1), _steps(width, side, 2))


def twiddled_position(width: int, height: int, x: int, y: int) -> int:
    side = min(width, height)
    return int(_steps(height, side, 1)[y] + _steps(width, side, 2)[x])


@cache
def _steps(length: int, side: int, quarters: int) -> Positions:
    """Along one axis. In a square, its second half lies so many quarters on: 1 downwards, and 2 across."""
    steps = np.zeros(1, np.intp)
    while len(steps) < side:
        steps = np.concatenate([steps, steps + quarters * len(steps) ** 2])
    return np.add.outer(np.arange(length // side) * side * side, steps).ravel()
