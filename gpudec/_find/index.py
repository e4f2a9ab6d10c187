"""The features of textures: the spots of each of their mips."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpudec._core.arrays import Rgba
from gpudec._find.looks import doubled, halved, looks_of, over_contrast
from gpudec._find.spots import VECTOR_SIZE, Numbers, Pictures, Vectors, find_spots, greys_of

# Where a spot is: x and y in 65,536ths of the texture, its angle in 256ths of a turn, its mip level, and which look.
PLACE = np.dtype([("x", "<u2"), ("y", "<u2"), ("angle", "u1"), ("level", "i1"), ("look", "u1")])
PATTERN_SIDE = 8
_LARGEST = 1024 * 512  # texels of a level. A screenshot shows little of a larger one at its full size.
_DOUBLED_UP_TO = 64 * 64  # as a patch would cover too much of so small a texture
_SHORTEST_SIDE = 8
_TEXELS_AT_ONCE = 200_000  # so that a batch stays in the processor's cache


class Features(NamedTuple):
    """Of some textures, one after the other."""

    counts: NDArray[np.uint16]
    patterns: NDArray[np.uint8]  # each texture as 8x8 greys, by which its near copies are known
    places: NDArray[np.void]
    vectors: Vectors

    def of_textures(self, is_kept: NDArray[np.bool_]) -> "Features":
        if is_kept.all():
            return self
        rows = is_kept.repeat(self.counts)
        return Features(self.counts[is_kept], self.patterns[is_kept], self.places[rows], self.vectors[rows])


class _Look(NamedTuple):
    texture: int
    number: int
    rgba: Rgba


def find_features(textures: Sequence[Rgba]) -> Features:
    patterns = np.zeros((len(textures), PATTERN_SIDE**2), np.uint8)
    owners, places, vectors = [np.empty(0, np.intp)], [np.empty(0, PLACE)], [np.empty((0, VECTOR_SIZE), np.uint8)]
    for looks in _batches(textures):
        texture_numbers = np.array([look.texture for look in looks])
        look_numbers = np.array([look.number for look in looks])
        for level, pictures in _levels(np.stack([over_contrast(look.rgba) for look in looks])):
            pictures_of_spots, their_places, their_vectors = _spots_of(pictures, level)
            their_places["look"] = look_numbers[pictures_of_spots]
            owners.append(texture_numbers[pictures_of_spots])
            places.append(their_places)
            vectors.append(their_vectors)
        if look_numbers[0] == 0:
            patterns[texture_numbers] = _patterns_of(pictures)
    all_owners = np.concatenate(owners)
    order = np.argsort(all_owners, kind="stable")
    counts = np.bincount(all_owners, minlength=len(textures)).astype(np.uint16)
    return Features(counts, patterns, np.concatenate(places).take(order), np.concatenate(vectors).take(order, axis=0))


def _batches(textures: Sequence[Rgba]) -> Iterator[list[_Look]]:
    """Each has one size, and one look of its textures. First looks come first."""
    groups: defaultdict[tuple[int, int, int], list[_Look]] = defaultdict(list)
    for texture, rgba in enumerate(textures):
        height, width, _ = rgba.shape
        for number, look in enumerate(looks_of(rgba)) if min(height, width) >= _SHORTEST_SIDE else ():
            groups[number, height, width].append(_Look(texture, number, look))
    for (_, height, width), looks in sorted(groups.items()):
        count = max(_TEXELS_AT_ONCE // (height * width), 1)
        yield from (looks[first : first + count] for first in range(0, len(looks), count))


def _levels(pictures: Pictures) -> Iterator[tuple[int, Pictures]]:
    if pictures[0].size // 4 <= _DOUBLED_UP_TO:
        yield -1, doubled(pictures)
    level = 0
    while True:
        _, height, width, _ = pictures.shape
        is_last = min(height, width) < 2 * _SHORTEST_SIDE or height * width < 32 * 32
        if height * width <= _LARGEST or is_last:
            yield level, pictures
        if is_last:
            return
        level, pictures = level + 1, halved(pictures)


def _spots_of(pictures: Pictures, level: int) -> tuple[Numbers, NDArray[np.void], Vectors]:
    _, height, width, _ = pictures.shape
    cell = 16 if level < 0 else min(max(round((height * width) ** 0.5 / 10), 8), 13)
    spots = find_spots(pictures, cell, wraps=True)
    places = np.zeros(len(spots.x), PLACE)
    places["x"], places["y"] = (spots.x / width * 65535).round(), (spots.y / height * 65535).round()
    places["angle"], places["level"] = (spots.angle / np.pi * 128).round() % 256, level
    return spots.picture, places, spots.vectors


def _patterns_of(smallest: Pictures) -> NDArray[np.uint8]:
    greys = greys_of(smallest).astype(np.uint32)
    for axis in (1, 2):
        edges = np.arange(PATTERN_SIDE + 1) * greys.shape[axis] // PATTERN_SIDE
        sums = np.add.reduceat(greys, edges[:-1], axis)
        greys = sums // np.expand_dims(np.diff(edges), (0, 3 - axis))
    return greys.reshape(len(greys), -1).astype(np.uint8)
