"""A palette, as stored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gpudec._model.layout import Lookup, Table
from gpudec._model.origin import Located, Origin
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.text import label

if TYPE_CHECKING:
    from gpudec._model.texture import Bytes

_CSM1_GROUP = 32  # the exchange moves entries only within groups of this many


@dataclass(frozen=True, slots=True, repr=False)
class Palette(Located):
    """The colours that a texture's indices stand for. Get one from `load_palette` or `Texture.palette`."""

    _origin: Origin
    _table: Table
    _data: bytes

    @classmethod
    def grey(cls, entries: int) -> Palette:
        """An opaque ramp from black to white, to look at a texture whose palette is unknown."""
        if not 2 <= entries <= 256:
            raise ValueError(f"a palette has 2 to 256 entries, not {entries}")
        data = b"".join(bytes([index * 255 // (entries - 1)]) * 4 for index in range(entries))
        return cls(Origin("", name="grey"), Table(Lookup.PLAIN, PixelFormat.XRGB8888, entries, 0), data)

    @property
    def colors(self) -> Bytes:
        """`(len(self), 4)` RGBA in index order, with scaled alpha."""
        from gpudec._cpu.colours import as_rgba, table_colours

        return as_rgba(table_colours(self._table, self._data, "scaled")[: len(self)].copy())

    def __len__(self) -> int:
        return self._table.entries

    def __repr__(self) -> str:
        return f"<Palette {label(self.source, self.member) or self.name}: {len(self)} entries>"

    def _fits(self, palette_size: int) -> bool:
        """Games pair 8-bit textures with palettes of 32 entries, so only a shorter one is refused."""
        return palette_size > 0 and len(self) >= min(palette_size, _CSM1_GROUP)

    def _suits(self, palette_size: int) -> bool:
        """Worth offering unasked. A full 8-bit palette fits a 4-bit texture, but is not meant for one."""
        return self._fits(palette_size) and (len(self), palette_size) != (256, 16)

    def _table_for(self, palette_size: int) -> Table:
        """The GS reads any palette of an 8-bit texture in CSM1 order, however short it is."""
        if palette_size == 256 and self._table.entry is not PixelFormat.XRGB8888:
            return self._table._replace(lookup=Lookup.CSM1)
        return self._table
