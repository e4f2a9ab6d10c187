"""A whole scan, from the top: look into each thing that is found, and into what that holds."""

import os
from collections.abc import Iterable, Iterator
from typing import cast

from gpudec._containers.registry import base_name
from gpudec._core import fs
from gpudec._core.disk import open_file, open_stream
from gpudec._core.errors import Error, MissingFileError, UnknownFormatError
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.text import listed
from gpudec._core.texture import Item
from gpudec._files.registry import FILE_TYPES
from gpudec._plugins.loading import load_usual
from gpudec._plugins.registry import LOADED
from gpudec._scan.contents import ContentReader
from gpudec._scan.context import Compressed, CompressedRun, Found, ScanContext, Unread, UnreadFile
from gpudec._scan.expanding import unpack
from gpudec._scan.listing.ledger import FileNote, Ledger
from gpudec._scan.member_filter import MemberFilter
from gpudec._scan.neighbours import Neighbours
from gpudec._scan.recognise import may_be
from gpudec._scan.search.runs import read_lone_texture
from gpudec._scan.sources import Source, file_context, list_files, source_name
from gpudec._scan.work_budget import WorkBudget


class Scanner:
    def __init__(
        self,
        *,
        search: bool = True,
        salvage: bool = False,
        members: Iterable[str] = ("",),
        for_export: bool = False,
        neighbours: Neighbours | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        load_usual()
        self._wanted = MemberFilter(members)
        self._neighbours = neighbours or new_neighbours(for_export=for_export)
        self._ledger, self._search, self._salvage = ledger, search, salvage
        self._reader = ContentReader(self._wanted, self._neighbours, ledger, search=search, salvage=salvage)

    def of_members(self, members: Iterable[str]) -> "Scanner":
        """One with the usual settings, which need not list again the folders that this one has."""
        return Scanner(members=members, neighbours=self._neighbours)

    def with_ledger(self, ledger: Ledger | None) -> "Scanner":
        """Of everything, with the same settings."""
        return Scanner(search=self._search, salvage=self._salvage, neighbours=self._neighbours, ledger=ledger)

    def scan(self, source: Source) -> Iterator[Item]:
        """Its textures, palettes and errors, lazily and in a stable order."""
        name = source_name(source)
        is_path = isinstance(source, str | os.PathLike)
        is_empty = True
        for item in self.read_all(list_files(name) if is_path else [open_in_memory(source, name)]):
            is_empty = False
            yield item
        if is_empty and self._wanted.is_everything and not (is_path and fs.isdir(name)):
            yield holds_nothing(name)

    def read_all(self, found: Iterable[Found]) -> Iterator[Item]:
        """Everything in what was found, however deep."""
        items = cast(Iterator[Item], self.walk(found, with_members=False))
        return items if self._wanted.is_everything else filter(self._is_wanted, items)

    def look_into(self, unread: UnreadFile | Unread) -> Iterable[Found]:
        """One step, for callers that share the rest out."""
        if isinstance(unread, Unread):
            texture = self._reader.as_lone_texture(unread)
            return [texture] if texture else self._reader.look_into(unread)
        try:
            span = open_file(unread.path)
        except Error as error:
            # A file may go between the listing and the reading, as an editor's temporary ones do.
            return [] if unread.is_listed and isinstance(error, MissingFileError) else [error]
        texture = None if LOADED else read_lone_texture(span, Origin(unread.path, "", base_name(unread.path)))
        if texture and not self._neighbours.may_matter_to(texture):
            if self._ledger:
                self._ledger.note(FileNote(texture.origin, span.size, texture.layout.container))
            return [texture]
        return self._reader.look_into(Unread(span, file_context(unread.path, span)))

    def walk(self, found: Iterable[Found], *, with_members: bool = True) -> Iterator[Item | Unread]:
        """Depth first. Each member, and what each compression or wrapper holds, comes before all that is in it."""
        for each in found:
            if isinstance(each, (Unread, UnreadFile)):
                if with_members and isinstance(each, Unread):
                    yield each
                yield from self.walk(self.look_into(each), with_members=with_members)
            elif isinstance(each, Compressed):
                yield from self.walk(self._reader.look_into_compressed(each), with_members=with_members)
            elif isinstance(each, CompressedRun):
                yield from self.walk(each.entries(), with_members=with_members)
            else:
                if self._ledger and not isinstance(each, Error):
                    self._ledger.credit(each)
                yield each

    def _is_wanted(self, item: Item) -> bool:
        if isinstance(item, Error):
            return self._wanted.may_be_in(item.member)
        return self._wanted.includes(item.origin.member)


def new_neighbours(*, for_export: bool = False) -> Neighbours:
    return Neighbours(_read_first, for_export=for_export)


def holds_nothing(source: str, member: str = "") -> UnknownFormatError:
    names = [file_type.name for file_type in FILE_TYPES]
    return UnknownFormatError(f"holds no {listed(names, 'or')} data", source, member)


def open_in_memory(source: Source, name: str) -> Unread:
    if isinstance(source, bytes | bytearray | memoryview):
        span, file_name = Span.from_bytes(bytes(source)), ""
    else:
        assert not isinstance(source, str | os.PathLike)
        span, file_name = open_stream(source), "" if name == "<stream>" else os.path.basename(name)
    return Unread(span, ScanContext(name, WorkBudget(span.size), file_name))


def _read_first(unread: Unread, holds: str) -> Item | None:
    """The "texture" or "palette" that a file beside a texture is, if it looks like one."""
    span = unpack(unread)
    if not may_be(holds, span, unread.context.file_name):
        return None
    alone = Unread(span, unread.context.without_parent())
    return next(Scanner(search=False).read_all([alone]), None)
