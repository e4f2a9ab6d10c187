"""From a source to its textures, palettes and errors, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gpudec._cpu.prs import expand_all
from gpudec._formats.parsed import Item
from gpudec._formats.span import Span
from gpudec._model.errors import Error, MissingFileError, UnknownFormatError
from gpudec._model.palette import Palette
from gpudec._model.prs import Expander
from gpudec._scan.contents import Contents, lone_texture
from gpudec._scan.expansion import Piece, expanded
from gpudec._scan.pairing import Neighbours
from gpudec._scan.place import Allowance, Place
from gpudec._scan.sources import Source, files_under, list_folder, open_file, open_stream, source_name
from gpudec._scan.wanted import Wanted


class Walker:
    def __init__(
        self,
        *,
        search: bool = True,
        salvage: bool = False,
        members: Iterable[str] = ("",),
        expand: Expander = expand_all,
    ) -> None:
        self._wanted = Wanted(members)
        self._expand = expand
        self._contents = Contents(search=search, salvage=salvage, wanted=self._wanted)
        self._folder: tuple[str, Neighbours] | None = None

    def walk(self, source: Source) -> Iterator[Item]:
        return self._narrowed(self._source(source))

    def walk_copy(self, path: str, source: str) -> Iterator[Item]:
        """A file that stands for `source`, whose name may tell what it is."""
        return self._narrowed(expanded(self._span(open_file(path), source, os.path.basename(source)), self._expand))

    def _narrowed(self, items: Iterator[Item]) -> Iterator[Item]:
        wanted = self._wanted
        if wanted.is_everything:
            return items
        return (
            item for item in items if (wanted.may_be_in if isinstance(item, Error) else wanted.includes)(item.member)
        )

    def _source(self, source: Source) -> Iterator[Item]:
        name = source_name(source)
        if isinstance(source, str | os.PathLike):
            if os.path.isdir(name):
                yield from expanded(self._files(name), self._expand)
                return
            pieces = self._file(*os.path.split(name), name)
        elif isinstance(source, bytes | bytearray | memoryview):
            pieces = self._span(Span.of(bytes(source)), name)
        else:
            pieces = self._span(open_stream(source), name, os.path.basename(name) if name != "<stream>" else "")
        items = expanded(pieces, self._expand)
        if (first := next(items, None)) is not None:
            yield first
            yield from items
        elif self._wanted.is_everything:
            yield UnknownFormatError("holds no SVR, SVM, SVP or .3df data", name)

    def _files(self, root: str) -> Iterator[Piece]:
        for file in files_under(root):
            if isinstance(file, Error):
                yield file
            else:
                # A file may go between the listing and the reading, as an editor's temporary ones do.
                pieces = self._file(*file, os.path.join(*file))
                yield from (piece for piece in pieces if not isinstance(piece, MissingFileError))

    def _file(self, folder: str, name: str, path: str) -> Iterator[Piece]:
        try:
            return self._span(open_file(path), path, name, self._files_in(folder))
        except Error as error:
            return iter((error,))

    def _span(self, span: Span, source: str, entry: str = "", neighbours: Neighbours | None = None) -> Iterator[Piece]:
        if texture := lone_texture(span, source, entry):
            return iter((texture,))
        return self._contents.of(span, Place(source, Allowance.of(span.size), entry, neighbours))

    def _files_in(self, folder: str) -> Neighbours:
        if self._folder is None or self._folder[0] != folder:
            names: list[str] = []

            def list_names() -> list[str]:
                with suppress(OSError):  # a file can be readable in a folder that is not
                    names.extend(list_folder(folder)[0])
                return names

            def read(number: int) -> Palette | None:
                span = open_file(path := os.path.join(folder, names[number]))
                return Contents.palette(span, Place(path, Allowance.of(span.size), names[number]))

            self._folder = folder, Neighbours(list_names, read)
        return self._folder[1]
