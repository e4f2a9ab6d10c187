"""From a source to its textures, palettes and errors, in a stable order."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gpudec._formats import ITEM_READERS, svm
from gpudec._formats.names import base_name
from gpudec._formats.parsed import Item
from gpudec._formats.span import Span
from gpudec._model.errors import Error, MissingFileError, PaletteError, UnknownFormatError
from gpudec._model.origin import Origin
from gpudec._model.texture import Texture
from gpudec._scan.pairing import Neighbours
from gpudec._scan.sources import Source, files_under, list_folder, open_file, open_stream, source_name


class Place(NamedTuple):
    """What is known of some bytes from the outside."""

    source: str
    member: str = ""
    entry: str = ""  # their name in the folder or container around them
    number: int | None = None
    neighbours: Neighbours | None = None

    def origin(self, span: Span) -> Origin:
        return Origin(self.source, self.member, base_name(self.entry), span.layers, span.start)


class Walker:
    def __init__(self, *, search: bool = True, salvage: bool = False, member: str | None = None) -> None:
        self._member = member
        self._search = search
        self._salvage = salvage
        self._folder: tuple[str, Neighbours] | None = None

    def walk(self, source: Source) -> Iterator[Item]:
        items = self._source(source)
        return filter(self._is_wanted, items) if self._member else items

    def _is_wanted(self, item: Item) -> bool:
        if isinstance(item, Error):
            return self._may_hold(item.member)
        return f"{item.member}/".startswith(f"{self._member}/")

    def _may_hold(self, member: str) -> bool:
        """Whether a member is on the way to the one wanted, or inside it."""
        wanted, path = f"{self._member}/", f"{member}/"
        return not self._member or not member or wanted.startswith(path) or path.startswith(wanted)

    def _source(self, source: Source) -> Iterator[Item]:
        name = source_name(source)
        if isinstance(source, str | os.PathLike):
            if os.path.isdir(name):
                yield from self._files(name)
                return
            items = self._file(*os.path.split(name), name)
        elif isinstance(source, bytes | bytearray | memoryview):
            items = self._content(Span.of(bytes(source)), Place(name))
        else:
            entry = os.path.basename(name) if name != "<stream>" else ""
            items = self._content(open_stream(source), Place(name, entry=entry))
        if (first := next(items, None)) is None:
            first = UnknownFormatError("holds no SVR, SVM, SVP or .3df data", name)
        yield first
        yield from items

    def _files(self, root: str) -> Iterator[Item]:
        for file in files_under(root):
            if isinstance(file, Error):
                yield file
            else:
                # A file may go between the listing and the reading, as an editor's temporary ones do.
                items = self._file(*file, os.path.join(*file))
                yield from (item for item in items if not isinstance(item, MissingFileError))

    def _file(self, folder: str, name: str, path: str, *, pair: bool = True) -> Iterator[Item]:
        try:
            place = Place(path, "", name, None, self._files_in(folder) if pair else None)
            yield from self._content(open_file(path), place)
        except Error as error:
            yield error

    def _files_in(self, folder: str) -> Neighbours:
        if self._folder is None or self._folder[0] != folder:
            names: list[str] = []

            def list_names() -> list[str]:
                with suppress(OSError):  # a file can be readable in a folder that is not
                    names.extend(list_folder(folder)[0])
                return names

            def read(number: int) -> Iterator[Item]:
                path = os.path.join(folder, names[number])
                return Walker(search=False)._file(folder, names[number], path, pair=False)

            self._folder = folder, Neighbours(list_names, read)
        return self._folder[1]

    def _content(self, span: Span, place: Place) -> Iterator[Item]:
        if reader := ITEM_READERS.get(span.read(0, 4)):
            origin = place.origin(span)
            try:
                for item in reader(span, origin, self._salvage).items:
                    yield from _paired(item, place)
            except Error as error:
                yield error._at(origin) if reader is svm.read else error._of_item(origin)


def _paired(item: Item, place: Place) -> Iterator[Item]:
    if isinstance(item, Texture) and item.needs_palette and place.neighbours:
        palette = place.neighbours.palette_for(place.entry, place.number, item.name)
        try:
            item = item.with_palette(palette) if palette else item
        except PaletteError as error:
            yield error
    yield item
