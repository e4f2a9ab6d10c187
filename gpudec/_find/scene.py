"""The search for textures anywhere in a picture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gpudec._core.arrays import Rgba
from gpudec._find.blocks import BLOCK, Placing, Sampler, picture_levels
from gpudec._find.found import Region
from gpudec._find.index import Features
from gpudec._find.looks import looks_of, over_contrast
from gpudec._find.placing import Guess, Sighting, blocks_around, in_place_of, settle, spread, unproven
from gpudec._find.spots import Floats, Numbers
from gpudec._find.views import find_picture_features, rotations
from gpudec._find.votes import Pairs, Votes

Decode: TypeAlias = Callable[[int], Rgba]  # by a texture's number
Sightings: TypeAlias = dict[int, Sighting]  # the best of each texture

COPY_EVIDENCE = 1.25  # the most for a texture that shows nothing which a better match does not
_MOST_PIXELS = 320_000  # a larger picture is shrunk first
_CANDIDATES = (16, 24, 24)  # in each round. What one round explains has no vote in the next.
_PAIRS_TRIED, _GUESSES_FOLLOWED = 8, 4  # for each candidate
_LEAST_HOLD, _FAIR_HOLD = 0.1, 0.5  # of a candidate's best guess, and of another, to be followed
_SURE_HOLD, _SURE_EVIDENCE = 1.5, 8.0  # after which no other guess is needed
_MOST_ORIGINALS, _NEAR_COPIES_OF_EACH = 8, 24


class Seen(NamedTuple):
    texture: int
    evidence: float  # a match has 1 or more
    region: Region


class Scene:
    """The picture, made ready to lay textures over."""

    def __init__(self, picture: Rgba) -> None:
        self._height, self._width, _ = picture.shape
        self.pixels = _shrunk(over_contrast(looks_of(picture)[0]))
        self.levels = picture_levels(self.pixels)

    def try_as_whole(self, textures: Iterable[int], decode: Decode) -> Sightings:
        """That each about fills the picture."""
        sightings: Sightings = {}
        for texture in textures if self.levels else ():
            _keep_best(sightings, texture, self._filling_it(_samplers_of(decode(texture))))
        return sightings

    def seen(self, sightings: Sightings) -> list[Seen]:
        """Best first."""
        return [
            Seen(each, evidence, self._region_of(sightings[each].evidence)) for each, evidence in _ranked(sightings)
        ]

    def _filling_it(self, samplers: Sequence[Sampler]) -> Iterator[Sighting | None]:
        height, width, _ = self.pixels.shape
        level = next((each for each in self.levels if max(each.shape) <= 6), self.levels[-1])
        for sampler in samplers:
            for down in (1, -1):
                placing = Placing(np.diag([1 / width, down / height, 1]))
                hold, guess = settle(sampler, Guess(placing, level, np.ones(level.shape, bool)))
                if hold > _LEAST_HOLD:
                    yield spread(self.levels, sampler, guess)

    def _region_of(self, evidence: Floats) -> Region:
        """In the picture as it was given. A stray block far from the rest is left out."""
        edges = []
        for axis, size in enumerate((self._width, self._height)):
            shares = np.cumsum(np.sqrt(evidence).sum(axis=axis))
            first, last = np.searchsorted(shares, shares[-1] * np.array([0.005, 0.995])).tolist()
            scale = BLOCK * size / self.pixels.shape[1 - axis]
            edges.append((int(first * scale), min(round((last + 1) * scale), size)))
        (left, right), (top, bottom) = edges
        return Region(left, top, right - left, bottom - top)


class FeatureSearch:
    """Features vote for a few candidates, and each of those is laid over the picture."""

    def __init__(self, scene: Scene, texture_count: int) -> None:
        self._levels = scene.levels
        self._features = find_picture_features(scene.pixels)
        self._votes = Votes(self._features.vectors, texture_count)

    def add(self, textures: Numbers, features: Features) -> None:
        self._votes.add(textures, features)

    def sightings(self, earlier: Sightings, decode: Decode) -> Sightings:
        """Of the textures that were added so far."""
        sightings, tried, ballot = dict(earlier), set[int](), self._votes.ballot()
        for count in _CANDIDATES:
            may_vote = self._unexplained(sightings) if tried else np.ones(len(self._features.points), bool)
            if tried and may_vote.mean() < 0.1:
                break
            for place, pairs in enumerate(self._votes.leaders(ballot, may_vote, count, _PAIRS_TRIED, but=tried)):
                samplers = _samplers_of(decode(pairs.texture))
                _keep_best(sightings, pairs.texture, self._follow(pairs, samplers))
                sighting = sightings.get(pairs.texture) or unproven(
                    self._levels, next(self._guesses(pairs, samplers))[1]
                )
                sightings[pairs.texture] = _with_votes(sighting, place)
                tried.add(pairs.texture)
            if not tried:
                break
        originals = [texture for texture, evidence in _ranked(sightings) if evidence > COPY_EVIDENCE]
        for texture, original in [(each, sightings[each]) for each in originals[:_MOST_ORIGINALS]]:
            for copy in self._votes.near_copies(texture, _NEAR_COPIES_OF_EACH):
                samplers = _samplers_of(decode(copy))
                _keep_best(sightings, copy, (in_place_of(self._levels, each, original) for each in samplers))
        return sightings

    def _unexplained(self, sightings: Sightings) -> NDArray[np.bool_]:
        """For each feature of the picture."""
        is_explained = np.zeros(self._levels[0].shape, bool)
        for sighting in sightings.values():
            if sighting.total > _SURE_EVIDENCE / 2:
                is_explained |= sighting.evidence > 0
        last_block = np.subtract(is_explained.shape[::-1], 1)
        columns, rows = np.minimum(self._features.points // BLOCK, last_block).astype(np.intp).T
        return np.asarray(~is_explained[rows, columns])

    def _follow(self, pairs: Pairs, samplers: Sequence[Sampler]) -> Iterator[Sighting | None]:
        settled = []
        for sampler, guess in self._guesses(pairs, samplers):
            hold, guess = settle(sampler, guess)
            if hold > _LEAST_HOLD:
                settled.append((hold, sampler, guess))
            if hold > _SURE_HOLD:
                break
        settled.sort(key=lambda each: -each[0])
        for place, (hold, sampler, guess) in enumerate(settled[:_GUESSES_FOLLOWED]):
            if place and hold < _FAIR_HOLD:
                return
            sighting = spread(self._levels, sampler, guess)
            yield sighting
            if sighting and sighting.total > _SURE_EVIDENCE:
                return

    def _guesses(self, pairs: Pairs, samplers: Sequence[Sampler]) -> Iterator[tuple[Sampler, Guess]]:
        """That a spot of the picture is that one of the texture: at the spot's own scale, and at the next."""
        for row, place in zip(pairs.rows, pairs.places, strict=True):
            sampler, point, frame = samplers[place["look"]], self._features.points[row], self._features.frames[row]
            its_frame = rotations(np.array([place["angle"] / 128 * np.pi]))[0] * 2.0 ** place["level"]
            linear = its_frame @ np.linalg.inv(frame) / [[sampler.width], [sampler.height]]
            shift = np.array([place["x"], place["y"]]) / 65535 - linear @ point
            placing = Placing(np.vstack([np.column_stack([linear, shift]), [0, 0, 1]]))
            pixels_in_a_step = abs(np.linalg.det(frame)) ** 0.5
            number = min(max(int(np.log2(pixels_in_a_step)), 0), len(self._levels) - 1)
            for level in reversed(self._levels[number : number + 2]):
                yield sampler, Guess(placing, level, blocks_around(level, *point))


