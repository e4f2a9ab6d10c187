"""What the background processes look for: entries for the catalogue."""

import os
from collections.abc import Iterator
from contextlib import suppress

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._files.registry import palette_types
from gpudec._scan.cache.lazy import LazyTexture
from gpudec._scan.listing.files import FileList
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import Root, Selected, Selection
from gpudec._scan.sources import list_folder
from gpudec._viewer.model.entry import Entry, make_entry, make_unread_entry


def scan_entries(selection: Selection, *, nearby_palettes: bool) -> Iterator[Entry]:
    """A list that another command has cached lacks the emulators' names. It is shown first, and then made anew."""
    lacks_names, ledger, roots = False, FileList() if selection.is_whole else None, selection.roots()
    for each in selection.with_cache("with names").everything(ledger):
        lacks_names |= isinstance(each.item, LazyTexture) and each.item.emulator_names is None
        yield from _entries_of(each, selection)
        if ledger:
            yield from _unread_entries(ledger, roots)
    if ledger:
        ledger.finish_source()
        yield from _unread_entries(ledger, roots)
    if nearby_palettes:
        yield from map(make_entry, _palettes_beside(selection))
    for each in selection.with_cache("renew").everything() if lacks_names else ():
        yield from _entries_of(each, selection)


def _unread_entries(ledger: FileList, roots: list[Root]) -> Iterator[Entry]:
    for note in (file.note for file in ledger.take_finished() if file.is_unread):
        source = os.path.join(note.origin.source, "")
        root = next(root for root in roots if source.startswith(os.path.join(root.path, "")))
        yield make_unread_entry(note, root.tree_path_of(note.origin.source))


def _entries_of(found: Selected, selection: Selection) -> Iterator[Entry]:
    if found.is_wanted or isinstance(found.item, PaletteRecord):
        yield from map(make_entry, in_banks(found, selection))


def in_banks(found: Selected, selection: Selection) -> list[Selected]:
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
