"""`--from`: which exported picture each of an upscaler's files was made from. They all keep its name at the front."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._pictures.formats import PICTURE_SUFFIXES
from gpudec._pictures.reading import picture_size, read_picture
from gpudec._project import records
from gpudec._project.checking import composed
from gpudec._project.folder import list_tree
from gpudec._project.manifest import current_records

_STEM_END = re.compile(r"[_\-(. ]|\Z")
_MOST_STRETCH = 0.02  # besides the rounding of a side
_THUMBNAIL = (16, 16)
_MOST_FINALISTS = 8
_TELLING_DIFFERENCE = 12  # in a channel, where two pictures can be told apart through an upscaler
_FARTHEST_LIKENESS = 40  # the mean difference in a channel
_KEPT_THUMBNAILS = 1 << 16


class _Exported(NamedTuple):
    name: str  # of its file
    folders: list[str]
    width: int
    height: int
    content: str  # equal for duplicates
    is_lower_level: bool


class Upscaled(NamedTuple):
    paths: dict[str, str]  # by the exported picture's name
    unmatched: list[str]
    ambiguous: list[str]
    repeated: list[str]  # of a picture that an earlier file has


def match_upscaled(folder: str, export_folder: str) -> Upscaled:
    if not fs.isdir(folder):
        raise Error("--from: there is no such folder", folder)
    matcher, result = _Matcher(export_folder), Upscaled({}, [], [], [])
    names = sorted(name for name in list_tree(folder) if name.lower().endswith(PICTURE_SUFFIXES))
    if not names:
        raise Error("--from: there is no picture in it", folder)
    real_folder = fs.realpath(folder)
    for name in names:
        path = os.path.join(folder, name)
        if os.path.normcase(os.path.join(real_folder, name)) in matcher.own_files:
            continue
        try:
            candidates = matcher.candidates(name, picture_size(path))
            chosen = matcher.choose(path, candidates) if candidates else None
        except Error:
            candidates, chosen = [], None
        if chosen is None:
            (result.ambiguous if candidates else result.unmatched).append(name)
        elif chosen.name in result.paths:
            result.repeated.append(name)
        elif not chosen.is_lower_level:
            result.paths[chosen.name] = path
    return result


def _folded(name: str) -> str:
    return composed(name).casefold()


class _Matcher:
    def __init__(self, export_folder: str) -> None:
        self._folder = export_folder
        self._by_stem: defaultdict[str, list[_Exported]] = defaultdict(list)
        self._thumbnail = lru_cache(_KEPT_THUMBNAILS)(self._read_thumbnail)
        self.own_files: set[str] = set()
        real_folder = fs.realpath(export_folder)
        for record in current_records(export_folder):
            for name in record["files"] if record["kind"] == "texture" else ():
                *folders, leaf = _folded(name).split("/")
                is_lower = records.level_shown(record["output"], name) > 0
                exported = _Exported(name, folders, record["width"], record["height"], record["hash"], is_lower)
                self._by_stem[os.path.splitext(leaf)[0]].append(exported)
                self.own_files.add(os.path.normcase(os.path.join(real_folder, name)))

    def candidates(self, name: str, size: tuple[int, int]) -> list[list[_Exported]]:
        """For each stem that fits, longest first, those of its aspect whose folders agree the furthest."""
        *folders, leaf = _folded(name).split("/")
        groups = []
        for end in reversed(list(_STEM_END.finditer(leaf))):
            fitting = [each for each in self._by_stem.get(leaf[: end.start()], ()) if _has_aspect(each, *size)]
            agreements = [_agreement(each.folders, folders) for each in fitting]
            best = max(agreements, default=0)
            if fitting:
                groups.append((best, [each for each, own in zip(fitting, agreements, strict=True) if own == best]))
        furthest = max((best for best, _ in groups), default=0)
        return [group for best, group in groups if best == furthest]

    def choose(self, path: str, groups: list[list[_Exported]]) -> _Exported | None:
        """Pixels settle it if they can. Otherwise the longest stem does, if only one picture has it."""
        pictures = list({each.content: each for group in reversed(groups) for each in reversed(group)}.values())
        if len(pictures) == 1 or groups[0][0].is_lower_level:
            return groups[0][0]
        is_alone = len({each.content for each in groups[0]}) == 1
        return self._nearest(path, pictures) or (groups[0][0] if is_alone else None)

    def _nearest(self, path: str, pictures: Sequence[_Exported]) -> _Exported | None:
        upscaled = Image.fromarray(read_picture(path).rgba[..., :3])
        small = _as_floats(upscaled, _THUMBNAIL)
        thumbnails = np.stack([self._thumbnail(each.name) for each in pictures])
        distances = _distance(thumbnails[..., :3], small, thumbnails[..., 3])
        order = np.argsort(distances, kind="stable")
        finalists: list[_Exported] = [
            pictures[place] for place in order if distances[place] <= 2 * distances[order[0]] + 2
        ]
        if distances[order[0]] > _FARTHEST_LIKENESS or len(finalists) > _MOST_FINALISTS:
            return None
        size = finalists[0].width, finalists[0].height
        seen, exported = _as_floats(upscaled, size), [self._read(each.name, size) for each in finalists]
        for each, own in zip(finalists, exported, strict=True):
            if all(other is own or _is_nearer(seen, own, other) for other in exported):
                return each
        return None

    def _read_thumbnail(self, name: str) -> NDArray[np.float32]:
        return self._read(name, _THUMBNAIL)

    def _read(self, name: str, size: tuple[int, int]) -> NDArray[np.float32]:
        rgba = read_picture(os.path.join(self._folder, name)).rgba
        return np.dstack([_as_floats(Image.fromarray(part), size) for part in (rgba[..., :3], rgba[..., 3])])


def _has_aspect(exported: _Exported, width: int, height: int) -> bool:
    wanted = height * exported.width / exported.height
    rounding = 1 + exported.width / exported.height
    return exported.is_lower_level or abs(width - wanted) <= rounding + _MOST_STRETCH * wanted


def _agreement(exported: list[str], found: list[str]) -> int:
    """How many folders are the same, from the innermost. An upscaler may add one of its own, or a suffix to one."""
    counts = []
    for own in (found, found[:-1]):
        pairs = zip(reversed(exported), reversed(own), strict=False)
        counts.append(len(list(takewhile(lambda pair: pair[1] == pair[0] or pair[1].startswith(f"{pair[0]}("), pairs))))
    is_same_path = exported == found
    return 2 * max(counts) + (is_same_path and bool(found))


def _as_floats(image: Image.Image, size: tuple[int, int]) -> NDArray[np.float32]:
    return np.asarray(image.resize(size, Image.Resampling.BOX), np.float32)


def _distance(
    first: NDArray[np.float32], second: NDArray[np.float32], weights: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The mean difference in a channel. Upscalers may change what is transparent, so alpha is the weight."""
    differences = np.abs(first - second).mean(axis=-1) * weights
    return np.asarray(differences.sum(axis=(-2, -1)) / (weights.sum(axis=(-2, -1)) + 1))


def _is_nearer(seen: NDArray[np.float32], own: NDArray[np.float32], other: NDArray[np.float32]) -> bool:
    """By just those pixels in which the two differ."""
    differs = np.abs(own - other)[..., :3].max(axis=-1) > _TELLING_DIFFERENCE
    weights = np.maximum(own[..., 3], other[..., 3]) * differs
    return bool(2 * _distance(own[..., :3], seen, weights) < _distance(other[..., :3], seen, weights))
