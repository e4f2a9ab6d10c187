"""Finds dumps in textures by their pixels, which must be equal. It keeps only their hashes.

A dump may be a whole level, a level with other memory to its right and below, or a part of a level. The first two are
looked up by the hash of the dump's top left corner. A part is found by its anchor: one varied run of its pixels, whose
hash is looked for at every place in the level.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from gpudec._consoles.emulator import PixelKind
from gpudec._core.arrays import Rgba
from gpudec._core.limits import MAX_SIDE
from gpudec._jobs.texture_pack.shaping import Area

Pixels: TypeAlias = NDArray[np.uint32]

_COLUMN_WEIGHTS, _ROW_WEIGHTS = np.random.default_rng(0).integers(1 << 64, size=(2, MAX_SIDE), dtype=np.uint64) | 1
_RUN = 8  # pixels
_RUN_MULTIPLIERS = {1: 0x9E3779B1, 2: 0x85EBCA77, 4: 0xC2B2AE3D}  # by the length of the runs that they join
_FILTER_BITS = 20
_LEAST_DETAIL = 6  # with less, another texture may well look the same
_MOST_PADDING = 16  # times a texture's area
_MOST_TRIES = 32  # places in one level, for one dump


class Part(NamedTuple):
    """How to find a dump inside a level."""

    anchor: int  # the hash of the run
    x: int  # of that run
    y: int
    width: int
    height: int
    digest: int
    by_height: NDArray[np.uint64]  # the hash of its first 1, 2... rows, where the rest may be other memory
    by_width: NDArray[np.uint64]


_PartsBySize: TypeAlias = dict[tuple[int, int], dict[str, Part]]  # and then by name


class Fingerprint(NamedTuple):
    name: str
    kind: PixelKind
    width: int
    height: int
    corners: list[int]  # a key for each size of texture that it may start with
    part: Part | None


def as_pixels(rgba: Rgba, kind: PixelKind) -> Pixels:
    words: Pixels = np.ascontiguousarray(rgba).view("<u4")[..., 0]
    return words & np.uint32(kind.mask)


def fingerprint(name: str, kind: PixelKind, pixels: Pixels, sizes: Iterable[tuple[int, int]]) -> Fingerprint:
    """`sizes` are those of all the textures' levels."""
    height, width = pixels.shape
    sums = ((pixels * _COLUMN_WEIGHTS[:width]).cumsum(axis=1) * _ROW_WEIGHTS[:height, None]).cumsum(axis=0)
    corners = [
        _corner_key(kind, across, down, int(sums[down - 1, across - 1]))
        for across, down in sizes
        if _may_be_declared_as(across, width) and _may_be_declared_as(down, height)
        if across * down * _MOST_PADDING >= width * height
    ]
    return Fingerprint(name, kind, width, height, corners, _as_part(pixels, sums))


class DumpIndex:
    def __init__(self, fingerprints: Iterable[Fingerprint]) -> None:
        self._by_corner: defaultdict[int, list[tuple[str, int, int]]] = defaultdict(list)
        self._by_anchor: dict[tuple[PixelKind, int], _PartsBySize] = {}
        self._listed_in: defaultdict[str, list[dict[str, Part]]] = defaultdict(list)
        self._may_be_anchor = np.zeros(1 << _FILTER_BITS, bool)
        self.kinds: set[PixelKind] = set()
        for name, kind, width, height, corners, part in fingerprints:
            self.kinds.add(kind)
            for key in corners:
                self._by_corner[key].append((name, width, height))
            if part:
                alike = self._by_anchor.setdefault((kind, part.anchor), {}).setdefault((width, height), {})
                alike[name] = part
                self._listed_in[name].append(alike)
                self._may_be_anchor[part.anchor >> 32 - _FILTER_BITS] = True

    def dumps_that_start_with(self, kind: PixelKind, level: Pixels) -> list[tuple[str, Area]]:
        height, width = level.shape
        found = self._by_corner.get(_corner_key(kind, width, height, _weighted_sum(level)), ())
        if not found or _detail(level) < _LEAST_DETAIL:
            return []
        return [(name, Area(0, 0, across, down, width, height)) for name, across, down in found]

    def dumps_inside(self, kind: PixelKind, level: Pixels) -> Iterator[tuple[str, Area]]:
        if level.shape[1] < _RUN:
            return
        runs = _run_hashes(level)
        places = np.flatnonzero(self._may_be_anchor.take(runs >> 32 - _FILTER_BITS))
        by_anchor = defaultdict(list)
        for place, anchor in zip(places.tolist(), runs[places].tolist(), strict=True):
            by_anchor[anchor].append(place)
        for anchor, own_places in by_anchor.items():
            for (width, height), alike in self._by_anchor.get((kind, anchor), {}).items():
                for name, part in list(alike.items()) if width < level.shape[1] or height < level.shape[0] else ():
                    if area := _find_part(part, level, own_places):
                        yield name, area

    def stop_looking_inside_for(self, name: str) -> None:
        for alike in self._listed_in.pop(name, ()):
            del alike[name]