def _shrunk(picture: Rgba) -> Rgba:
    height, width, _ = picture.shape
    scale = min((_MOST_PIXELS / (width * height)) ** 0.5, 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(Image.frombytes("RGBX", (width, height), picture.tobytes()).resize(size))


def _samplers_of(rgba: Rgba) -> list[Sampler]:
    return [Sampler(look) for look in looks_of(rgba)]


def _keep_best(sightings: Sightings, texture: int, found: Iterable[Sighting | None]) -> None:
    for sighting in filter(None, found):
        if sighting.total > (sightings[texture].total if texture in sightings else 0):
            sightings[texture] = sighting


def _with_votes(sighting: Sighting, place: int) -> Sighting:
    """A place in the vote makes no match, but it tells which of the doubtful ones is likeliest."""
    total = min(sighting.total + 0.6 / (place + 1), 0.95)
    if total <= sighting.total:
        return sighting
    return Sighting(sighting.evidence * (total / sighting.total), sighting.guess, total)


def _ranked(sightings: Sightings) -> list[tuple[int, float]]:
    """Each with its evidence where no better one lies. One that does nearly as well as that is still a match."""
    ranked = []
    explained: Floats = np.zeros(1, np.float32)
    for texture, (evidence, _, total) in sorted(sightings.items(), key=lambda each: -each[1].total):
        its_own = float(evidence[explained < evidence / 4].sum())
        explained = np.maximum(explained, evidence)
        as_a_copy = COPY_EVIDENCE * total / float(explained[evidence > 0].sum())
        ranked.append((texture, its_own if its_own > max(total / 3, COPY_EVIDENCE) else min(total, as_a_copy)))
    return sorted(ranked, key=lambda each: -each[1])
