"""CMPR in numpy. A block of 4x4 texels is two RGB565 ends, and a 2-bit code for each texel.

code   if the first end is the greater   otherwise
0, 1   the ends, a and b                 the same
2      (5a + 3b) / 8                     (a + b) / 2
3      (3a + 5b) / 8                     (a + b) / 2, with alpha 0
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._consoles.blocks import join_blocks, split_into_blocks, untouched_blocks
from gpudec._consoles.colours import as_colours, as_rgba, colours_of, nearest_values
from gpudec._consoles.gamecube.cmpr_exact import exact_ends
from gpudec._consoles.gamecube.formats import RGB565
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Mask, Positions, Rgba, Values
from gpudec._core.format import divide_up
from gpudec._core.layout import Level

Floats: TypeAlias = NDArray[np.float32]

_BLOCK = np.dtype([("ends", ">u2", 2), ("rows", np.uint8, 4)])
_CODE_SHIFTS = np.array([6, 4, 2, 0], np.uint8)  # the leftmost texel's code is at the top of its row's byte

# How much of the second end each code holds.
_FOUR_COLOURS = np.array([0, 1, 3 / 8, 5 / 8], np.float32)
_THREE_COLOURS = np.array([0, 1, 1 / 2, 1 / 2], np.float32)
_HIDDEN_WEIGHT = 0.02  # of a transparent texel's colour, which shows only when filtered
_FORBIDDEN = 1e9
_ROUNDS = 3
_BLOCKS_AT_ONCE = 4096


def decode_level(data: bytes, level: Level, alpha: Alpha) -> Rgba:
    blocks = join_blocks(_tiles(data, level))
    colours = as_colours(_palettes(blocks["ends"].reshape(-1, 2)))
    if alpha == "opaque":
        colours |= np.uint32(0xFF000000)
    codes = blocks["rows"].reshape(-1, 4, 1) >> _CODE_SHIFTS & 3
    texels = np.take_along_axis(colours, codes.reshape(-1, 16), axis=1).reshape(*blocks.shape, 4, 4)
    return as_rgba(np.ascontiguousarray(join_blocks(texels)[: level.height, : level.width]))


def encode_levels(data: bytearray, levels: Sequence[Level], pictures: Sequence[Rgba], is_untouched: Mask) -> None:
    """A block that the edit does not reach keeps its bytes."""
    for number, (level, picture) in enumerate(zip(levels, pictures, strict=True)):
        rows, columns = np.nonzero(~untouched_blocks(is_untouched, number, level, 4, 4))
        texels, tiles = split_into_blocks(picture, 4, 4), _tiles(data, level)
        for start in range(0, len(rows), _BLOCKS_AT_ONCE):
            y, x = rows[start : start + _BLOCKS_AT_ONCE], columns[start : start + _BLOCKS_AT_ONCE]
            tiles[y // 2, x // 2, y % 2, x % 2] = _BlockFitter(texels[y, x].reshape(-1, 16, 4)).fit()


def _tiles(data: bytes | bytearray, level: Level) -> NDArray[np.void]:
    """A view of the level's bytes. A tile is 2x2 blocks."""
    blocks = np.frombuffer(data, _BLOCK, level.size // _BLOCK.itemsize, level.offset)
    return blocks.reshape(-1, divide_up(level.width, 8), 2, 2)


def _palettes(ends: Values) -> Rgba:
    """For each pair of ends, the colours of the four codes."""
    a, b = as_rgba(colours_of(RGB565, ends, "scaled")).astype(np.uint16).swapaxes(0, 1)
    has_four = (ends[:, 0] > ends[:, 1])[:, None]
    third = np.where(has_four, (5 * a + 3 * b) // 8, (a + b) // 2)
    fourth = np.where(has_four, (3 * a + 5 * b) // 8, third * np.array([1, 1, 1, 0], np.uint16))
    return np.stack([a, b, third, fourth], axis=1).astype(np.uint8)


class _Fit(NamedTuple):
    ends: Values
    codes: Positions
    error: Floats


class _BlockFitter:
    """Starts from each block's main axis, and in turn picks the codes and solves for the ends, in both modes."""

    def __init__(self, texels: Rgba) -> None:
        self._texels = texels
        self._colours = texels[..., :3].astype(np.float32)
        self._is_hidden = texels[..., 3] < 128
        self._weights = np.where(self._is_hidden, _HIDDEN_WEIGHT, 1).astype(np.float32)

    def fit(self) -> NDArray[np.void]:
        first, second = self._extremes()
        # The extremes may be blends, if the picture came from CMPR and the block did not use its ends.
        starts = [(first, second), (first + (first - second) * 0.6, second), (first, second + (second - first) * 0.6)]
        fits = []
        for shares in (_FOUR_COLOURS, _THREE_COLOURS):
            for start in starts:
                fit = self._try(np.stack(start, axis=1), shares)
                fits.append(fit)
                for _ in range(_ROUNDS if start is starts[0] else 1):
                    fit = self._try(self._solve(shares[fit.codes]), shares)
                    fits.append(fit)
        best = np.argmin([fit.error for fit in fits], axis=0), np.arange(len(first))

        blocks = np.empty(len(first), _BLOCK)
        ends = np.array([fit.ends for fit in fits])[best]
        codes: Bytes = np.array([fit.codes for fit in fits], np.uint8)[best]
        self._make_exact(ends, codes, np.flatnonzero(np.array([fit.error for fit in fits])[best]))
        blocks["ends"] = ends
        blocks["rows"] = (codes.reshape(-1, 4, 4) << _CODE_SHIFTS).sum(axis=2)
        return blocks

    def _make_exact(self, ends: Values, codes: Bytes, inexact: Positions) -> None:
        """It stops at the first block that cannot be, as then the picture did not come from CMPR."""
        for block in inexact:
            texels = self._texels[block]
            choices = exact_ends(set(map(tuple, texels.tolist())))
            if not choices:
                return
            is_equal = (_palettes(np.array(choices))[:, None] == texels[:, None]).all(axis=-1)  # choice, texel, code
            for choice in np.flatnonzero(is_equal.any(axis=2).all(axis=1))[:1]:
                ends[block], codes[block] = choices[choice], is_equal[choice].argmax(axis=1)

    def _extremes(self) -> tuple[Floats, Floats]:
        """The two texels that lie farthest apart along the block's main axis."""
        weights = self._weights[..., None]
        offsets = self._colours - (self._colours * weights).sum(axis=1, keepdims=True) / weights.sum(
            axis=1, keepdims=True
        )
        axis = np.linalg.eigh((offsets * weights).swapaxes(1, 2) @ offsets)[1][..., -1:]
        along = (offsets @ axis)[..., 0]
        block = np.arange(len(along))
        return self._colours[block, along.argmin(axis=1)], self._colours[block, along.argmax(axis=1)]

    def _try(self, ends_rgb: Floats, shares: Floats) -> _Fit:
        rgba = np.pad(ends_rgb.round().clip(0, 255).astype(np.uint8), ((0, 0), (0, 0), (0, 1)))
        ends = np.sort(nearest_values(RGB565, rgba, "scaled"), axis=1)
        if shares is _FOUR_COLOURS:
            ends = ends[:, ::-1]
        palettes = _palettes(ends)
        entries = palettes[..., :3].astype(np.float32)
        # |texel - entry|², multiplied out.
        errors = np.square(entries).sum(axis=2)[:, None] - 2 * self._colours @ entries.swapaxes(1, 2)
        errors += np.square(self._colours).sum(axis=2, keepdims=True)
        errors[self._is_hidden[..., None] != (palettes[:, None, :, 3] == 0)] = _FORBIDDEN
        return _Fit(ends, errors.argmin(axis=2), (errors.min(axis=2) * self._weights).sum(axis=1))

    def _solve(self, share_of_second: Floats) -> Floats:
        """The ends that fit best by least squares. Where the codes leave them open, they stay at the mean."""
        mean = self._colours.mean(axis=1, keepdims=True)
        shares = np.stack([1 - share_of_second, share_of_second], axis=1)
        weighted = shares * self._weights[:, None]
        normal = weighted @ shares.swapaxes(1, 2) + np.eye(2, dtype=np.float32) * 1e-5
        ends: Floats = mean + np.linalg.solve(normal, weighted @ (self._colours - mean))
        return ends
