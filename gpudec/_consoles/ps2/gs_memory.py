"""The Graphics Synthesizer's local memory, simulated with its block and column tables.

A page is 32 blocks, a block is 4 columns, and a column is 16 words of 32 bits.
The shaders reach the same addresses by bit arithmetic, and share nothing with this.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpudec._consoles.ps2.formats import CT16, CT32T, PSMCT16, PSMCT32, PSMT4, PSMT8
from gpudec._core.format import Format
from gpudec._core.layout import Level

WORDS_IN_COLUMN = 16
WORDS_IN_BLOCK = 64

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


def as_blocks(mode: Format, values: NDArray[Any]) -> NDArray[Any]:
    """A picture's blocks, in rows, each as memory holds it."""
    block_height, block_width = block_addresses(mode).shape
    blocks = values.reshape(len(values) // block_height, block_height, -1, block_width).swapaxes(1, 2)
    return blocks.reshape(-1, block_height * block_width).take(_block_order(mode), axis=1, mode="clip")


@cache
def _block_order(mode: Format) -> NDArray[np.intp]:
    return block_addresses(mode).ravel().argsort()


@cache
def _page_addresses(mode: Format) -> NDArray[np.intp]:
    """Where each texel of a page lies in it, counted in texels."""
    block, block_size = block_addresses(mode), WORDS_IN_BLOCK * 32 // mode.block_bits
    return np.block([[block + number * block_size for number in row] for row in _BLOCK_TABLES[mode]])


@cache
def _page_upload(mode: Format, upload_mode: Format) -> tuple[NDArray[np.intp], ...]:
    """For each texel of a page, the row and column of the uploaded pixel that holds it, and its lane in that."""
    upload = _page_addresses(upload_mode)
    pixel_at = upload.ravel().argsort()  # the game's upload
    address, lane = np.divmod(_page_addresses(mode), upload_mode.block_bits // mode.block_bits)  # the GS's read
    return *np.divmod(pixel_at[address], upload.shape[1]), lane


def stored_positions(mode: Format, level: Level) -> NDArray[np.intp]:
    """For each texel, its position in the file. Where every band of rows is alike, it covers one."""
    rows = max(level.order.band_height or 0, 8)  # odd and even columns differ, and each is 4 rows
    if level.order.band_height and level.height % rows == 0:
        return _band_positions(mode, Level(0, 0, level.width, rows, level.order))
    return _positions(mode, level)


@lru_cache(maxsize=16)
def _band_positions(mode: Format, band: Level) -> NDArray[np.intp]:
    return _positions(mode, band)


def _positions(mode: Format, level: Level) -> NDArray[np.intp]:
    return positions_at(mode, level, np.arange(level.width), np.arange(level.height)[:, None]).ravel()


def positions_at(mode: Format, level: Level, x: NDArray[np.intp], y: NDArray[np.intp]) -> NDArray[np.intp]:
    upload_mode = PSMCT16 if level.order == CT16 else PSMCT32
    rows, columns, lanes = _page_upload(mode, upload_mode)
    page_y, y = np.divmod(y, len(lanes))
    page_x, x = np.divmod(x, lanes.shape[1])
    step_y, step_x = _page_addresses(upload_mode).shape  # from one page's pixels to the next's
    upload_width = level.width // 2

    # Within a page the blocks are transposed, so a level under a page is uploaded with its sides exchanged.
    pages_across, pages_down = max(level.width // 128, 1), max(level.height // 128, 1)
    if mode == PSMCT16:
        upload_width = level.height if level.width % 64 or level.height % 64 else level.width
    elif level.order == CT32T:
        page_y, page_x = np.divmod(page_y * pages_across + page_x, pages_down)
        upload_width = level.height // 2
    elif mode == PSMT4 and upload_mode == PSMCT32:
        step_x, step_y = min(level.height, 128) // 2, min(level.width, 128) // 4
        upload_width = pages_across * step_x
    pixels = (page_y * step_y + rows[y, x]) * upload_width + page_x * step_x + columns[y, x]
    return np.asarray(pixels * (upload_mode.block_bits // mode.block_bits) + lanes[y, x])
