"""The textures most like a picture, in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from gpudec._backend.backend import Backend
from gpudec._core.arrays import Rgba
from gpudec._core.texture import TextureRecord
from gpudec._find.likeness import Candidates, Query

_Item = TypeVar("_Item")


def find_nearest(
    picture: Rgba, items: Iterable[_Item], texture_of: Callable[[_Item], TextureRecord], backend: Backend, top: int
) -> list[tuple[float, _Item]]:
    """Nearest first, and in their own order where they are equally near. One that lacks its palette is grey."""
    query = Query(picture)
    under_way: deque[_Item] = deque()

    def textures() -> Iterator[TextureRecord]:
        for item in items:
            under_way.append(item)
            yield texture_of(item).or_grey()

    best: list[tuple[float, _Item]] = []
    for descriptors in backend.describe(textures()):
        batch = [under_way.popleft() for _ in range(len(descriptors))]
        distances = Candidates(descriptors).distances(query).astype(float).round(5)  # batches differ in the last bit
        best += [(float(distances[number]), batch[number]) for number in np.argsort(distances, kind="stable")[:top]]
        best = sorted(best, key=lambda match: match[0])[:top]
    return best
