"""Where a texture's parts lie in its bytes. Textures with equal headers share one Layout."""

from typing import NamedTuple

from gpudec._core.format import Format

LINEAR = "linear"  # the CLUT order in which entry i is stored at position i


class TexelOrder(NamedTuple):
    """How a level's texels are arranged. The family's shader has a function `decode_NAME` for one tile of them."""

    name: str
    tile_width: int
    tile_height: int


# Row after row, with no gaps. A shader takes such a level as a single long row.
ROWS = TexelOrder("rows", 8192, 1)


class Level(NamedTuple):
    offset: int
    size: int
    width: int
    height: int
    order: TexelOrder = ROWS

    @property
    def end(self) -> int:
        return self.offset + self.size


class Clut(NamedTuple):
    """A colour look-up table: a palette, or something that stands for one, such as Glide's YIQ table."""

    entry: Format
    entry_count: int
    offset: int
    size: int
    order: str = LINEAR  # the entry's family knows any other; its shader has a function `clut_NAME`

    @property
    def end(self) -> int:
        return self.offset + self.size


class Layout(NamedTuple):
    container: str
    format: Format
    levels: tuple[Level, ...]  # largest first; in the bytes, they may lie in that order or the reverse
    clut: Clut | None = None  # None also where the palette is in another file
    stated: tuple[tuple[str, int | str], ...] = ()  # header fields to show as metadata

    def extent(self, level_count: int | None = None) -> tuple[int, int]:
        """The start and end of the bytes that hold the levels, or the first few of them."""
        first, last = self.levels[0], self.levels[:level_count][-1]
        return min(first.offset, last.offset), max(first.end, last.end)
