"""What a span holds: it is a texture, a container, a PRS stream, or something to search."""

from collections.abc import Iterator

from gpudec import _formats
from gpudec._cpu.prs import expand_all
from gpudec._formats import ITEM_READERS, glide, packed_images, prs, raw_sectors, svm, svr
from gpudec._formats.names import base_name
from gpudec._formats.parsed import Item
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, PaletteError, UnsupportedError
from gpudec._model.origin import Origin
from gpudec._model.palette import Palette
from gpudec._model.texture import Texture
from gpudec._scan import members, streams
from gpudec._scan.expansion import Piece, expanded
from gpudec._scan.place import Place
from gpudec._scan.search import BLOCK, Search
from gpudec._scan.wanted import EVERYTHING, Wanted

_SMALLEST_ENTRY = 17
_WRAPPED = (b"GBIX", b"PVMH")  # one pack repeats these 16 bytes before each real one
_LONGEST_INDEX_CHUNK = 16


class Contents:
    def __init__(self, *, search: bool, salvage: bool, wanted: Wanted = EVERYTHING) -> None:
        self.wanted = wanted
        self._searching = search
        self._salvage = salvage

    def of(self, span: Span, place: Place) -> Iterator[Piece]:
        return place.guard(self._recognised(span, place), span)

    @staticmethod
    def palette(span: Span, place: Place) -> Palette | None:
        """The palette that a texture's neighbour is, if it is one."""
        if _formats.first_bytes(span).read(0, 4) != b"PVPL":
            return None
        first = next(expanded(Contents(search=False, salvage=False).of(span, place), expand_all), None)
        return first if isinstance(first, Palette) else None

    def _recognised(self, span: Span, place: Place) -> Iterator[Piece]:
        yield span.size if span.layers else min(span.size, BLOCK)
        head = span.read(0, _formats.HEAD)
        magic = head[:4]
        if magic in _WRAPPED and head[16:20] == magic:
            yield from self.search(span, place, 16, span.size)
        elif magic in ITEM_READERS or magic == prs.MAGIC:
            yield from self._leading_entry(span, place)
        elif container := _formats.container_of(head, span):
            yield from members.of(self, container, span, place)
        elif skipped := raw_sectors.data_start(span):
            yield from self.of(raw_sectors.data_of(span, skipped), place.deeper())
        elif advice := packed_images.advice(head):
            raise UnsupportedError(advice)
        elif packed := streams.bare(self, span, place):
            yield packed
        else:
            yield from self.search(span, place, 0, span.size)

    def _leading_entry(self, span: Span, place: Place) -> Iterator[Piece]:
        """A file of one entry, or a headerless pack that starts with one."""
        pieces, size = self._entry(span, place)
        rest = span.size - size
        if not size:
            yield from pieces
            yield from self.search(span, place.reported(), 4, span.size)
        elif self._searching and rest >= _SMALLEST_ENTRY and (rest > BLOCK or Search(span, size, span.size).next_hit()):
            if self.wanted.may_be_in((first := place.hit(0)).member):
                yield from self._entry(span, first)[0]
            yield from self.search(span, place, size, span.size, in_pack=True)
        else:
            yield from pieces

    def _entry(self, span: Span, place: Place) -> tuple[Iterator[Piece], int]:
        """What the texture, SVM, palette or PRSH at the span's start gives, and its size: 0 if it is damaged."""
        origin, reader = place.origin(span), ITEM_READERS.get(span.read(0, 4))
        try:
            if reader is None:
                header = prs.read_header(span)
                return iter([streams.headed(self, header, span, place)]), min(header.end, span.size)
            items, size = reader(span, origin, self._salvage)
        except (CorruptError, UnsupportedError) as error:
            error = error._at(origin) if reader in (None, svm.read) else error._of_item(origin)
            return iter(() if place.is_reported else (error,)), 0
        return (each for item in items for each in _paired(item, place)), size

    def search(self, span: Span, place: Place, start: int, end: int, *, in_pack: bool = False) -> Iterator[Piece]:
        """Hits that start in `start:end`. One that was asked for by its offset is looked for only there."""
        if not self._searching or start >= end:
            return
        if place.allowance.repeated < 0:
            span = span.part(0, end)
        named = [(at, at + _LONGEST_INDEX_CHUNK + 1) for at in self.wanted.hits_in(place.member) if start <= at < end]
        for first, stop in [(start, end)] if self.wanted.includes(place.member) else named:
            yield min(stop - first, BLOCK)
            yield from self._hits(Search(span, first, stop), place, end, in_pack)

    def _hits(self, search: Search, place: Place, end: int, in_pack: bool) -> Iterator[Piece]:
        """A hit that runs past the end is a pack's truncated last entry, if true ones came before it and none after."""
        cut_short: list[Piece] = []
        while (offset := search.next_hit()) is not None:
            hit = place.hit(offset)
            pieces, size = self._entry(search.span.part(offset), hit)
            if not size:
                cut_short = cut_short or list(pieces)
                continue
            cut_short, in_pack = [], True
            if self.wanted.may_be_in(hit.member):
                yield from pieces
            search.skip_to(offset + size)
            place.allowance.repeated -= max(offset + size - end, 0)  # what lies past the end is read again
        yield from cut_short * in_pack


def lone_texture(span: Span, source: str, entry: str) -> Texture | None:
    """A short cut for the commonest file: one sound texture that needs nothing else."""
    reader = ITEM_READERS.get(span.read(0, 4))
    if span.size > BLOCK or reader is None or reader not in (svr.read, glide.read):
        return None
    try:
        (texture,), size = reader(span, Origin(source, "", entry and base_name(entry)), False)
    except Error:
        return None
    is_whole = span.size - size < _SMALLEST_ENTRY
    return texture if is_whole and isinstance(texture, Texture) and not texture.needs_palette else None


def _paired(item: Item, place: Place) -> Iterator[Item]:
    if isinstance(item, Texture) and item.needs_palette and place.neighbours:
        palette = place.neighbours.palette_for(place.entry, place.number, item.name)
        try:
            item = item.with_palette(palette) if palette else item
        except PaletteError as error:
            yield error
    yield item
