"""What the background processes look for: entries for the catalogue, and descriptors for the search by picture."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._files.registry import palette_types
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import Selected, Selection
from gpudec._scan.sources import list_folder
from gpudec._viewer.model.entry import Entry, Key, key_of, make_entry

if TYPE_CHECKING:
    from gpudec._find.likeness import Candidates


def scan_entries(selection: Selection, *, nearby_palettes: bool) -> Iterator[Entry]:
    for each in selection.everything():
        if each.is_wanted or isinstance(each.item, PaletteRecord):
            yield from map(make_entry, _in_banks(each, selection))
    if nearby_palettes:
        yield from map(make_entry, _palettes_beside(selection))


def scan_descriptors(
    selection: Selection, palettes: Sequence[PaletteRecord], backend_name: BackendName
) -> Iterator[tuple[list[Key], "Candidates"]]:
    from gpudec._find.likeness import Candidates

    keys: deque[Key] = deque()

    def textures() -> Iterator[TextureRecord]:
        wanted = (each for found in selection.everything() if found.is_wanted for each in _in_banks(found, selection))
        for item, _, _ in wanted:
            if isinstance(item, TextureRecord):
                keys.append(key_of(item))
                given = (
                    next(filter(item.can_take, palettes), None) if item.has_external_palette and not item.bank else None
                )
                yield item.with_palette(given) if given else item.or_grey()

    with Backend(backend_name) as backend:
        for descriptors in backend.describe(textures()):
            yield [keys.popleft() for _ in range(len(descriptors))], Candidates(descriptors)


def _in_banks(found: Selected, selection: Selection) -> list[Selected]:
    if selection.palette_bank is None or not isinstance(found.item, TextureRecord):
        return [found]
    try:
        return [found._replace(item=variant.texture) for variant in selection.variants(found.item)]
    except Error as error:
        return [found._replace(item=error)]


def _palettes_beside(selection: Selection) -> Iterator[Selected]:
    """Someone who opens one texture wants to try the palettes in its folder too."""
    for folder in dict.fromkeys(os.path.dirname(path) for path in selection.paths if fs.isfile(path)):
        with suppress(OSError):
            for name in list_folder(folder)[0]:
                path = os.path.join(folder, name)
                if _may_be_palette(path):
                    items = Scanner(search=False).scan(path)
                    palettes = (item for item in items if isinstance(item, PaletteRecord))
                    yield from (Selected(each.read_as(selection.palette_format), name, True) for each in palettes)


def _may_be_palette(path: str) -> bool:
    try:
        with open(fs.long(path), "rb") as file:
            magic = file.read(4)
    except OSError:
        return False
    name = os.path.basename(path).lower()
    return any(magic in file_type.magics[:1] or file_type.suffix in name for file_type in palette_types())
