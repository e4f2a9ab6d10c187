"""The descriptors for the whole-picture search: from the cache where it has them, and otherwise from the backend."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gpudec._backend.backend import Backend
from gpudec._core.texture import TextureRecord
from gpudec._find.spots import Floats
from gpudec._find.stored import StoredIndex, identity_of
from gpudec._scan.cache.store import FEWEST_TEXTURES

_KNOWN_AT_ONCE = 1024
_STORED_AT_ONCE = 4096


class Numbered(NamedTuple):
    position: int
    texture: TextureRecord


def described(
    textures: Iterable[TextureRecord], backend: Backend, stored: StoredIndex
) -> Iterator[tuple[list[Numbered], Floats]]:
    """In batches, and not quite in order. One that lacks its palette is grey."""
    known: dict[str, Floats] = {}
    for identities, (descriptors,) in stored.read("descriptors"):
        known.update(zip(identities, descriptors, strict=True))
    new: dict[str, Floats] = {}
    remaining, count = enumerate(textures), 0
    found: list[Numbered] = []
    under_way: deque[Numbered] = deque()

    def unknown() -> Iterator[TextureRecord]:
        for position, texture in remaining:
            if not known or identity_of(texture) not in known:
                under_way.append(Numbered(position, texture))
                yield texture.or_grey().loaded()
                continue
            found.append(Numbered(position, texture))
            if len(found) == _KNOWN_AT_ONCE:
                return

    def store_new() -> None:
        stored.write("descriptors", list(new), [np.array(list(new.values()))])
        new.clear()

    while True:
        for exact in backend.describe(unknown()):
            batch, descriptors = [under_way.popleft() for _ in exact], exact.astype(np.float32)
            count += len(batch)
            if stored.is_used:
                new.update(zip([identity_of(each.texture) for each in batch], descriptors, strict=True))
            if len(new) >= _STORED_AT_ONCE:
                store_new()
            yield batch, descriptors
        if not found:
            break
        count += len(found)
        yield found.copy(), np.array([known[identity_of(each.texture)] for each in found])
        found.clear()
    if new and count >= FEWEST_TEXTURES:
        store_new()
