"""Pictures as blocks of texels, for the formats that store them so."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Mask
from gpudec._core.format import divide_up
from gpudec._core.layout import Level


def split_into_blocks(picture: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    """`(rows, columns, height, width, ...)`. The last row and column are repeated to fill whole blocks."""
    padding = [(0, -picture.shape[0] % height), (0, -picture.shape[1] % width)]
    if padding != [(0, 0), (0, 0)]:
        picture = np.pad(picture, padding + [(0, 0)] * (picture.ndim - 2), mode="edge")
    return picture.reshape(len(picture) // height, height, -1, width, *picture.shape[2:]).swapaxes(1, 2)


def join_blocks(blocks: NDArray[Any]) -> NDArray[Any]:
    rows, columns, height, width, *channels = blocks.shape
    return blocks.swapaxes(1, 2).reshape(rows * height, columns * width, *channels)


def untouched_blocks(is_untouched: Mask, number: int, level: Level, width: int, height: int) -> Mask:
    """For each block of a level, whether all that it covers of level 0 is untouched."""
    covered_height, covered_width = (
        min(height << number, len(is_untouched)),
        min(width << number, is_untouched.shape[1]),
    )
    is_whole: Mask = np.asarray(split_into_blocks(is_untouched, covered_width, covered_height).all(axis=(2, 3)))
    return is_whole[: divide_up(level.height, height), : divide_up(level.width, width)]
