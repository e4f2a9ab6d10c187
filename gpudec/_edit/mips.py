"""Remakes the lower levels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gpudec._core.layout import Level

_LEAST_WEIGHT = 1e-6  # so that where all is transparent, the colours are still averaged


def remake_levels(rgba: NDArray[np.uint8], levels: Sequence[Level]) -> list[NDArray[np.uint8]]:
    """The picture, then averages weighted by alpha, so that hidden colours do not bleed into edges."""
    chain = [rgba]
    if levels[1:]:
        sums = rgba.astype(np.float32)
        sums[..., 3] += _LEAST_WEIGHT
        sums[..., :3] *= sums[..., 3:]
    for level in levels[1:]:
        down, across = min(sums.shape[0], 2), min(sums.shape[1], 2)
        blocks = sums[: level.height * down, : level.width * across]
        sums = blocks.reshape(level.height, down, level.width, across, 4).mean(axis=(1, 3))
        chain.append((np.dstack([sums[..., :3] / sums[..., 3:], sums[..., 3:]]) + 0.5).astype(np.uint8))
    return chain
