"""The strongest spots of a picture, each with a vector that describes what lies around it.

A spot is a peak of the Hessian's determinant, at one fixed scale. A texture is looked at once for each of its mips,
which is cheap, and the picture makes up for that by trying the scales and slants in between.

Every sum is of small whole numbers, so no result depends on the pictures that share its batch.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pictures: TypeAlias = NDArray[np.uint8]  # (count, height, width, 4)
Vectors: TypeAlias = NDArray[np.uint8]  # (count, VECTOR_SIZE), around 128
Floats: TypeAlias = NDArray[np.float32]
Numbers: TypeAlias = NDArray[np.intp]

VECTOR_SIZE = 32
# The vector's first values are the patch's waves: half periods along the spot's direction, and across it.
WAVES = sorted(np.ndindex(8, 8), key=lambda wave: (wave[0] ** 2 + wave[1] ** 2, wave))[1 : VECTOR_SIZE - 1]
_WAVE_SCALE = 200
_HUE_SCALE = 150  # for its last two
_BLUR_STEPS = 8
_SAMPLES, _SPACING = 10, 1.6  # along each side of a patch
_REACH = 13  # of a turned patch's corner
_FAINTEST = 320


class Spots(NamedTuple):
    picture: Numbers  # in rising order
    x: Floats
    y: Floats
    angle: Floats
    vectors: Vectors


def find_spots(pictures: Pictures, cell: int, *, wraps: bool) -> Spots:
    """The strongest of each square cell."""
    margin = _REACH + _BLUR_STEPS // 2
    margins = (0, 0), (margin, margin), (margin, margin)
    smooth = _blurred(np.pad(greys_of(pictures), margins, "wrap" if wraps else "edge"))
    rim = _REACH - 3
    picture, x, y = _peaks(_hessian(smooth[:, rim:-rim, rim:-rim]), cell)
    angle, waves = _describe(smooth, picture, x + _REACH, y + _REACH)
    values = np.concatenate([waves * _WAVE_SCALE, _hues(pictures, picture, x, y) * _HUE_SCALE], axis=1)
    return Spots(picture, x, y, angle, (values + 128).clip(0, 255).astype(np.uint8))


def greys_of(pictures: Pictures) -> NDArray[np.uint16]:
    red, green, blue = (pictures[..., channel].astype(np.uint16) for channel in range(3))
    return np.asarray((5 * red + 9 * green + 2 * blue) >> 4, np.uint16)


def mirrored(vectors: Vectors) -> Vectors:
    """As they would be in the picture's mirror image."""
    changes_sign = np.array([across % 2 for _, across in WAVES] + [0, 0], bool)
    return np.where(changes_sign, ~vectors, vectors)


