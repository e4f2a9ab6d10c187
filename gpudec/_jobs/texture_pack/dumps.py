"""An emulator's own dumps, and which texture each is of."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from gpudec._consoles.decode import decode_level
from gpudec._consoles.emulator import Emulator
from gpudec._core import fs
from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error
from gpudec._core.limits import MAX_SIDE
from gpudec._core.texture import TextureRecord
from gpudec._jobs.texture_pack.dump_index import DumpIndex, Fingerprint, as_pixels, fingerprint
from gpudec._jobs.texture_pack.shaping import Area
from gpudec._pictures.reading import read_picture
from gpudec._project.folder import list_tree


class Sighting(NamedTuple):
    """A dump's pixels in a texture."""

    name: str
    area: Area
    rank: tuple[bool, int, int]  # the lowest is the best: whether it is a part, less the area that fits, and its level
    picture: int  # a hash of the texture's pixels
    content_hash: str


class DumpTarget(NamedTuple):
    """Where else a texture's replacement goes."""

    name: str
    path: str  # of the dump
    area: Area
    content_hash: str  # which tells the texture's palettes apart


def list_dumps(folder: str, emulator: Emulator) -> dict[str, str]:
    """Each one's path, by its name."""
    if not fs.isdir(folder):
        raise Error("--dumps: there is no such folder", folder)
    dumps: dict[str, str] = {}
    for path in sorted(list_tree(folder), key=lambda path: (not emulator.is_loaded(path), path)):
        if name := emulator.as_file_name(path):
            dumps.setdefault(name, os.path.join(folder, path))
    if not dumps:
        raise Error(f"--dumps: no file there is named as {emulator.title} names its dumps", folder)
    return dumps


def read_dump(path: str, emulator: Emulator) -> Rgba:
    """Upright."""
    return read_picture(path, is_flipped=emulator.is_upside_down).rgba


def fingerprints_of(
    dumps: Iterable[tuple[str, str]], emulator: Emulator, sizes: set[tuple[int, int]]
) -> list[Fingerprint]:
    fingerprints = []
    for name, path in dumps:
        try:
            rgba = read_dump(path, emulator)
        except Error:  # then it matches nothing
            continue
        for kind in (
            emulator.pixel_kinds_of_dump(name, rgba) if emulator.is_loaded(path) and max(rgba.shape) <= MAX_SIDE else ()
        ):
            fingerprints.append(fingerprint(name, kind, as_pixels(rgba, kind), sizes))
    return fingerprints


class DumpFinder:
    """A worker's. It stops looking for a part that it has found in two pictures, as near copies may be thousands."""

    def __init__(self, index: DumpIndex) -> None:
        self._index = index
        self._first_pictures: dict[str, int] = {}  # by a part's name

    def sightings_in(self, texture: TextureRecord, emulator: Emulator) -> Iterator[Sighting]:
        kind = emulator.pixel_kind(texture)
        if kind is None or kind not in self._index.kinds:
            return
        levels = [as_pixels(decode_level(texture, number, "raw"), kind) for number in range(texture.level_count)]
        picture = xxh3_64_intdigest(levels[0].tobytes(), texture.width)
        for number, level in enumerate(levels):
            for name, area in self._index.dumps_that_start_with(kind, level):
                yield Sighting(name, area, (False, -level.size, number), picture, texture.content_hash())
            for name, area in self._index.dumps_inside(kind, level):
                yield Sighting(name, area, (True, 0, 0), picture, texture.content_hash())
                if self._first_pictures.setdefault(name, picture) != picture:
                    self._index.stop_looking_inside_for(name)


class Verdicts:
    """A dump is a texture's if no other picture fits it as well."""

    def __init__(self) -> None:
        self.ambiguous: set[str] = set()
        self._best: dict[str, dict[tuple[str, str, str], Sighting]] = {}  # by name, then source, member and content

    @property
    def matched(self) -> set[str]:
        return self._best.keys() - self.ambiguous

    def add(self, source: str, member: str, sighting: Sighting) -> None:
        name, texture = sighting.name, (source, member, sighting.content_hash)
        best = next(iter(self._best.get(name, {}).values()), None)
        if best is None or sighting.rank < best.rank:
            self._best[name] = {texture: sighting}
            self.ambiguous.discard(name)
        elif sighting.rank == best.rank and sighting.picture == best.picture:
            self._best[name].setdefault(texture, sighting)
        elif sighting.rank == best.rank:
            self.ambiguous.add(name)

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self._best.pop(name, None)

    def targets(self, paths: dict[str, str]) -> dict[tuple[str, str], list[DumpTarget]]:
        """By source and member."""
        targets = defaultdict(list)
        for name in sorted(self.matched):
            for (source, member, content_hash), sighting in self._best[name].items():
                targets[source, member].append(DumpTarget(name, paths[name], sighting.area, content_hash))
        return targets
