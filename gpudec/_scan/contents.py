"""One step of a scan: what a span holds. It never goes deeper by itself; what is nested comes back unread."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpudec._containers.container import HEAD, Archive, Wrapper
from gpudec._containers.registry import compressions, container_of
from gpudec._containers.streams import Ending, Expansion, Stream, expansion_problem
from gpudec._core.errors import CorruptError, Error, PaletteError, UnsupportedError, located, located_in_item
from gpudec._core.signature import LONGEST_LEAD_IN
from gpudec._core.span import Layer, Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._families.registry import FILE_TYPES_BY_MAGIC
from gpudec._scan.context import BytesRead, Compressed, Found, ParentArchive, ScanContext, Unread
from gpudec._scan.directory import Directory
from gpudec._scan.member_filter import MemberFilter
from gpudec._scan.neighbours import Neighbours
from gpudec._scan.recognise import is_known
from gpudec._scan.runs import TextureRun
from gpudec._scan.search import BLOCK, Search, all_signatures

SMALLEST_ENTRY = 17
_READ_AT_ONCE = 256 << 10  # a member up to this size takes one read


class _Entry(NamedTuple):
    """A texture, a palette, an archive of textures or a compressed entry."""

    found: Iterable[Found]
    size: int | None  # None if it is damaged, and then `found` is the error


class ContentReader:
    def __init__(self, wanted: MemberFilter, neighbours: Neighbours, *, search: bool, salvage: bool) -> None:
        self._wanted = wanted
        self._neighbours = neighbours
        self._signatures = all_signatures() if search else None
        self._compressions = {each.signature.tag: each for each in compressions() if each.signature}
        self._salvage = salvage

    def look_into(self, unread: Unread) -> Iterator[Found]:
        """An error ends this span alone: one bad member never loses the others."""
        span, context = unread.span, unread.context
        try:
            span = unpack(unread)
            yield BytesRead(span.size if span.layers else min(span.size, BLOCK))
            yield from self._recognise(span, context)
        except Error as error:
            yield located(error, context.origin(span))

    def look_into_expanded(self, entry: Compressed, stream: Stream, expansion: Expansion) -> Iterator[Found]:
        compression, span, context = entry.compression, entry.span, entry.context
        try:
            context.allowance.spend_on_expansion(
                stream.limit if expansion.ending is Ending.TOO_LONG else expansion.produced
            )
            if not entry.is_certain and not compression.proved_to_be(span, context.file_name, expansion):
                yield from self._search(span, context, 0, span.size)
                return
            inner = context.one_level_deeper()
            if problem := expansion_problem(stream, expansion):
                yield from _report(problem, span, context)
                inner = inner.as_reported()
            layer = Layer(compression, span.start, entry.size)
            yield Unread(Span.from_bytes(expansion.data, (*span.layers, layer)), inner)

            # A wrong size in a header must not hide the entries after this one.
            start, end = compression.unused_stretch(span, stream, expansion)
            if start < end:
                yield from self._search(span, context.as_reported() if stream.sized else context, start, end)
        except Error as error:
            yield located(error, context.origin(span))

    def _recognise(self, span: Span, context: ScanContext) -> Iterator[Found]:
        if entry := self._read_entry(span, context):
            yield from self._entry_and_rest(entry, span, context)
            return
        container = container_of(span.read(0, HEAD), span)
        if isinstance(container, Archive):
            yield from self._list_archive(container, span, context.one_level_deeper())
        elif isinstance(container, Wrapper):
            yield Unread(container.inner_layer(span).open(span), context.one_level_deeper())
        elif compressed := _as_unmarked_stream(span, context):
            yield compressed
        else:
            yield from self._search(span, context, 0, span.size)

    def _entry_and_rest(self, entry: _Entry, span: Span, context: ScanContext) -> Iterator[Found]:
        """A file of one entry, or a pack without a header that starts with one."""
        if entry.size is None:
            yield from entry.found
            yield from self._search(span, context.as_reported(), 4, span.size)
        elif self._has_more_entries(span, entry.size):
            first = context.for_hit(0)
            if self._wanted.may_be_in(first.member) and (as_hit := self._read_entry(span, first)):
                yield from as_hit.found
            yield from self._search(span, context, entry.size, span.size, follows_entry=True)
        else:
            yield from entry.found

    def _has_more_entries(self, span: Span, start: int) -> bool:
        rest = span.size - start
        if self._signatures is None or rest < SMALLEST_ENTRY:
            return False
        return rest > BLOCK or Search(self._signatures, span, start, span.size).next_hit() is not None

    def _list_archive(self, archive: Archive, span: Span, context: ScanContext) -> Iterator[Found]:
        parent = ParentArchive(archive, span, context)
        try:
            directory = Directory(parent)
        except CorruptError as error:
            yield from _report(error, span, context)
            yield from self._search(span, context.as_reported(), 4, span.size)
            return
        for problem in directory.listing.errors:
            yield located(problem, context.origin(span))
        yield from directory.list_members(parent, self._wanted)
        for start, end in directory.listing.unlisted:
            yield from self._search(span, context, start, end)

    def _search(
        self, span: Span, context: ScanContext, start: int, end: int, *, follows_entry: bool = False
    ) -> Iterator[Found]:
        """Hits that start in `start:end`. One that was asked for by its offset is looked for only there."""
        if self._signatures is None or start >= end:
            return
        if not context.allowance.may_repeat:
            span = span.part(0, end)
        stretches = [(start, end)]
        if not self._wanted.includes(context.member):
            offsets = [offset for offset in self._wanted.hits_in(context.member) if start <= offset < end]
            stretches = [(offset, offset + LONGEST_LEAD_IN + 1) for offset in offsets]
        for first, stop in stretches:
            yield BytesRead(min(stop - first, BLOCK))
            yield from self._read_hits(Search(self._signatures, span, first, stop), context, end, follows_entry)

    def _read_hits(self, search: Search, context: ScanContext, end: int, in_pack: bool) -> Iterator[Found]:
        """A hit that cannot be read is false, unless it ends a run of true ones: then the pack is truncated."""
        truncated_entry: Iterable[Found] = ()
        run = TextureRun(search, context)
        while (offset := search.next_hit()) is not None:
            hit = context.for_hit(offset)
            rest = search.span.part(offset)
            entry = self._read_entry(rest, hit) or _container_at(rest, hit)
            if entry is None:
                continue
            if entry.size is None:
                truncated_entry = truncated_entry or entry.found
                continue
            truncated_entry, in_pack = (), True
            position = offset + entry.size
            if self._wanted.may_be_in(hit.member):
                yield from entry.found
            search.skip_to(position)
            if self._wanted.is_everything:
                position = yield from run.read_after(offset, position)
            if position > end:  # what lies past the end is read again
                context.allowance.repeated -= position - end
        if in_pack:
            yield from truncated_entry

    def _read_entry(self, span: Span, context: ScanContext) -> _Entry | None:
        """The entry at the span's start, if there is one."""
        magic = span.read(0, 4)
        for file_type in FILE_TYPES_BY_MAGIC.get(magic, ()):
            origin = context.origin(span)
            try:
                parsed = file_type.read(span, origin, self._salvage)
            except (CorruptError, UnsupportedError) as error:
                if file_type.holds != "textures":
                    located_in_item(error, origin)
                return _Entry(_report(error, span, context), None)
            if parsed:
                return _Entry(self._with_neighbours(parsed.items, context), parsed.size)
        compression = self._compressions.get(magic)
        if compression is None:
            return None
        try:
            size = min(compression.stated_size(span), span.size)
        except (CorruptError, UnsupportedError) as error:
            return _Entry(_report(error, span, context), None)
        # A member of an archive has the padding after its stream to itself.
        return _Entry([Compressed(compression, span, size if context.is_hit else span.size, context)], size)

    def _with_neighbours(self, items: Iterable[Item], context: ScanContext) -> Iterator[Item]:
        for item in items:
            if isinstance(item, TextureRecord) and self._neighbours.may_matter_to(item):
                item = self._neighbours.mark_if_junior(item, context)
                palette = self._neighbours.find_palette(item, context) if item.needs_palette else None
                try:
                    item = item.with_palette(palette) if palette else item
                except PaletteError as error:
                    yield error
            yield item


