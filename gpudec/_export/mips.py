"""Real chains stop early, and some engines refuse those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gpudec._model.texture import Bytes

_ROUNDING = np.uint64(0x0002_0002_0002_0002)


def completed(levels: Sequence[Bytes]) -> list[Bytes]:
    """The same levels, and more down to 1x1."""
    chain = list(levels)
    while chain[-1].shape[:2] != (1, 1):
        chain.append(_halved(chain[-1]))
    return chain


def _halved(level: Bytes) -> Bytes:
    """The mean of each 2x2. A side of 1 counts twice, and an odd last row or column is dropped."""
    height, width, _ = level.shape
    rows = level[: max(height - 1, 1) : 2].astype("<u2")
    rows += level[height > 1 :: 2]
    texels = rows.view("<u8")  # four sums to a word
    sums = texels[:, : max(width - 1, 1) : 2] + texels[:, width > 1 :: 2]
    sums += _ROUNDING
    sums >>= 2
    return np.asarray(sums.view("<u2"), np.uint8)
