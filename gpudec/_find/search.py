"""The search by picture: as a whole texture first, and unless that is enough, for textures anywhere in it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Self

import numpy as np

from gpudec._backend.backend import Backend
from gpudec._consoles.decode import decode_level
from gpudec._core.arrays import Rgba
from gpudec._core.texture import TextureRecord
from gpudec._find.found import CLOSE, Found, Region
from gpudec._find.indexing import Indexer
from gpudec._find.likeness import Candidates, Query
from gpudec._find.scene import COPY_EVIDENCE, FeatureSearch, Scene, Seen, Sightings
from gpudec._find.shelf import Elsewhere, Shelf
from gpudec._find.stored import StoredIndex, identity_of
from gpudec._find.whole import described
from gpudec._scan.cache.store import FEWEST_TEXTURES

_TRIED_AS_WHOLE = 6
_NEARLY_CLOSE = 0.25  # such a match is enough too, if it holds over most of the picture once it is laid over that


class Search:
    """Call `compare_whole`, go through `index` unless that was enough, and ask for the `results` at any time."""

    def __init__(self, picture: Rgba, backend: Backend, stored: StoredIndex, top: int) -> None:
        self._picture = picture
        self._everywhere = Region(0, 0, picture.shape[1], picture.shape[0])
        self._backend, self._stored, self._top = backend, stored, top
        self._cleanup = ExitStack()
        self._nearest: list[Found] = []  # as wholes
        self._shelf: Shelf | None = None
        self._scene: Scene | None = None
        self._features: FeatureSearch | None = None
        self._sightings: Sightings = {}
        self._numbers: dict[str, int] = {}  # of the distinct textures, by identity
        self._positions: list[list[int]] = []  # of each one's copies

    def compare_whole(self, textures: Iterable[TextureRecord], elsewhere: Elsewhere, *, stops_there: bool) -> None:
        query, kept = Query(self._picture), max(self._top, _TRIED_AS_WHOLE)
        self._shelf = None if stops_there else Shelf(elsewhere, self._cleanup)
        for batch, descriptors in described(textures, self._backend, self._stored):
            distances = (
                Candidates(descriptors).distances(query).astype(float).round(5)
            )  # batches differ in the last bit
            for number in np.argsort(distances, kind="stable")[:kept].tolist():
                position, texture = batch[number]
                self._nearest.append(Found(float(distances[number]), position, texture, self._everywhere))
            self._nearest = sorted(self._nearest, key=_in_order)[:kept]
            if self._nearest[0].is_match:
                self._shelf = None
            if self._shelf:
                for position, texture in batch:
                    self._shelf.put(position, texture)

    def index(self) -> Iterator[tuple[int, int]]:
        """Yields how many of the distinct textures are in it, and of how many."""
        if not (self._shelf and self._nearest):
            return
        self._number_textures()
        self._scene = scene = Scene(self._picture)
        if not scene.levels or self._try_nearest_as_wholes(scene):
            return
        self._features = FeatureSearch(scene, len(self._numbers))
        distinct = [self._shelf.textures[positions[0]] for positions in self._positions]
        indexer, done = Indexer(self._features, self._numbers, self._stored), 0
        is_large = len(self._shelf.textures) >= FEWEST_TEXTURES
        for steps in (indexer.add_stored(), indexer.add_the_rest(distinct, self._backend, stores=is_large)):
            for count in steps:
                done += count
                yield done, len(distinct)

    def results(self) -> list[Found]:
        """Nearest first, and in their own order where they are equally near."""
        found = {each.position: each for each in self._nearest}
        if self._scene:
            sightings = self._features.sightings(self._sightings, self._decode) if self._features else self._sightings
            for each in (each for seen in self._scene.seen(sightings) for each in self._copies_of(seen)):
                if each.position not in found or each.distance < found[each.position].distance:
                    found[each.position] = each
        return sorted(found.values(), key=_in_order)[: self._top]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def _number_textures(self) -> None:
        assert self._shelf is not None
        for position, texture in sorted(self._shelf.textures.items(), key=lambda each: each[0]):
            number = self._numbers.setdefault(identity_of(texture), len(self._numbers))
            if number == len(self._positions):
                self._positions.append([])
            self._positions[number].append(position)

    def _try_nearest_as_wholes(self, scene: Scene) -> bool:
        """Returns whether that is enough."""
        numbers = [self._numbers[identity_of(each.texture)] for each in self._nearest[:_TRIED_AS_WHOLE]]
        self._sightings = scene.try_as_whole(dict.fromkeys(numbers), self._decode)
        if self._nearest[0].distance > _NEARLY_CLOSE or numbers[0] not in self._sightings:
            return False
        (seen,) = scene.seen({numbers[0]: self._sightings[numbers[0]]})
        return seen.evidence > 4 and seen.region.area > 0.7 * self._everywhere.area

    def _decode(self, number: int) -> Rgba:
        assert self._shelf is not None
        return decode_level(self._shelf.textures[self._positions[number][0]].or_grey().loaded(), 0, "auto")

    def _copies_of(self, seen: Seen) -> Iterator[Found]:
        """Later ones make way for the picture's other textures."""
        assert self._shelf is not None
        evidence = seen.evidence
        for position in self._positions[seen.texture]:
            yield Found(round(CLOSE / evidence**0.5, 5), position, self._shelf.textures[position], seen.region)
            evidence = min(evidence, COPY_EVIDENCE)


def _in_order(found: Found) -> tuple[float, int]:
    return found.distance, found.position
