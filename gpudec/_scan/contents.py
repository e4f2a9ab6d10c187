"""One step of a scan: what a span holds. It never goes deeper by itself; what is nested comes back unread."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression, UnmarkedCompression
from gpudec._containers.container import HEAD, Container, Wrapper
from gpudec._containers.registry import compressions, container_of
from gpudec._core.errors import (
    CorruptError,
    Error,
    NotReadError,
    UnreadableError,
    UnsupportedError,
    located,
    located_in_item,
)
from gpudec._core.origin import Origin
from gpudec._core.processes.notices import notify
from gpudec._core.signature import LONGEST_LEAD_IN
from gpudec._core.span import Layer, Span
from gpudec._core.text import label, printable
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES_BY_MAGIC, file_types_without_magic
from gpudec._plugins.registry import LOADED
from gpudec._scan.context import Compressed, Found, ParentArchive, ScanContext, Unread
from gpudec._scan.expanding import READ_AT_ONCE, as_unmarked_stream, unpack
from gpudec._scan.legacy import positions_of_raw_offsets
from gpudec._scan.listing.ledger import FileKey, FileNote, Ledger
from gpudec._scan.listing.media import media_of
from gpudec._scan.member_filter import MemberFilter
from gpudec._scan.neighbours import Neighbours
from gpudec._scan.recognise import container_at_sector, plugin_for, space_for_stream, starts_something
from gpudec._scan.search.runs import SMALLEST_ENTRY, TextureRun, read_compressed_runs, read_lone_texture
from gpudec._scan.search.signatures import BLOCK, Search, Signatures, all_signatures

_PACKED_IN_NO_KNOWN_WAY = "its archive says that it is compressed, but in no known way; it may be enciphered"


class _Entry(NamedTuple):
    """A texture, a palette, an archive of textures or a compressed entry."""

    found: Iterable[Found]
    size: int | None  # None if it is damaged, and then `found` is the error
    format: str | None = None  # its file type's or compression's name
    is_compressed: bool = False


class ContentReader:
    def __init__(
        self, wanted: MemberFilter, neighbours: Neighbours, ledger: Ledger | None, *, search: bool, salvage: bool
    ) -> None:
        self._wanted = wanted
        self._neighbours = neighbours
        self._ledger = ledger
        self._last_noted: FileKey | None = None
        self._searches = search
        self._salvage = salvage

    @cached_property
    def _signatures(self) -> Signatures | None:
        return all_signatures() if self._searches else None

    @cached_property
    def _compressions(self) -> dict[bytes, Compression]:
        marked = [each for each in compressions() if not isinstance(each, UnmarkedCompression)]
        return {each.signature.tag: each for each in marked if each.signature}

    def look_into(self, unread: Unread) -> Iterator[Found]:
        """An error ends this span alone: one bad member never loses the others."""
        span, context = unread.span, unread.context
        try:
            span = unpack(unread)
            if unread.is_packed and not (starts_something(span) or plugin_for(span, context.file_name)):
                self._note(span, context, None)
                yield from _report(NotReadError(_PACKED_IN_NO_KNOWN_WAY), span, context)
                return
            yield from self._ask_plugins(span, context) if LOADED else self._recognise(span, context)
        except Error as error:
            self._note(span, context, None)
            yield located(error, context.origin(span))

    def as_lone_texture(self, unread: Unread) -> TextureRecord | None:
        """A short cut past `look_into`, for bytes in memory that are one texture and need nothing else."""
        span, context, layer, _ = unread
        if layer or LOADED or not span.is_in_memory:
            return None
        texture = read_lone_texture(span, context.origin(span))
        if texture is None or self._neighbours.may_matter_to(texture):
            return None
        self._note(span, context, texture.layout.container)
        return texture

    def look_into_compressed(self, entry: Compressed) -> Iterator[Found]:
        compression, span, context = entry.compression, entry.span, entry.context
        if not context.budget.may_expand:  # there has been an error about that
            self._note(span, context, compression.name)
            return
        try:
            if entry.size <= READ_AT_ONCE:
                span = span.holding_first(entry.size)
            expansion = compression.expand(span)
            context.budget.spend_on_expansion(len(expansion.data) + expansion.discarded)
            if entry.is_disproved_by(expansion):
                self._note(span, context, None)
                yield from self._search(span, context, 0, span.size)
                return
            inner, end = context.one_level_deeper(), expansion.packed_size
            if expansion.problem:
                yield from _report(expansion.problem, span, context)
                inner = inner.as_reported()
            # What follows a stream that the search found may be another file's, so an edit must not grow into it.
            layer = Layer(compression, span.start, end if context.is_search_match else entry.size, path=context.member)
            yield Unread(Span.from_bytes(expansion.data, (*span.layers, layer)), inner)
            if expansion.unused:
                yield from self._search(span, context.as_reported(), end - expansion.unused, end)
            if compression not in self._compressions.values():  # otherwise whatever found it goes on behind it
                yield from self._search(span, context, end, span.size)
        except Error as error:
            self._note(span, context, compression.name)
            yield located(error, context.origin(span))

    def _note(self, span: Span, context: ScanContext, format: str | None, *, is_archive: bool = False) -> None:
        """Once for each file. Of what the search finds, only an archive counts as one."""
        if self._ledger is None or (context.is_search_match and not is_archive):
            return
        key = context.source, context.member
        if key != self._last_noted and self._wanted.includes(context.member):
            self._last_noted = key
            media = None if format or is_archive else media_of(span)
            self._ledger.note(FileNote(context.origin(span), span.size, format, is_archive, media).as_a_whole())

    def _ask_plugins(self, span: Span, context: ScanContext) -> Iterator[Found]:
        errors: list[Error] = []
        plugin = plugin_for(span, "" if context.is_search_match else context.file_name, errors)
        for error in errors:
            yield located(error, context.origin(span))
        if isinstance(plugin, FileType):
            self._note(span, context, plugin.name)
            entry = self._read_file([plugin], span, context)
            yield from entry.found if entry else ()
        elif isinstance(plugin, Archive):
            yield from self._list_archive(plugin, span, context.one_level_deeper())
        elif isinstance(plugin, Compression):
            yield Compressed(plugin, span, span.size, context)
        else:
            yield from self._recognise(span, context)

    def _recognise(self, span: Span, context: ScanContext) -> Iterator[Found]:
        try:
            container: Container | None = self._neighbours.archive_listed_beside(span, context)
            entry = None if container else self._read_entry(span, context)
            container = container or (None if entry else container_of(span.read(0, HEAD), span))
            if not (entry or container):
                name = "" if context.is_search_match else context.file_name
                entry = self._read_file(file_types_without_magic(name, span), span, context)
            compressed = None if entry or container else as_unmarked_stream(span, context)
        except UnreadableError:
            # A disc may have no sector 0. In anything else, the search reports it and finds what lies beyond.
            entry, container, compressed = None, container_of(b"", span), None
            if container is None and self._signatures is None:
                raise
        if entry:
            yield from self._entry_and_rest(entry, span, context)
        elif isinstance(container, Archive):
            yield from self._list_archive(container, span, context.one_level_deeper())
        elif isinstance(container, Wrapper):
            yield from self._unwrap(container, span, context.one_level_deeper())
        elif isinstance(container, Compression):
            yield Compressed(container, span, span.size, context)
        elif compressed:
            yield compressed
        else:
            self._note(span, context, None)
            yield from self._search(span, context, 0, span.size)

    def _unwrap(self, wrapper: Wrapper, span: Span, context: ScanContext) -> Iterator[Found]:
        is_nested = bool(span.layers or span.start)
        if wrapper.expands and is_nested and not context.budget.may_expand:  # there has been an error about that
            return
        opened, name = wrapper.open(span), label(context.source, context.member)
        inner = opened.checked_as(name) if opened.checked_as else opened.span
        layer = inner.layers[len(span.layers)]
        if wrapper.expands and is_nested:
            context.budget.spend_on_expansion(inner.size - opened.padding)
        elif wrapper.other_files(layer):
            context.budget.add_to_source(layer.unpacked_size)
        for warning in opened.warnings:
            notify(f"{name}: {printable(warning)}")
        for problem in opened.problems:
            yield located(problem, context.origin(span))
        yield Unread(inner, context)
        for offset, position in positions_of_raw_offsets(layer, self._wanted.offsets_in(context.member)):
            if not self._wanted.includes(context.member) and not self._has_match_at(inner, offset):
                entry = self._read_entry(inner.part(position), context.for_match(offset))
                yield from entry.found if entry else ()

    def _has_match_at(self, span: Span, offset: int) -> bool:
        return self._signatures is not None and (
            Search(self._signatures, span, offset, offset + LONGEST_LEAD_IN + 1).next_match() == offset
        )

    def _entry_and_rest(self, entry: _Entry, span: Span, context: ScanContext) -> Iterator[Found]:
        """A file of one entry, or a pack without a header that starts with one."""
        if entry.size is None:
            self._note(span, context, entry.format)
            yield from entry.found
            yield from self._search(span, context.as_reported(), 4, span.size)
        elif self._has_more_entries(span, entry.size):
            self._note(span, context, None)
            first = context.for_match(0)
            if self._wanted.may_be_in(first.member) and (as_match := self._read_entry(span, first)):
                yield from as_match.found
            yield from self._search(span, context, entry.size, span.size, follows_entry=True)
        else:
            if not entry.is_compressed:  # otherwise it is noted once it is expanded
                self._note(span, context, entry.format)
            yield from entry.found

    def _has_more_entries(self, span: Span, start: int) -> bool:
        rest = span.size - start
        if self._signatures is None or rest < SMALLEST_ENTRY:
            return False
        search = Search(self._signatures, span, start, span.size)
        return rest > BLOCK or search.next_match() is not None or bool(search.damage)

    def _list_archive(self, archive: Archive, span: Span, context: ScanContext) -> Iterator[Found]:
        parent = ParentArchive(archive, span, context)
        try:
            directory = self._neighbours.directory_of(parent)
        except CorruptError as error:
            self._note(span, context, archive.name)
            yield from _report(error, span, context)
            yield from self._search(span, context.as_reported(), 4, span.size)
            return
        self._note(span, context, archive.name, is_archive=True)
        for empty in directory.empty_members(parent) if self._ledger else ():
            self._note(empty.span, empty.context, None)
        for problem in directory.listing.errors:
            yield located(problem, context.origin(span))
        yield from directory.list_members(parent, self._wanted)
        # An offset that was asked for may lie anywhere, even in a member.
        for start, end in directory.listing.unlisted if self._wanted.includes(context.member) else [(0, span.size)]:
            yield from self._search(span, context, start, end)

    def _search(
        self, span: Span, context: ScanContext, start: int, end: int, *, follows_entry: bool = False
    ) -> Iterator[Found]:
        """Matches that start in `start:end`. One that was asked for by its offset is looked for only there."""
        if self._signatures is None or start >= end:
            return
        if not context.budget.may_repeat:
            span = span.part(0, end)
        stretches = [(start, end)]
        if not self._wanted.includes(context.member):
            offsets = [offset for offset in self._wanted.offsets_in(context.member) if start <= offset < end]
            stretches = [(offset, offset + LONGEST_LEAD_IN + 1) for offset in offsets]
        for first, stop in stretches:
            yield from self._read_matches(Search(self._signatures, span, first, stop), context, end, follows_entry)

    def _read_matches(self, search: Search, context: ScanContext, end: int, is_in_run: bool) -> Iterator[Found]:
        """A match that cannot be read is false, unless it ends a run of true ones: then the pack is truncated."""
        truncated_entry: Iterable[Found] = ()
        run = TextureRun(search, context)
        while (offset := search.next_match()) is not None:
            yield from _take_damage(search, context)
            rest = search.span.part(offset)
            match = context.for_match(offset)
            entry = self._read_entry(rest, match) or self._read_container(rest, match)
            if entry is None:
                continue
            if entry.size is None:
                truncated_entry = truncated_entry or entry.found
                continue
            truncated_entry, is_in_run = (), True
            position = offset + entry.size
            if self._wanted.may_be_in(match.member):
                yield from entry.found
            search.skip_to(position)
            compression = self._compressions.get(rest.read(0, 4))
            if self._wanted.is_everything and compression:
                position = yield from read_compressed_runs(compression, search, context, position)
            elif self._wanted.is_everything:
                position = yield from run.read_after(offset, position)
            if position > end:
                context.budget.note_overrun(position - end)
        yield from _take_damage(search, context)
        if is_in_run:
            yield from truncated_entry

    def _read_container(self, span: Span, context: ScanContext) -> _Entry | None:
        """For a match that is no texture, palette or compressed entry with a magic."""
        assert self._signatures is not None
        container = container_at_sector(span) or container_of(span.read(0, HEAD), span)
        if container is None:
            return None
        if isinstance(container, Compression):
            if container.is_measured:
                size = min(container.stated_size(span), span.size)
            else:
                size = space_for_stream(span, self._signatures.at_sector)
            return _Entry([Compressed(container, span.part(0, size), size, context)], size)
        try:
            size = min(container.stated_size(span), span.size)
        except (CorruptError, UnsupportedError) as error:
            return _Entry(_report(error, span, context), None)
        return _Entry([Unread(span.part(0, size), context)], size)

    def _read_entry(self, span: Span, context: ScanContext) -> _Entry | None:
        """The entry at the span's start, if there is one."""
        magic = span.read(0, 4)
        if entry := self._read_file(FILE_TYPES_BY_MAGIC.get(magic, ()), span, context):
            return entry
        compression = self._compressions.get(magic)
        if compression is None or not compression.recognises(span.read(0, HEAD), span):
            return None
        try:
            size = min(compression.stated_size(span), span.size)
        except (CorruptError, UnsupportedError) as error:
            return _Entry(_report(error, span, context), None, compression.name)
        # A member of an archive has the padding after its stream to itself.
        compressed = Compressed(compression, span, size if context.is_search_match else span.size, context)
        return _Entry([compressed], size, compression.name, is_compressed=True)

    def _read_file(self, file_types: Iterable[FileType], span: Span, context: ScanContext) -> _Entry | None:
        """As the first of those types whose it is."""
        for file_type in file_types:
            origin = context.origin(span)
            try:
                parsed = file_type.read(span, origin, self._salvage)
            except (CorruptError, UnsupportedError) as error:
                if file_type.holds != "textures":
                    located_in_item(error, origin)
                return _Entry(_report(error, span, context), None, file_type.container)
            if parsed:
                return _Entry(self._completed(parsed.items, origin, context), parsed.size, file_type.container)
        return None

    def _completed(self, items: Iterable[Item], origin: Origin, context: ScanContext) -> Iterator[Item]:
        """With what only the scan knows of them."""
        try:
            for item in items:
                if isinstance(item, TextureRecord) and self._neighbours.may_matter_to(item):
                    yield from self._with_neighbours(item, context)
                else:
                    yield item
        except UnreadableError as error:
            yield located(error, origin)

    def _with_neighbours(self, texture: TextureRecord, context: ScanContext) -> Iterator[Item]:
        texture = self._neighbours.yield_name_if_taken(texture, context)
        palette = self._neighbours.find_palette(texture, context) if texture.needs_palette else None
        try:
            texture = texture.with_palette(palette) if palette else texture
        except Error as error:
            yield error
        yield texture


def _take_damage(search: Search, context: ScanContext) -> Iterator[Error]:
    while search.damage:
        start, error = search.damage.pop(0)
        yield located(error, context.origin(search.span.part(start)))


def _report(error: Error, span: Span, context: ScanContext) -> list[Found]:
    return [] if context.is_reported else [located(error, context.origin(span))]
