"""Descriptors and features in the cache.

They go by what a texture holds, so they cannot go stale. Each file has those of some textures, and a search adds
files for the textures that it misses. So an interrupted one loses little, and two at once cannot clash.
"""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from gpudec._core.texture import TextureRecord
from gpudec._scan.cache.store import Cache, key_for
from gpudec._scan.selection import Selection

Kind: TypeAlias = Literal["descriptors", "features"]


def identity_of(texture: TextureRecord) -> str:
    """The same for textures that decode alike."""
    clut = texture.given_palette.clut_for(texture.palette_size) if texture.given_palette else texture.layout.clut
    return f"{texture.content_hash()}{clut.order if clut else ''}{'+' * texture.layout.may_have_full_alpha}"


class StoredIndex:
    """Of selections that do not use the cache, it has nothing and keeps nothing."""

    def __init__(self, selections: Sequence[Selection] = ()) -> None:
        roots = [root for selection in selections if selection.cache != "off" for root in selection.roots()]
        self._cache = Cache() if roots else None
        self._keys = [key_for(os.path.abspath(root.path)) for root in roots]

    @property
    def is_used(self) -> bool:
        return bool(self._keys)

    def read(self, kind: Kind) -> Iterator[tuple[list[str], list[NDArray[Any]]]]:
        """The identities and the arrays of each file."""
        keys = set(self._keys)
        for name in self._cache.names() if self._cache else ():
            is_ours = name.endswith(kind) and name.partition("-")[0] in keys
            if is_ours and self._cache and (contents := self._cache.read(name)):
                file, arrays = BytesIO(contents), []
                while file.tell() < len(contents):
                    arrays.append(np.load(file, allow_pickle=False))
                yield arrays[0].astype(str).tolist(), arrays[1:]

    def write(self, kind: Kind, identities: Sequence[str], arrays: Sequence[NDArray[Any]]) -> None:
        if self._cache:
            file = BytesIO()
            for array in (np.array(identities, "S"), *arrays):
                np.save(file, array, allow_pickle=False)
            part = xxh3_64_hexdigest("".join(identities).encode())
            self._cache.write(f"{self._keys[0]}-{part}.{kind}", [file.getvalue()])
