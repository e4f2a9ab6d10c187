"""The features of the picture: its spots at many scales and slants, and mirrored."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gpudec._core.arrays import Rgba
from gpudec._find.spots import VECTOR_SIZE, Vectors, find_spots, mirrored

Matrix: TypeAlias = NDArray[np.float64]

_FEWEST_PIXELS = 60_000  # a smaller picture is enlarged first
_MOST_ENLARGED = 2.0
_SHORTEST_SIDE = 18
_STEP = 2 ** (1 / 3)
_SLANT = 1.7
_CELLS = 26  # along a side of a view
_MARGIN = 16


class PictureFeatures(NamedTuple):
    points: Matrix  # (count, 2), in the picture
    frames: Matrix  # (count, 2, 2): from steps along and across a spot to steps in the picture
    vectors: Vectors


def find_picture_features(picture: Rgba) -> PictureFeatures:
    points, frames, vectors = [np.empty((0, 2))], [np.empty((0, 2, 2))], [np.empty((0, VECTOR_SIZE), np.uint8)]
    size = picture.shape[1::-1]
    for view, to_picture, corner in _views(picture):
        cell = max(5, round((view.width * view.height) ** 0.5 / _CELLS))
        spots = find_spots(np.asarray(view)[None], cell, wraps=False)
        where = np.stack([spots.x, spots.y], axis=1) @ to_picture.T + corner
        is_inside = ((where > 0) & (where < size)).all(axis=1)
        points.append(where[is_inside])
        frames.append(to_picture @ rotations(spots.angle[is_inside]))
        vectors.append(spots.vectors[is_inside])
    return PictureFeatures(
        np.concatenate(points * 2),
        np.concatenate([*frames, *(each * [1, -1] for each in frames)]),
        np.concatenate([*vectors, *map(mirrored, vectors)]),
    )


def rotations(angles: NDArray[np.floating]) -> Matrix:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2).astype(np.float64)


def _views(picture: Rgba) -> Iterator[tuple[Image.Image, Matrix, Matrix]]:
    """Each with the matrix and the shift that lead back to the picture."""
    height, width, _ = picture.shape
    image = Image.frombytes("RGBX", (width, height), picture.tobytes())
    scale = min(max((_FEWEST_PIXELS / (width * height)) ** 0.5, 1), _MOST_ENLARGED)
    while min(width, height) * scale >= _SHORTEST_SIDE:
        scaled = image.resize((round(width * scale), round(height * scale)), Image.Resampling.BICUBIC)
        to_picture = np.diag([width / scaled.width, height / scaled.height])
        yield scaled, to_picture, np.zeros(2)
        for view, to_scaled, corner in _slanted(scaled):
            yield view, to_picture @ to_scaled, to_picture @ corner
        scale /= _STEP


def _slanted(image: Image.Image) -> Iterator[tuple[Image.Image, Matrix, Matrix]]:
    """Squeezed in each of four directions, which undoes a slant across that direction."""
    padded = np.pad(np.asarray(image), ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)), "edge")
    source = Image.frombytes("RGBX", padded.shape[1::-1], padded.tobytes())
    corners = np.array([[0, 0], [image.width, 0], [0, image.height], image.size])
    for turn in rotations(np.arange(4) * np.pi / 4):
        stretch = turn @ np.diag([_SLANT, 1]) @ turn.T
        squeezed = corners @ np.linalg.inv(stretch).T
        width, height = np.ptp(squeezed, axis=0).round().astype(int).tolist()
        corner = stretch @ squeezed.min(axis=0)
        mapping = np.column_stack([stretch, corner + _MARGIN]).ravel().tolist()
        view = source.transform((width, height), Image.Transform.AFFINE, mapping, Image.Resampling.BILINEAR)
        yield view, stretch, corner
