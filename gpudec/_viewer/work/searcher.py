"""What the background processes do for the search by picture."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core.arrays import Rgba
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._find.found import Region
from gpudec._find.likeness import Candidates
from gpudec._scan.selection import Selection
from gpudec._viewer.model.entry import Key, key_of
from gpudec._viewer.model.screenshot import Sighted
from gpudec._viewer.work.scanner import in_banks

_MOST_RESULTS = 200
_FIRST_RESULTS_AFTER = 1.5  # seconds


class Finding(NamedTuple):
    progress: tuple[int, int] | None
    found: list[Sighted] | None = None  # among the textures that are indexed so far


def scan_descriptors(
    selection: Selection, palettes: Sequence[PaletteRecord], backend_name: BackendName
) -> Iterator[tuple[list[Key], Candidates]]:
    from gpudec._find.stored import StoredIndex
    from gpudec._find.whole import described

    keys: list[Key] = []
    with Backend(backend_name) as backend:
        for batch, descriptors in described(_textures([selection], palettes, keys), backend, StoredIndex([selection])):
            yield [keys[position] for position, _ in batch], Candidates(descriptors)


def search_in(
    picture: Rgba,
    corner: tuple[int, int],
    selections: Sequence[Selection],
    palettes: Sequence[PaletteRecord],
    backend_name: BackendName,
) -> Iterator[Finding]:
    """`corner` is where the picture lies in the screenshot."""
    from gpudec._find.search import Search
    from gpudec._find.stored import StoredIndex

    keys: list[Key] = []

    def results() -> list[Sighted]:
        return [
            Sighted(keys[position], distance, Region(x + corner[0], y + corner[1], width, height))
            for distance, position, _, (x, y, width, height) in search.results()
        ]

    with Backend(backend_name) as backend, Search(picture, backend, StoredIndex(selections), _MOST_RESULTS) as search:
        search.compare_whole(_textures(selections, palettes, keys), "in files", stops_there=False)
        due = time.monotonic() + _FIRST_RESULTS_AFTER
        for done, total in search.index():
            now = time.monotonic()
            yield Finding((done, total), results() if now >= due and done < total else None)
            if now >= due:  # so that they take a fifth of the time
                due = now + 5 * (time.monotonic() - now)
        yield Finding(None, results())


def _textures(
    selections: Sequence[Selection], palettes: Sequence[PaletteRecord], keys: list[Key]
) -> Iterator[TextureRecord]:
    """Each one's key is added to `keys`."""
    for selection in selections:
        wanted = (each for found in selection.everything() if found.is_wanted for each in in_banks(found, selection))
        for item, _, _ in wanted:
            if isinstance(item, TextureRecord):
                keys.append(key_of(item))
                takes_one = item.has_external_palette and not item.bank
                given = next(filter(item.can_take, palettes), None) if takes_one else None
                yield item.with_palette(given) if given else item
