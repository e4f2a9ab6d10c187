"""Lays a texture over the picture, and compares the two in blocks of 6x6 pixels.

Each block has a brightness and a slope of its own taken out, so light, shade and fog change little.
"""

from ctypes import c_size_t, c_void_p
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Rgba
from gpudec._core.loops import Loop
from gpudec._find.looks import halved
from gpudec._find.spots import Floats, Numbers
from gpudec._find.views import Matrix

Mask: TypeAlias = NDArray[np.bool_]  # of a level's blocks

BLOCK = 6
_DRAW_BLOCKS = Loop("draw_blocks", None, c_void_p, c_size_t, c_size_t, *[c_void_p] * 3, c_size_t, c_void_p, c_void_p)
_NOISE = 3 * BLOCK**2 * 1.3**2  # a block's sum of squares, from dithering and JPEG alone
_Y, _X = np.mgrid[:BLOCK, :BLOCK].reshape(2, -1)
_PLANES = np.stack([_X, _Y, np.ones(BLOCK**2)], axis=1)
# Matrices that act on a block's 36 pixels.
_FLATTEN = (np.eye(BLOCK**2) - _PLANES @ np.linalg.pinv(_PLANES)).astype(np.float32)
_MEAN = np.full(BLOCK**2, 1 / BLOCK**2, np.float32)
_SLOPES = np.array(np.gradient(np.eye(BLOCK**2).reshape(-1, BLOCK, BLOCK), axis=(1, 2)), np.float32)
_SLOPE_Y, _SLOPE_X = _SLOPES.reshape(2, BLOCK**2, -1) @ _FLATTEN
# One over the square of the step to expect in each of a homography's eight numbers. Few blocks cannot tell them all.
_STIFFNESS = np.diag(1 / np.array([0.2, 0.2, 2, 0.2, 0.2, 2, 0.004, 0.004]) ** 2)
_LEAST_GAIN, _MOST_GAIN = 0.1, 3.0
_DARK = 12  # added to colours, so that those of dark blocks count less


class PictureLevel:
    """The picture, halved `number` times."""

    def __init__(self, number: int, rgba: Rgba) -> None:
        self.number = number
        self.shape = rows, columns = len(rgba) // BLOCK, rgba.shape[1] // BLOCK
        blocks = rgba[: rows * BLOCK, : columns * BLOCK, :3].reshape(rows, BLOCK, columns, BLOCK, 3)
        pixels = blocks.transpose(0, 2, 4, 1, 3).reshape(rows, columns, 3, -1).astype(np.float32)
        self.means, self.details = _times(pixels, _MEAN), _times(pixels, _FLATTEN)
        self.to_picture = np.diag([2.0**number, 2.0**number, 1])


def picture_levels(picture: Rgba) -> list[PictureLevel]:
    levels: list[PictureLevel] = []
    while min(picture.shape[:2]) >= 2 * BLOCK:
        levels.append(PictureLevel(len(levels), picture))
        picture = halved(picture[None])[0]
    return levels


class Sampler:
    def __init__(self, look: Rgba) -> None:
        self.height, self.width, _ = look.shape
        self.has_alpha = bool(look[..., 3].min() < 255)
        levels = [look[None]]
        while min(levels[-1].shape[1:3]) >= 2:
            levels.append(halved(levels[-1]))
        self._texels = np.concatenate([level.ravel() for level in levels])

    def draw(self, mapping: Matrix, rows: Numbers, columns: Numbers) -> tuple[Floats, Floats]:
        """Four planes for each block, and how many texels one of its pixels covers."""
        drawn, densities = np.zeros((len(rows), 4, BLOCK**2), np.float32), np.empty(len(rows), np.float32)
        inputs = np.ascontiguousarray(mapping), np.ascontiguousarray(rows), np.ascontiguousarray(columns)
        size, addresses = (self.width, self.height), [each.ctypes.data for each in inputs]
        _DRAW_BLOCKS(self._texels.ctypes.data, *size, *addresses, len(rows), drawn.ctypes.data, densities.ctypes.data)
        return drawn, densities


class Placing(NamedTuple):
    mapping: Matrix  # 3x3, from the picture's pixels to the texture, which is 1 wide and 1 high
    gain: float = 0  # how much of the texture's contrast the picture has. 0 until that is known.


