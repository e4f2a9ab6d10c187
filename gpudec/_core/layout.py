"""Where a texture's parts lie in its bytes. Textures with equal headers share one Layout."""

from typing import NamedTuple

from gpudec._core.format import Format

LINEAR = "linear"  # the CLUT order in which entry i is stored at position i


class TexelOrder(NamedTuple):
    """How a level's texels are arranged. The console's shader has a function `decode_NAME` for one tile of them."""

    name: str
    tile_width: int
    tile_height: int
    band_height: int | None = None  # so many rows are stored together; None if rows from all over are mixed


# Row after row, with no gaps. A shader takes such a level as a single long row.
ROWS = TexelOrder("rows", 8192, 1, band_height=1)


class Level(NamedTuple):
    offset: int
    size: int
    width: int
    height: int
    order: TexelOrder = ROWS
    stored_width: int = 0  # where it is just the top left of a larger picture, whose size `size` is

    @property
    def end(self) -> int:
        return self.offset + self.size

    def as_stored(self, format: Format) -> "Level":
        if not self.stored_width:
            return self
        return Level(
            self.offset,
            self.size,
            self.stored_width,
            self.size * 8 // format.block_bits // self.stored_width,
            self.order,
        )


class Clut(NamedTuple):
    """A colour look-up table: a palette, or something that stands for one, such as Glide's YIQ table."""

    entry: Format
    entry_count: int
    offset: int
    size: int
    order: str = LINEAR  # the entry's console knows any other; its shader has a function `clut_NAME`
    positions_stored: int | None = None  # where that is not its count, as another CLUT's entries lie among its own

    @property
    def end(self) -> int:
        return self.offset + self.size

    @property
    def stored_count(self) -> int:
        return self.positions_stored or self.entry_count

    def at_start(self) -> "Clut":
        """The same, once its bytes are cut out."""
        return Clut(self.entry, self.entry_count, 0, self.size, self.order, self.positions_stored)


class Codebook(NamedTuple):
    """Blocks of texels that the levels refer to. It lies in front of them."""

    offset: int
    entry_count: int


class Layout(NamedTuple):
    container: str
    format: Format
    levels: tuple[Level, ...]  # largest first; in the bytes, they may lie in that order or the reverse
    clut: Clut | None = None  # the embedded one in use. None also where the palette is in another file.
    stated: tuple[tuple[str, int | str], ...] = ()  # header fields to show as metadata
    cluts: tuple[Clut, ...] = ()  # every embedded one, where there are several
    codebook: Codebook | None = None
    variant: str = ""  # tells apart layouts of one format and size that make other pictures of the same bytes
    is_marked_for_mips: bool = False  # so that the game asks for them, even if there is just one level
    has_mip_filter: bool | None = None  # where the file states how it is sampled
    has_fixed_clut: bool = False  # as another texture depends on its entries or its indices
    alpha_flag: int | None = None  # the offset of a byte that must be 1 if it has transparency
    takes_swizzle: bool = False  # as its header cannot tell the order of its texels
    may_have_full_alpha: bool = False  # up to 0xFF where the console's ends at 0x80, with nothing to say so
    plugin: tuple[str, str] | None = None  # the name and file of the one that described it

    def extent(self, level_count: int | None = None) -> tuple[int, int]:
        """The start and end of the bytes that hold the levels, or the first few of them, and any codebook."""
        first, last = self.levels[0], self.levels[:level_count][-1]
        start = self.codebook.offset if self.codebook else min(first.offset, last.offset)
        return start, max(first.end, last.end)

    def with_levels(self, levels: tuple[Level, ...]) -> "Layout":
        return self._replace(levels=levels)

    def with_swizzle(self, name: str, levels: tuple[Level, ...]) -> "Layout":
        """The levels are in that order. Its name joins the metadata, unless it is "none"."""
        stated = tuple(field for field in self.stated if field[0] != "swizzle")
        variant = self.variant.partition(" swizzle ")[0]
        if name != "none":
            stated, variant = (*stated, ("swizzle", name)), f"{variant} swizzle {name}"
        return self._replace(levels=levels, stated=stated, variant=variant)

    def with_clut(self, clut: Clut | None) -> "Layout":
        return self._replace(clut=clut)
