"""A palette, as stored."""

from typing import NamedTuple, TypeAlias

from gpudec._core.format import Format, packed_format
from gpudec._core.layout import LINEAR, Clut
from gpudec._core.origin import Origin

# These are of no console.
RGBA_ENTRY = packed_format("rgba", "", "little", "a8 b8 g8 r8")
GREY_ENTRY = packed_format("grey", "", "little", "x8 b8 g8 r8")
_FEWEST_FOR_8_BIT = 32  # games pair 8-bit textures with palettes this short

Readings: TypeAlias = tuple[tuple[str, Format], ...]  # entry formats, by the names that --palette-format takes


class PaletteRecord(NamedTuple):
    origin: Origin
    clut: Clut
    data: bytes
    clut_for_8_bit: Clut | None = None  # where the hardware reads it in another order for 8-bit indices
    header: bytes | None = None  # what stands in front of its entries in its file. None if it has no file.
    container: str = ""  # of its file, where that is not the first of its console's types
    readings: Readings = ()  # where the type that it states is ambiguous
    cluts: tuple[Clut, ...] = ()  # its banks, where its file lays them out and they do not simply follow each other
    bank: int = 0  # the one that `clut` is
    first_clut: Clut | None = None  # where that is another

    def with_data(self, data: bytes) -> "PaletteRecord":
        return self._replace(data=data)

    def read_as(self, name: str | None) -> "PaletteRecord":
        """Of bank 0."""
        entry = dict(self.readings).get(name or "")
        return self._replace(clut=self.clut._replace(entry=entry)) if entry else self

    @property
    def whole_clut(self) -> Clut:
        """Bank 0's, which in most files takes in all the entries."""
        return self.first_clut or self.clut

    def bank_count(self, palette_size: int) -> int:
        """A game recolours a texture by choosing another run of entries."""
        if self.cluts:
            return len(self.cluts) if self.cluts[0].entry_count == palette_size else 1
        return max(self.whole_clut.entry_count // palette_size, 1) if self.whole_clut.order == LINEAR else 1

    def in_bank(self, number: int, palette_size: int) -> "PaletteRecord":
        whole = self.whole_clut
        if number == 0:
            return self._replace(clut=whole, bank=0, first_clut=None)
        size = whole.entry.size_of(palette_size)
        clut = self.cluts[number] if self.cluts else Clut(whole.entry, palette_size, number * size, size)
        return self._replace(clut=clut, bank=number, first_clut=whole)

    def clut_for(self, palette_size: int) -> Clut:
        if palette_size == 256 and self.clut_for_8_bit and not self.bank:
            return self.clut_for_8_bit
        return self.clut

    def bytes_for(self, palette_size: int) -> bytes:
        clut = self.clut_for(palette_size)
        return self.data[clut.offset : clut.end]

    def is_long_enough_for(self, palette_size: int) -> bool:
        return palette_size > 0 and self.clut.entry_count >= min(palette_size, _FEWEST_FOR_8_BIT)

    def is_worth_offering_for(self, format: Format) -> bool:
        """Not one of another console, nor for a 4-bit texture one that is in the order of an 8-bit texture's."""
        is_for_8_bit = self.clut.order != LINEAR and self.clut.entry_count > 16
        if self.clut.entry.console != format.console or (is_for_8_bit and format.palette_size == 16):
            return False
        return self.is_long_enough_for(format.palette_size)


def grey_palette(count: int) -> PaletteRecord:
    greys = (index * 255 // (count - 1) for index in range(count))
    data = b"".join(bytes([grey]) * 4 for grey in greys)
    return PaletteRecord(Origin("", name="grey"), Clut(GREY_ENTRY, count, 0, len(data)), data)