def _blurred(sums: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Binomially, and 256 times as bright."""
    for step in range(_BLUR_STEPS):
        if step >= 4:
            sums >>= 2
        sums = sums[:, 1:] + sums[:, :-1]
        sums = sums[:, :, 1:] + sums[:, :, :-1]
    return sums


def _hessian(smooth: NDArray[np.uint16]) -> Floats:
    """The size of its determinant. It is two texels smaller on each side."""
    grey = (smooth >> 3).view(np.int16)
    twice = grey[:, 2:-2, 2:-2] << 1
    xx = grey[:, 2:-2, 4:] + grey[:, 2:-2, :-4] - twice
    yy = grey[:, 4:, 2:-2] + grey[:, :-4, 2:-2] - twice
    xy = (grey[:, 3:-1, 3:-1] - grey[:, 3:-1, 1:-3]) - (grey[:, 1:-3, 3:-1] - grey[:, 1:-3, 1:-3])
    determinant = np.multiply(xx, yy, dtype=np.float32)
    determinant -= np.square(xy, dtype=np.float32)
    return np.abs(determinant, out=determinant)


def _peaks(response: Floats, cell: int) -> tuple[Numbers, Floats, Floats]:
    """`response` has a border of one texel."""
    rows = np.maximum(np.maximum(response[:, :-2], response[:, 2:]), response[:, 1:-1])
    around = np.maximum(np.maximum(rows[:, :, :-2], rows[:, :, 2:]), rows[:, :, 1:-1])
    np.maximum(around, _FAINTEST, out=around)
    count, height, width = around.shape
    places = np.flatnonzero(response[:, 1:-1, 1:-1] == around)
    strength = around.ravel()[places]
    picture, y, x = np.unravel_index(places, around.shape)

    cells_down, cells_across = height // cell + 1, width // cell + 1
    cells = (picture * cells_down + y // cell) * cells_across + x // cell
    ranks = strength.view(np.int32).astype(np.int64) << 32 | places  # positive floats sort as their bits do
    best = np.zeros(count * cells_down * cells_across, np.int64)
    np.maximum.at(best, cells, ranks)
    is_best = best[cells] == ranks
    picture, x, y, strength = picture[is_best], x[is_best], y[is_best], strength[is_best]

    def between(texel: Numbers, before: Floats, after: Floats) -> Floats:
        """The top of a parabola through the three."""
        top: Floats = texel.astype(np.float32) + 0.5 + (after - before) / (2 * (2 * strength - before - after) + 1)
        return top

    exact_x = between(x, response[picture, y + 1, x], response[picture, y + 1, x + 2])
    exact_y = between(y, response[picture, y, x + 1], response[picture, y + 2, x + 1])
    return picture, exact_x, exact_y


def _describe(smooth: NDArray[np.uint16], picture: Numbers, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The direction in which each spot's surroundings get brighter, and the waves of a patch that is turned so."""
    _, height, width = smooth.shape
    first_texel = (picture * height * width)[:, None]

    def greys_at(columns: Floats, rows: Floats) -> Floats:
        places = first_texel + (rows.astype(np.int32) * width + columns.astype(np.int32))
        return np.asarray(smooth.ravel().take(places) >> 6, np.float32)

    x, y = x[:, None], y[:, None]
    ring_x, ring_y, ring_weights = _ring()
    slope = greys_at(x + ring_x, y + ring_y) @ ring_weights
    slope[~slope.any(axis=1), 0] = 1
    cos, sin = np.hsplit(slope / np.hypot(slope[:, :1], slope[:, 1:]), 2)
    along, across, wave_weights = _patch()
    waves = greys_at(x + cos * along - sin * across, y + sin * along + cos * across) @ wave_weights
    waves /= np.linalg.norm(waves, axis=1, keepdims=True) + 1
    return np.arctan2(slope[:, 1], slope[:, 0]), waves


def _hues(pictures: Pictures, picture: Numbers, x: Floats, y: Floats) -> Floats:
    """Red against blue, and green against both, near each spot. Darkening changes neither."""
    _, height, width, _ = pictures.shape
    step_y, step_x = np.mgrid[-3:4:3, -3:4:3].reshape(2, -1, 1)
    rows, columns = (y.astype(np.intp) + step_y).clip(0, height - 1), (x.astype(np.intp) + step_x).clip(0, width - 1)
    texels = pictures.view(np.uint32).ravel().take((picture * height + rows) * width + columns)
    red, green, blue, _ = texels.view(np.uint8).reshape(len(rows), -1, 4).sum(axis=0, dtype=np.float32).T
    hues: Floats = np.stack([red - blue, green - (red + blue) / 2]) / (red + green + blue + 30 * len(rows))
    return hues.T


@cache
def _ring() -> tuple[Floats, Floats, Floats]:
    """Steps from a spot, and their weights for its slope in x and y."""
    y, x = np.mgrid[-8:9:2, -8:9:2].reshape(2, -1).astype(np.float32)
    is_inside = x**2 + y**2 <= 72
    x, y = x[is_inside], y[is_inside]
    bell = np.exp(-(x**2 + y**2) / (2 * 3.5**2))
    return x, y, np.round(16 * np.stack([x * bell, y * bell], axis=1))


@cache
def _patch() -> tuple[Floats, Floats, Floats]:
    """Steps from a spot, and their weights for each wave. Those are cosines that fade towards the patch's edge."""
    across, along = np.mgrid[:_SAMPLES, :_SAMPLES].reshape(2, -1) - (_SAMPLES - 1) / 2
    bell = np.exp(-(along**2 + across**2) / (2 * (_SAMPLES / 3) ** 2))

    def cosine(half_periods: int, steps: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.cos(np.pi * half_periods * (steps / _SAMPLES + 0.5))

    waves = np.stack([bell * cosine(i, along) * cosine(j, across) for i, j in [(0, 0), *WAVES]], axis=1)
    independent, triangle = np.linalg.qr(waves)
    weights = (independent * np.sign(np.diag(triangle)))[:, 1:] * bell[:, None]
    weights *= [np.hypot(*wave) for wave in WAVES]  # short waves are fainter, and tell as much
    weights = np.round(weights / np.abs(weights).max() * 127)
    weights[np.argmax(bell)] -= weights.sum(axis=0)  # so that brightness adds nothing
    return (along * _SPACING).astype(np.float32), (across * _SPACING).astype(np.float32), weights.astype(np.float32)
