"""Guesses a raw texture's layout: in the right one, a texel is most like its neighbours."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpudec._consoles.ps2.formats import CT32T, PSMCT16, PSMCT24, PSMCT32, PSMT4, PSMT8, PSP
from gpudec._consoles.ps2.gs_memory import positions_at
from gpudec._consoles.ps2.swizzles import swizzle_names_for, texel_order
from gpudec._core.arrays import Bytes, Positions
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Level
from gpudec._core.limits import MAX_SIDE

_FORMATS = (PSMT8, PSMT4, PSMCT16, PSMCT32, PSMCT24)  # the commoner wins a tie
_LEAST_SIDE = 8
_SAMPLES = 8192
_ROUGH_SAMPLES = 512  # enough to tell the few that deserve a closer look
_CLOSER_LOOKS = 64
_NEAR_TIE = 0.002  # of the score, for each halving of a square, so that sampling does not break a true tie


class Guess(NamedTuple):
    format: Format
    width: int
    height: int
    swizzle: str


def guess_layouts(data: bytes, top: int, *, may_leave_a_rest: bool) -> list[Guess]:
    """Likeliest first."""
    stored = np.frombuffer(data, np.uint8)
    points = np.random.default_rng(0).random((2, _SAMPLES))
    candidates = list(_candidates(len(data), may_leave_a_rest))
    candidates.sort(key=lambda guess: _rank(guess, stored, points[:, :_ROUGH_SAMPLES]))
    return sorted(candidates[: max(_CLOSER_LOOKS, top)], key=lambda guess: _rank(guess, stored, points))[:top]


def _candidates(size: int, may_leave_a_rest: bool) -> Iterator[Guess]:
    for format in _FORMATS:
        count, rest = divmod(size * 8, format.block_bits)
        for width in range(_LEAST_SIDE, min(count // _LEAST_SIDE, MAX_SIDE) + 1, 2):
            height = count // width
            if rest == 0 and count % width == 0:
                heights = [height]
            elif may_leave_a_rest and width.bit_count() == 1:
                heights = [height - height % multiple for multiple in (8, 16, 64, 128)]
            else:
                continue
            for swizzle in swizzle_names_for(format):
                guesses = (Guess(format, width, height, swizzle) for height in heights)
                if guess := next(filter(_is_worth_trying, guesses), None):
                    yield guess


def _is_worth_trying(guess: Guess) -> bool:
    format, width, height, swizzle = guess
    order = texel_order(swizzle, format, width, height)
    if order == CT32T and (width == height or max(width, height) <= 128):
        return False  # the same as ct32
    if order == PSP and (format == PSMCT24 or width * format.block_bits == 128):
        return False  # the PSP has no such format; and one tile across is the same as rows
    return order is not None and _LEAST_SIDE <= height <= MAX_SIDE


def _rank(guess: Guess, stored: Bytes, points: np.ndarray) -> tuple[float, float]:
    oblongness = abs(math.log2(guess.width / guess.height))
    oddness = oblongness + (guess.width.bit_count() > 1) + (guess.height.bit_count() > 1)
    return _roughness(guess, stored, points) * (1 + _NEAR_TIE * oddness), oddness


def _roughness(guess: Guess, stored: Bytes, points: np.ndarray) -> float:
    """The mean difference from a texel to its left and upper neighbours, as a share of each channel's range."""
    x = (points[0] * (guess.width - 1)).astype(np.intp) + 1
    y = (points[1] * (guess.height - 1)).astype(np.intp) + 1
    positions = _positions(guess, np.stack([x, x - 1, x]), np.stack([y, y, y - 1]))
    own, *neighbours = _channels(guess.format, stored, positions)
    return float(np.mean([np.abs(own - neighbour).mean() for neighbour in neighbours]))


def _positions(guess: Guess, x: Positions, y: Positions) -> Positions:
    format, width, height, swizzle = guess
    order = texel_order(swizzle, format, width, height)
    assert order is not None
    if order == ROWS:
        return y * width + x
    if order == PSP:
        tile_width = 128 // format.block_bits
        return y // 8 * 8 * width + x // tile_width * 8 * tile_width + y % 8 * tile_width + x % tile_width
    return positions_at(format, Level(0, 0, width, height, order), x, y)


def _channels(format: Format, stored: Bytes, positions: Positions) -> np.ndarray:
    """From 0 to 1, along a last axis."""
    if format == PSMT4:
        return np.asarray((stored[positions >> 1] >> (positions & 1) * 4 & 15)[..., None] / 15)
    size = format.block_bits // 8
    texels = stored[positions[..., None] * size + np.arange(size)]
    if format != PSMCT16:
        return np.asarray(texels / 255)
    values = texels[..., :1] | texels[..., 1:].astype(np.intp) << 8
    return np.asarray((values >> np.array([0, 5, 10]) & 31) / 31)