class Comparison:
    """Of some blocks. `fits` is the logarithm of how much less detail is left once the texture's is taken away."""

    def __init__(self, level: PictureLevel, sampler: Sampler, placing: Placing, blocks: Mask) -> None:
        self.level, self._placing = level, placing
        self.rows, self.columns = np.nonzero(blocks)
        self._drawn, self.densities = sampler.draw(placing.mapping @ level.to_picture, self.rows, self.columns)
        self._seen = seen = level.details[self.rows, self.columns]
        details = _times(self._drawn, _FLATTEN)
        colours = details[:, :3]
        if sampler.has_alpha:  # what shows through is taken to be of one colour in each block
            outline = details[:, 3:] / np.sqrt(_dot(details[:, 3:], details[:, 3:]) + 8 * _NOISE)[:, None, None]
            seen = seen - (seen @ outline.mT) * outline
            colours = colours - (colours @ outline.mT) * outline
        self._seen_besides_outline = seen
        self._contrasts = _dot(colours, colours)
        self._gains = _dot(seen, colours) / (self._contrasts + 1)
        lowest, highest = (placing.gain / 2, placing.gain * 2) if placing.gain else (_LEAST_GAIN, _MOST_GAIN)
        self._left = seen - self._gains.clip(lowest, highest)[:, None, None] * colours
        self._misfits = _dot(self._left, self._left) + _NOISE
        self._details = _dot(self._seen, self._seen) + _NOISE
        self.fits = np.log(self._details / self._misfits)

    @cached_property
    def scores(self) -> Floats:
        """Above 0 where the texture fits better than by chance. An enlarged texture's blocks tell less.

        So does an outline, which takes any colours.
        """
        fits_of_colours = np.log(
            (_dot(self._seen_besides_outline, self._seen_besides_outline) + _NOISE) / self._misfits
        )
        fits = 0.3 * self.fits + 0.7 * fits_of_colours
        by_chance = np.minimum(0.15 * np.log(self._details / _NOISE), 0.45)
        return np.asarray((fits.clip(-0.5, 3.5) - by_chance) * np.minimum(self.densities, 1), np.float32)

    def roundness(self, weights: Floats) -> float:
        """0 if all its edges run one way, and 1 if they run every way. Any straight edge fits any other."""
        across, down = self._slopes()
        products = np.array([_dot(across, across), _dot(across, down), _dot(down, down)])
        xx, xy, yy = products @ (weights / (products[0] + products[2] + 1))
        return float(4 * max(xx * yy - xy**2, 0) / ((xx + yy) ** 2 + 1e-9))

    def colour_error(self, weights: Floats) -> float:
        """How far the blocks' mean colours are from the texture's, in hue and in brightness."""
        means = _times(self._drawn, _MEAN)
        seen = self.level.means[self.rows, self.columns] + _DARK
        drawn = means[:, :3] * self._placing.gain + _DARK
        cosines = (seen * drawn).sum(axis=1) / np.linalg.norm(seen, axis=1) / np.linalg.norm(drawn, axis=1)
        errors = np.arccos(cosines.clip(0, 1)) + np.abs(np.log(seen.sum(axis=1) / drawn.sum(axis=1)))
        opaque_weights = weights * (means[:, 3] / 255) ** 4
        return float(errors @ opaque_weights / (opaque_weights.sum() + 1e-3))

    def improved(self) -> Placing:
        """After one step of Gauss-Newton, in which the blocks that fit count most."""
        trust = self.fits.clip(0, 1)
        if trust.sum() < 0.05:
            return self._placing
        x, y = (self.columns + 0.5) * BLOCK, (self.rows + 0.5) * BLOCK
        middle_x, middle_y = x @ trust / trust.sum(), y @ trust / trust.sum()
        normal, pull = self._equations(x - middle_x, y - middle_y, 30 * trust / (self._misfits + self._details / 5))
        to_picture = self.level.to_picture @ [[1, 0, middle_x], [0, 1, middle_y], [0, 0, 1]]
        depth = self._placing.mapping[2] @ to_picture
        pull[6:] -= _STIFFNESS[6, 6] * depth[:2] / depth[2]  # towards no perspective at all
        step = np.linalg.solve(normal + _STIFFNESS, pull)
        change = np.eye(3) + np.append(step, 0).reshape(3, 3)
        gain = float(self._gains @ (trust * self._contrasts) / (trust @ self._contrasts + 1))
        mapping = self._placing.mapping @ to_picture @ change @ np.linalg.inv(to_picture)
        return Placing(mapping, min(max(gain, _LEAST_GAIN), _MOST_GAIN))

    def _equations(self, x: Matrix, y: Matrix, weights: Floats) -> tuple[Matrix, Matrix]:
        """Of least squares, for the step that takes away most of what is left."""
        across, down = self._slopes()
        xx, xy, yy = weights * _dot(across, across), weights * _dot(across, down), weights * _dot(down, down)
        zero, one = np.zeros_like(x), np.ones_like(x)
        # How each of the eight numbers moves each block.
        moves_x = np.array([x, y, one, zero, zero, zero, -x * x, -x * y])
        moves_y = np.array([zero, zero, zero, x, y, one, -x * y, -y * y])
        normal = (moves_x * xx + moves_y * xy) @ moves_x.T + (moves_x * xy + moves_y * yy) @ moves_y.T
        return normal, moves_x @ (weights * _dot(across, self._left)) + moves_y @ (weights * _dot(down, self._left))

    def _slopes(self) -> tuple[Floats, Floats]:
        explained = self._seen - self._left
        return _times(explained, _SLOPE_X), _times(explained, _SLOPE_Y)


def _times(blocks: Floats, matrix: Floats) -> Floats:
    return (blocks.reshape(-1, BLOCK**2) @ matrix).reshape(*blocks.shape[:-1], *matrix.shape[1:])


def _dot(first: Floats, second: Floats) -> Floats:
    """For each block."""
    sums: Floats = np.einsum("ijk,ijk->i", first, second)
    return sums
