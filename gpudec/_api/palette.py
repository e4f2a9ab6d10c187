"""The public face of a palette."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpudec._api.arguments import check_numbers, check_source, checked
from gpudec._core.arrays import Rgba
from gpudec._core.palette import PaletteRecord, grey_palette
from gpudec._core.text import label
from gpudec._scan.members import open_bytes
from gpudec._scan.raw import RawClut, read_raw_palette
from gpudec._scan.sources import Source

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Palette:
    """The colours that a texture's indices stand for. Get one from `load_palette` or `Texture.palette`."""

    __slots__ = ("_record",)

    def __init__(self, record: PaletteRecord) -> None:
        self._record = record

    @classmethod
    def from_raw(cls, data: Source, entries: int, format: str, *, offset: int = 0, order: str = "linear") -> Palette:
        """Entries that have no header. `order` is "linear", "csm1" or "csm1-ct32"."""
        check_source(data, "data")
        check_numbers(entries=entries, offset=offset)
        clut = RawClut(None, int(offset), checked(format, str, "format"), checked(order, str, "order"))
        return cls(read_raw_palette(open_bytes(data), int(entries), clut))

    @classmethod
    def from_colors(cls, rgba: ArrayLike) -> Palette:
        """Up to 256 colours, as an `(n, 4)` array in index order."""
        from gpudec._edit.palettes import palette_of_colours

        return cls(palette_of_colours(rgba))

    @classmethod
    def grey(cls, entries: int) -> Palette:
        """An opaque ramp from black to white, to look at a texture whose palette is unknown."""
        if not 2 <= entries <= 256:
            raise ValueError(f"a palette has 2 to 256 entries, not {entries}")
        return cls(grey_palette(entries))

    @property
    def name(self) -> str:
        """The stored name, or the file's without its extension. Empty where there is none."""
        return self._record.origin.name

    @property
    def source(self) -> str:
        """The outermost file."""
        return self._record.origin.source

    @property
    def member(self) -> str:
        """The `/`-joined path inside `source`. Empty for a loose file."""
        return self._record.origin.member

    @property
    def colors(self) -> Rgba:
        """`(len(self), 4)` RGBA in index order, with scaled alpha."""
        from gpudec._consoles.decode import palette_rgba

        return palette_rgba(self._record)

    def with_colors(self, rgba: ArrayLike) -> Palette:
        """The same layout, with the nearest that it holds to these colours, which are given as `colors` is."""
        from gpudec._edit.palettes import with_colours

        return Palette(with_colours(self._record, rgba))

    def to_bytes(self) -> bytes:
        """Its SVP, .cl2, PVP or GVP file, which is made if it has none. For a raw one, just its entries."""
        from gpudec._edit.palettes import palette_bytes

        return palette_bytes(self._record)

    def __len__(self) -> int:
        return self._record.clut.entry_count

    def __eq__(self, other: object) -> bool:
        return self._record == other._record if isinstance(other, Palette) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._record)

    def __reduce__(self) -> tuple[object, ...]:
        return Palette, (self._record,)

    def __repr__(self) -> str:
        return f"<Palette {label(self.source, self.member) or self.name}: {len(self)} entries>"
