"""What Nintendo's files have in common: headers that point at levels and palettes, which several may share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._consoles.gamecube.formats import data_format, palette_entry, tiled_levels
from gpudec._core.errors import CorruptError, Error, located, located_in_item, truncated
from gpudec._core.layout import Clut, Layout
from gpudec._core.names import member_steps
from gpudec._core.origin import Extent, Origin, join_member
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.reading import check_sides

FIRST_MIP_FILTER = 2
_MOST_REPEATS = 16  # times a file's size, and 16 MiB, that its textures may add up to
_MOST_NAMED_SHARERS = 4


class StatedPalette(NamedTuple):
    type: int
    entry_count: int
    offset: int


class StatedImage(NamedTuple):
    """Offsets count from the file's start. Nothing has been checked."""

    format: int
    width: int
    height: int
    level_count: int
    offset: int
    end: int  # that no level may pass
    palette: StatedPalette | None
    has_mip_filter: bool | None
    header: Extent | None = None  # to keep with it

    def layout(self, container: str, file_size: int) -> Layout:
        format, clut = data_format(self.format), None
        check_sides(self.width, self.height)
        if self.offset < 0 or (self.palette and format.palette_size and self.palette.offset < 0):
            raise CorruptError("damaged: its data would lie before the file")
        if format.palette_size and self.palette:
            entry, count = palette_entry(self.palette.type), min(self.palette.entry_count, format.palette_size)
            clut = Clut(entry, count, self.palette.offset, entry.size_of(count))
            if not count:
                raise CorruptError("its palette has no entries")
            if clut.end > file_size:
                raise truncated("the palette", clut.end - file_size)
        end = clut.offset if clut and self.offset < clut.offset < self.end else self.end
        levels = tiled_levels(format, self.offset, self.width, self.height, self.level_count, min(end, file_size))
        return Layout(
            container, format, levels, clut, (("data_format", self.format),), has_mip_filter=self.has_mip_filter
        )

    def end_in(self, layout: Layout) -> int:
        """Of all that it has, with any entries that no index can reach."""
        palette_end = self.palette.offset + 2 * self.palette.entry_count if self.palette and layout.clut else 0
        header_end = sum(self.header) if self.header else 0
        return max(layout.levels[-1].end, palette_end, header_end)


class ImageSet:
    """The images of one file. Each texture is gathered: its levels, its palette, and then its header."""

    def __init__(self, span: Span, container: str, images: Sequence[StatedImage | Error], names: Sequence[str]) -> None:
        self._span = span
        self._images = images
        self._names = names
        self._layouts = [_layout_or_error(image, container, span.size) for image in images]
        self._sound = {number: each for number, each in enumerate(self._layouts) if isinstance(each, Layout)}

    @property
    def end(self) -> int:
        return max((sum(each) for layout in self._sound.values() for each in _extents(layout)), default=0)

    def items(self, origin: Origin) -> Iterator[Item]:
        steps, sharers = member_steps(self._names), self._sharers()
        left = _MOST_REPEATS * self.end + (16 << 20)
        for number, (layout, name, step) in enumerate(zip(self._layouts, self._names, steps, strict=True)):
            inner = Origin(origin.source, join_member(origin.member, step), name, origin.layers, origin.start)
            if isinstance(layout, Error):
                yield located_in_item(layout, inner)
                continue
            texture = self._gather(number, inner)
            if group := sharers.get(number):
                others = [steps[other] for other in group.numbers[: _MOST_NAMED_SHARERS + 1] if other != number]
                texture = _as_shared(texture, others, len(group.numbers) - 1, is_alike=group.is_alike)
            yield texture
            left -= len(texture.data)
            if left < 0:
                yield located(CorruptError("too many textures share the same bytes; the rest are skipped"), origin)
                return

    def _gather(self, number: int, origin: Origin) -> TextureRecord:
        layout, image = self._sound[number], self._images[number]
        assert isinstance(image, StatedImage)
        extents = _extents(layout)
        levels = tuple(level._replace(offset=level.offset - extents[0].start) for level in layout.levels)
        clut = layout.clut and layout.clut._replace(offset=extents[0].size)
        extents += [image.header] if image.header else []
        data = b"".join([self._span.read(*extent) for extent in extents])
        pieces = tuple(Extent(self._span.start + start, size) for start, size in extents)
        own_origin = origin._replace(start=pieces[0].start, pieces=pieces)
        return TextureRecord(own_origin, layout._replace(levels=levels, clut=clut), data)

    def _sharers(self) -> dict[int, "_Sharers"]:
        """By number, for each texture whose levels or palette overlap another's."""
        clusters: list[list[int]] = []
        end = 0
        for extent, number in sorted((each, n) for n, layout in self._sound.items() for each in _extents(layout)):
            if extent.start >= end:
                clusters.append([])
            clusters[-1].append(number)
            end = max(end, extent.start + extent.size)
        sharers: dict[int, _Sharers] = {}
        for cluster in clusters:
            numbers = sorted(set(cluster))
            if len(numbers) > 1:
                kinds = {self._sound[number]._replace(has_mip_filter=None) for number in numbers}
                group = _Sharers(numbers, is_alike=len(kinds) == 1)
                sharers |= {n: group for n in numbers if n not in sharers or sharers[n].is_alike}
        return sharers


class _Sharers(NamedTuple):
    numbers: list[int]
    is_alike: bool  # in that they are all one picture, with one palette


def _layout_or_error(image: StatedImage | Error, container: str, file_size: int) -> Layout | Error:
    try:
        return image if isinstance(image, Error) else image.layout(container, file_size)
    except Error as error:
        return error


def _extents(layout: Layout) -> list[Extent]:
    start, end = layout.extent()
    return [Extent(start, end - start), *([Extent(layout.clut.offset, layout.clut.size)] if layout.clut else [])]


def _as_shared(texture: TextureRecord, others: list[str], count: int, *, is_alike: bool) -> TextureRecord:
    named = others[:_MOST_NAMED_SHARERS]
    shared_with = ", ".join(named) + (f" and {count - len(named):,} more" if count > len(named) else "")
    layout = texture.layout._replace(has_fixed_clut=not is_alike)
    return texture._replace(layout=layout, stated=(("shared_with", shared_with),))
