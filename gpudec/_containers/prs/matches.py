"""Finds, for every position at once, the longest earlier run of the same bytes that PRS can refer to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FARTHEST, LONGEST = 8191, 256
NEAR, NEAR_LONGEST = 256, 5  # the reach of the cheapest kind of copy
_WIDE_STEPS_FROM = 12  # longer matches grow by four bytes a round


class Matches(NamedTuple):
    lengths: NDArray[np.intp]  # by position; 0 where there is none
    distances: NDArray[np.intp]


def find_matches(data: bytes) -> tuple[Matches, Matches]:
    """The longest near match of each position, and its longest of all.

    Positions are kept in groups whose next `length` bytes are equal, each group in rising order. So a position's
    nearest match of that length is the one before it in its group. Each round splits the groups by the next bytes.
    """
    size = len(data)
    padded = data + bytes(8)
    one_byte = np.frombuffer(padded, np.uint8)
    four_bytes = np.ndarray((size + 4,), "<u4", padded, strides=(1,))
    near = Matches(np.zeros(size, np.intp), np.zeros(size, np.intp))
    far = Matches(np.zeros(size, np.intp), np.zeros(size, np.intp))

    positions, groups, length = np.arange(size), np.zeros(size, np.int64), 0
    while len(positions) and length < LONGEST:
        step, following = (1, one_byte) if length < _WIDE_STEPS_FROM else (4, four_bytes)
        is_inside = positions + length + step <= size
        positions, groups = positions[is_inside], groups[is_inside]
        new_groups = groups << 32 | following[positions + length]
        order = new_groups.argsort(kind="stable")
        positions, new_groups = positions[order], new_groups[order]
        length += step

        distances = np.diff(positions, prepend=0)
        is_match = (np.diff(new_groups, prepend=-1) == 0) & (distances <= FARTHEST)
        far.lengths[positions[is_match]] = length
        far.distances[positions[is_match]] = distances[is_match]
        if 2 <= length <= NEAR_LONGEST:
            is_near = is_match & (distances <= NEAR)
            near.lengths[positions[is_near]] = length
            near.distances[positions[is_near]] = distances[is_near]

        # A position that is alone in its group can match nothing longer.
        has_company = is_match | np.roll(is_match, -1)
        positions, groups = positions[has_company], np.cumsum(~is_match)[has_company]

    for _ in range(3):  # the bytes that steps of four passed over
        ends = np.arange(size) + far.lengths
        may_grow = (far.lengths >= _WIDE_STEPS_FROM) & (far.lengths < LONGEST) & (ends < size)
        far.lengths[may_grow & (one_byte[ends] == one_byte[ends - far.distances])] += 1
    return near, far
