"""The Graphics Synthesizer's local memory, simulated with its block and column tables.

A page is 32 blocks, a block is 4 columns, and a column is 16 words of 32 bits.
The shaders reach the same addresses by bit arithmetic, and share nothing with this.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpudec._core.format import Format
from gpudec._families.ps2.formats import PSMCT16, PSMCT32, PSMT4, PSMT8, SWIZZLED

WORDS_IN_COLUMN = 16
WORDS_IN_BLOCK = 64
WORDS_IN_PAGE = 2048

_WIDE_BLOCK_TABLE = [
    [ 0,  1,  4,  5, 16, 17, 20, 21],
    [ 2,  3,  6,  7, 18, 19, 22, 23],
    [ 8,  9, 12, 13, 24, 25, 28, 29],
    [10, 11, 14, 15, 26, 27, 30, 31],
]  # fmt: skip
_TALL_BLOCK_TABLE = [
    [ 0,  2,  8, 10],
    [ 1,  3,  9, 11],
    [ 4,  6, 12, 14],
    [ 5,  7, 13, 15],
    [16, 18, 24, 26],
    [17, 19, 25, 27],
    [20, 22, 28, 30],
    [21, 23, 29, 31],
]  # fmt: skip
_BLOCK_TABLES = {
    PSMCT32: _WIDE_BLOCK_TABLE,
    PSMCT16: _TALL_BLOCK_TABLE,
    PSMT8: _WIDE_BLOCK_TABLE,
    PSMT4: _TALL_BLOCK_TABLE,
}
# The words of a column. The indexed modes have four rows to a column, of which two are rotated.
_STRAIGHT = np.array([
    [ 0,  1,  4,  5,  8,  9, 12, 13],
    [ 2,  3,  6,  7, 10, 11, 14, 15],
])  # fmt: skip
_ROTATED = np.array([
    [ 8,  9, 12, 13,  0,  1,  4,  5],
    [10, 11, 14, 15,  2,  3,  6,  7],
])  # fmt: skip


@cache
def block_addresses(mode: Format) -> NDArray[np.intp]:
    """Where each texel of a block lies in it, counted in texels."""
    per_word = 32 // mode.block_bits
    rows = []
    for column in range(4):
        if mode.block_bits >= 16:
            halves = [(_STRAIGHT, range(per_word))]
        else:
            upper, lower = (_ROTATED, _STRAIGHT) if column % 2 else (_STRAIGHT, _ROTATED)
            halves = [(upper, range(0, per_word, 2)), (lower, range(1, per_word, 2))]
        for words, lanes in halves:
            rows.append([(column * WORDS_IN_COLUMN + words) * per_word + lane for lane in lanes])
    return np.block(rows).astype(np.intp)


def as_blocks(mode: Format, values: NDArray[Any]) -> NDArray[Any] | None:
    """A picture's blocks, in rows, each as memory holds it. None if it is smaller than one."""
    block_height, block_width = block_addresses(mode).shape
    height, width = values.shape
    if height < block_height or width < block_width:
        return None
    blocks = values.reshape(height // block_height, block_height, -1, block_width).swapaxes(1, 2)
    return blocks.reshape(-1, block_height * block_width).take(_block_order(mode), axis=1, mode="clip")


@cache
def _block_order(mode: Format) -> NDArray[np.intp]:
    return block_addresses(mode).ravel().argsort()


def _page_row_addresses(mode: Format, pages: int) -> NDArray[np.intp]:
    """Where each texel of a picture one page high lies in memory, counted in texels."""
    per_word = 32 // mode.block_bits
    block = block_addresses(mode)
    page = np.block([[block + n * WORDS_IN_BLOCK * per_word for n in row] for row in _BLOCK_TABLES[mode]])
    return np.hstack([page + n * WORDS_IN_PAGE * per_word for n in range(pages)])


@lru_cache(maxsize=16)
def stored_positions(mode: Format, width: int) -> NDArray[np.intp]:
    """For each texel in one row of pages, its position in the file. Every row of pages is alike."""
    pages, per_word = width // SWIZZLED[mode].tile_width, 32 // mode.block_bits
    stored = np.arange(pages * WORDS_IN_PAGE * per_word).reshape(-1, per_word)
    memory = np.empty_like(stored)
    memory[_page_row_addresses(PSMCT32, pages).ravel()] = stored  # the game's upload
    return memory.ravel()[_page_row_addresses(mode, pages).ravel()]  # the GS's read