def _may_be_declared_as(side: int, dumped_side: int) -> bool:
    return side == dumped_side or (side < dumped_side and dumped_side.bit_count() == 1)


def _corner_key(kind: PixelKind, width: int, height: int, weighted_sum: int) -> int:
    return ((weighted_sum << 16 | width) << 16 | height) << 40 | kind.mode << 32 | kind.mask


def _weighted_sum(pixels: Pixels) -> int:
    height, width = pixels.shape
    return int((pixels * _COLUMN_WEIGHTS[:width]).sum(axis=1) @ _ROW_WEIGHTS[:height])


def _count_corners(pixels: Pixels) -> int:
    """Pixels that differ from both the one to their left and the one above."""
    inner = pixels[1:, 1:]
    return int(np.count_nonzero((inner != pixels[1:, :-1]) & (inner != pixels[:-1, 1:])))


def _detail(pixels: Pixels) -> int:
    """A gradient has no corners."""
    corners = _count_corners(pixels)
    return corners if corners >= _LEAST_DETAIL else len(np.unique(pixels)) - 1


def _run_hashes(pixels: Pixels) -> Pixels:
    """Of the run that starts at each pixel. Those that go on in the next row do no harm."""
    hashes: Pixels = pixels.ravel() >> np.uint32(15)  # so that a change of alpha reaches the low bits
    hashes ^= pixels.ravel()
    for length, multiplier in _RUN_MULTIPLIERS.items():
        hashes = hashes[:-length] * np.uint32(multiplier) + hashes[length:]
    return hashes


def _as_part(pixels: Pixels, sums: NDArray[np.uint64]) -> Part | None:
    """The anchor is in the top left quarter if it can be, as the rest may be other memory."""
    height, width = pixels.shape
    if width < _RUN or _count_corners(pixels) < _LEAST_DETAIL:
        return None
    for searched in (pixels[: height // 2 + 1, : max(width // 2 + 1, _RUN)], pixels):
        changes = np.pad(searched[:, 1:] != searched[:, :-1], ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int16)
        variety = changes[:, _RUN - 1 :] - changes[:, : changes.shape[1] - _RUN + 1]
        y, x = divmod(int(variety.argmax()), variety.shape[1])
        if variety[y, x] >= 2:
            break
    anchor = int(_run_hashes(pixels[y, x : x + _RUN])[0])
    return Part(anchor, x, y, width, height, xxh3_64_intdigest(pixels.tobytes()), sums[:, -1].copy(), sums[-1].copy())


def _find_part(part: Part, level: Pixels, anchor_places: list[int]) -> Area | None:
    """It may be a part one way, and padded the other."""
    level_height, level_width = level.shape
    tries = 0
    for place in anchor_places:
        y, x = place // level_width - part.y, place % level_width - part.x
        if x < 0 or y < 0:
            continue
        inside = level[y : y + part.height, x : x + part.width]
        height, width = inside.shape
        if inside.shape == level.shape:  # that is no part
            continue
        if inside.shape == (part.height, part.width):
            is_found = xxh3_64_intdigest(inside.tobytes()) == part.digest
        elif width == part.width and y == 0 and _may_be_declared_as(height, part.height):
            is_found = _weighted_sum(inside) == part.by_height[height - 1] and _count_corners(inside) >= _LEAST_DETAIL
        elif height == part.height and x == 0 and _may_be_declared_as(width, part.width):
            is_found = _weighted_sum(inside) == part.by_width[width - 1] and _count_corners(inside) >= _LEAST_DETAIL
        else:
            continue
        if is_found:
            return Area(x, y, part.width, part.height, level_width, level_height)
        if (tries := tries + 1) == _MOST_TRIES:
            break
    return None
