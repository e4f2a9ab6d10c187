"""Follows a guess at where a texture lies: fits it there, spreads it as far as it holds, and weighs the evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpudec._find.blocks import BLOCK, Comparison, Mask, PictureLevel, Placing, Sampler
from gpudec._find.spots import Floats

_REACHES = (1, 1, 2, 2, 3, 4, 6, 8, 12, 16)  # in blocks, by which each round looks further
_FINEST_DENSITY = 0.2  # texels for a pixel, below which a finer level of the picture tells nothing new


class Guess(NamedTuple):
    placing: Placing
    level: PictureLevel
    blocks: Mask  # where it should hold


class Sighting(NamedTuple):
    evidence: Floats  # for each block of the picture's level 0
    guess: Guess  # as it ended
    total: float  # from 1, it is seldom chance


def blocks_around(level: PictureLevel, x: float, y: float) -> Mask:
    blocks = np.zeros(level.shape, bool)
    row, column = (int(each / BLOCK) >> level.number for each in (y, x))
    top, left = max(min(row - 1, level.shape[0] - 3), 0), max(min(column - 1, level.shape[1] - 3), 0)
    blocks[top : top + 3, left : left + 3] = True
    return blocks


def settle(sampler: Sampler, guess: Guess) -> tuple[float, Guess]:
    """Fits it where it is. Returns how well it holds there."""
    placing, level, blocks = guess
    comparison = Comparison(level, sampler, placing, blocks)
    for least_fit in (0.25, 0.35, 0.4):
        if comparison.fits.clip(0).mean() < least_fit:
            return 0, guess
        placing = comparison.improved()
        comparison = Comparison(level, sampler, placing, blocks)
    return float(comparison.scores.clip(0).mean()), Guess(placing, level, blocks)


def spread(levels: Sequence[PictureLevel], sampler: Sampler, guess: Guess) -> Sighting | None:
    """Round by round, and then on the finest level that tells more. None if it holds nowhere."""
    placing, level, blocks = guess
    best_total, setbacks = 0.0, 0
    for reach in _REACHES:
        comparison = Comparison(level, sampler, placing, _widened(blocks, reach))
        evidence = _evidence_of(comparison)
        if not evidence.any():
            return None
        placing, blocks = comparison.improved(), evidence > 0
        setbacks += evidence.sum() < 1.03 * best_total
        best_total = max(best_total, evidence.sum())
        if setbacks == 2:
            break
    while level.number and _is_worth_a_finer_level(comparison):
        finer = levels[level.number - 1]
        level, blocks = finer, _resized(blocks, level, finer) > 0
        for _ in range(2):
            comparison = Comparison(level, sampler, placing, blocks)
            placing = comparison.improved()
    return _weigh(levels, sampler, Guess(placing, level, blocks))


def in_place_of(levels: Sequence[PictureLevel], sampler: Sampler, other: Sighting) -> Sighting:
    """A near copy, just where another texture was seen. It may be brighter or darker."""
    placing, level, blocks = other.guess
    gain = Comparison(level, sampler, Placing(placing.mapping), blocks).improved().gain
    return _weigh(levels, sampler, Guess(Placing(placing.mapping, gain), level, blocks))


def unproven(levels: Sequence[PictureLevel], guess: Guess) -> Sighting:
    """With next to no evidence, just where it was guessed."""
    evidence = _resized(guess.blocks, guess.level, levels[0]) * np.float32(1e-4)
    return Sighting(evidence, guess, float(evidence.sum()))


def _weigh(levels: Sequence[PictureLevel], sampler: Sampler, guess: Guess) -> Sighting:
    """On its own level and the next two, as noise may drown the finest."""
    evidence = np.zeros(levels[0].shape, np.float32)
    blocks = _widened(guess.blocks, 2)
    for level in levels[guess.level.number : guess.level.number + 3]:
        comparison = Comparison(level, sampler, guess.placing, _resized(blocks, guess.level, level) > 0)
        own = _evidence_of(comparison)
        weights, scores = own[comparison.rows, comparison.columns], comparison.scores
        agreement = scores.clip(0).sum() / (np.abs(scores).sum() + 1e-3)
        credit = agreement * comparison.roundness(weights) / (1 + 5 * comparison.colour_error(weights))
        evidence += credit * _resized(own, level, levels[0])
    evidence /= 0.2 * evidence.size**0.35  # about the most that chance gives, in a picture of this size
    return Sighting(evidence, guess, float(evidence.sum()))


def _is_worth_a_finer_level(comparison: Comparison) -> bool:
    densities = comparison.densities[comparison.fits > 0.3]
    return bool(len(densities) and np.median(densities) / 4 >= _FINEST_DENSITY)


def _evidence_of(comparison: Comparison) -> Floats:
    """A block counts only together with its neighbours, since one alone may fit by chance."""
    rows, columns = comparison.level.shape
    scores = np.zeros((rows + 2, columns + 2), np.float32)
    scores[comparison.rows + 1, comparison.columns + 1] = comparison.scores
    sums = scores[:-2] + scores[1:-1] + scores[2:]
    means = (sums[:, :-2] + sums[:, 1:-1] + sums[:, 2:]) / 9
    return np.where(scores[1:-1, 1:-1] > 0, means.clip(0), 0)


def _widened(blocks: Mask, reach: int) -> Mask:
    wider = blocks.copy()
    for _ in range(reach):
        wider[1:] |= wider[:-1]
        wider[:-1] |= wider[1:]
        wider[:, 1:] |= wider[:, :-1]
        wider[:, :-1] |= wider[:, 1:]
    return wider


def _resized(values: Floats | Mask, old: PictureLevel, new: PictureLevel) -> Floats:
    """For the blocks of another level, with the same sum."""
    factor = 2 ** abs(new.number - old.number)
    rows, columns = new.shape
    if new.number > old.number:
        groups = values[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor)
        return np.asarray(groups.sum(axis=(1, 3)), np.float32)
    resized = np.zeros(new.shape, np.float32)
    resized[: old.shape[0] * factor, : old.shape[1] * factor] = values.repeat(factor, 0).repeat(factor, 1) / factor**2
    return resized
