"""Hands the features of every texture to a search: from the cache where it has them, and otherwise made anew."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

import numpy as np

from gpudec._backend.backend import Backend
from gpudec._core.arrays import Rgba
from gpudec._core.processes.cores import CORES
from gpudec._core.texture import TextureRecord
from gpudec._find.index import Features, find_features
from gpudec._find.scene import FeatureSearch
from gpudec._find.stored import StoredIndex

_Result = TypeVar("_Result")

_TEXELS_IN_A_PART = 6_000_000
_LEAST_TEXELS = 64 * 64  # what a texture counts for
_MOST_THREADS = 4  # between its calls, numpy holds the GIL


class Indexer:
    """`numbers` has each distinct texture's, by its identity. Each step says how many were added."""

    def __init__(self, search: FeatureSearch, numbers: Mapping[str, int], stored: StoredIndex) -> None:
        self._search = search
        self._stored = stored
        self._missing = dict(numbers)

    def add_stored(self) -> Iterator[int]:
        return _in_threads(self._stored_parts())

    def add_the_rest(self, textures: Sequence[TextureRecord], backend: Backend, *, stores: bool) -> Iterator[int]:
        return _in_threads(self._new_parts(textures, backend, stores))

    def _stored_parts(self) -> Iterator[Callable[[], int]]:
        for identities, arrays in self._stored.read("features"):
            is_wanted = np.array([each in self._missing for each in identities])
            if numbers := [self._missing.pop(each) for each in identities if each in self._missing]:
                yield partial(self._add, numbers, Features(*arrays).of_textures(is_wanted))

    def _new_parts(
        self, textures: Sequence[TextureRecord], backend: Backend, stores: bool
    ) -> Iterator[Callable[[], int]]:
        wanted = (textures[number].or_grey().loaded() for number in self._missing.values())
        part: dict[str, Rgba] = {}
        texels = 0
        for identity, decoded in zip(self._missing, backend.decode(wanted, "auto", mips=False), strict=True):
            part[identity] = decoded.levels[0]
            texels += max(decoded.texture.texel_count, _LEAST_TEXELS)
            if texels >= _TEXELS_IN_A_PART:
                yield partial(self._make, part, stores)
                part, texels = {}, 0
        if part:
            yield partial(self._make, part, stores)

    def _make(self, part: dict[str, Rgba], stores: bool) -> int:
        features = find_features(list(part.values()))
        if stores:
            self._stored.write("features", list(part), features)
        return self._add([self._missing[identity] for identity in part], features)

    def _add(self, numbers: list[int], features: Features) -> int:
        self._search.add(np.array(numbers, np.intp), features)
        return len(numbers)


def _in_threads(jobs: Iterable[Callable[[], _Result]]) -> Iterator[_Result]:
    under_way: deque[Future[_Result]] = deque()
    for job in jobs:
        under_way.append(CORES.submit(job))
        if len(under_way) >= min(CORES.count, _MOST_THREADS):
            yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()
