"""Makes lower levels: real chains stop early, which some engines refuse, and an emulator's pack has none."""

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


def chain_that_respects_alpha(rgba: Rgba) -> list[Rgba]:
    """Down to 1x1. Each colour counts as much as it is opaque, so that hidden ones do not bleed into edges."""
    chain, is_even = [rgba], bool((rgba[..., 3] == rgba[0, 0, 3]).all())
    while chain[-1].shape[:2] != (1, 1):
        half = _halve(chain[-1])
        if not is_even:
            _weigh_edges(chain[-1], half)
        chain.append(half)
    return chain


def _weigh_edges(level: Rgba, half: Rgba) -> None:
    """Where four alphas are equal, the plain mean is right."""
    height, width, _ = level.shape
    words = np.ascontiguousarray(level).view("<u4")[..., 0]
    corners = [words[rows, columns] for rows in _pairs(height) for columns in _pairs(width)]
    is_edge = (corners[0] ^ corners[1] | corners[0] ^ corners[2] | corners[0] ^ corners[3]) >= 1 << 24
    texels = np.stack([corner[is_edge] for corner in corners]).view(np.uint8).reshape(4, -1, 4).astype(np.float32)
    weights = texels[..., 3:]
    half[is_edge, :3] = (texels[..., :3] * weights).sum(axis=0) / weights.sum(axis=0) + 0.5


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