def _container_at(span: Span, context: ScanContext) -> _Entry | None:
    """For a hit that is no texture, palette or compressed entry."""
    container = container_of(span.read(0, HEAD), span)
    if container is None:
        return None
    try:
        size = min(container.stated_size(span), span.size)
    except (CorruptError, UnsupportedError) as error:
        return _Entry(_report(error, span, context), None)
    return _Entry([Unread(span.part(0, size), context)], size)


def unpack(unread: Unread) -> Span:
    """The bytes themselves. A small member is read into memory."""
    span, allowance = unread.span, unread.context.allowance
    if unread.layer is None:
        return span.holding_first(span.size) if span.size <= _READ_AT_ONCE else span
    if not allowance.may_expand:  # there has been an error about that
        return span.part(0, 0)
    unpacked = unread.layer.open(span)
    allowance.spend_on_expansion(unpacked.size)
    return unpacked


def _as_unmarked_stream(span: Span, context: ScanContext) -> Compressed | None:
    """Bytes that nothing recognises may be in a compression that has no magic."""
    for compression in compressions():
        if compression.signature:
            continue
        is_certain = is_known(Span.from_bytes(compression.peek(span)))
        if is_certain or compression.may_be(span, context.file_name):
            return Compressed(compression, span, span.size, context, is_certain)
    return None


def _report(error: Error, span: Span, context: ScanContext) -> list[Found]:
    return [] if context.is_reported else [located(error, context.origin(span))]
