"""A texture as stored, and as decoded."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from xxhash import xxh3_128

from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error, PaletteError, located
from gpudec._core.format import round_up
from gpudec._core.layout import LINEAR, Clut, Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord, grey_palette
from gpudec._core.text import label


class TextureRecord(NamedTuple):
    origin: Origin
    layout: Layout
    data: bytes
    global_index: int | None = None
    given_palette: PaletteRecord | None = None  # paired or chosen; it takes the place of an embedded one
    missing: int = 0  # bytes at the end that salvaging made up
    stated: tuple[tuple[str, int | str], ...] = ()  # metadata that would keep textures from sharing a Layout

    @property
    def width(self) -> int:
        return self.layout.levels[0].width

    @property
    def height(self) -> int:
        return self.layout.levels[0].height

    @property
    def texel_count(self) -> int:
        """Of level 0."""
        level = self.layout.levels[0]
        return level.width * level.height

    @property
    def level_count(self) -> int:
        return len(self.layout.levels)

    @property
    def palette_size(self) -> int:
        return self.layout.format.palette_size

    @property
    def metadata(self) -> dict[str, int | str]:
        stated = dict(self.layout.stated + self.stated)
        return stated if self.global_index is None else {"global_index": self.global_index, **stated}

    @property
    def has_external_palette(self) -> bool:
        return self.layout.clut is None and self.layout.format.palette_size > 0

    @property
    def needs_palette(self) -> bool:
        return self.layout.clut is None and self.given_palette is None and self.layout.format.palette_size > 0

    @property
    def palette(self) -> PaletteRecord | None:
        """The palette that decoding will use."""
        clut = self.layout.clut
        if self.given_palette or clut is None or not self.palette_size:
            return self.given_palette
        return self._embedded_palette(clut)

    @property
    def embedded_palettes(self) -> tuple[PaletteRecord, ...]:
        layout = self.layout
        if layout.clut is None or not self.palette_size:
            return ()
        return tuple(map(self._embedded_palette, layout.cluts or [layout.clut]))

    @property
    def has_fixed_clut(self) -> bool:
        """Whether other CLUTs depend on the same indices, or other indices on the same CLUT."""
        return bool(self.layout.cluts) or self.layout.has_fixed_clut

    @property
    def bank_count(self) -> int:
        """Of the palette in use: a palette file's banks, or its own CLUTs."""
        if self.given_palette:
            return self.given_palette.bank_count(self.palette_size)
        return len(self.layout.cluts) or 1

    @property
    def bank(self) -> int:
        if self.given_palette:
            return self.given_palette.bank
        return self.layout.cluts.index(self.layout.clut) if self.layout.cluts else 0

    @property
    def has_scalable_alpha(self) -> bool:
        """Whether the `scaled` and `raw` alpha modes can differ."""
        in_use = None if self.needs_palette else self.clut_in_use()
        colours = in_use[0].entry if in_use else self.layout.format
        return colours.opaque_alpha != 0xFF

    def level(self, number: int) -> Level:
        if not 0 <= number < self.level_count:
            raise IndexError(f"no level {number}: the texture has levels 0 to {self.level_count - 1}")
        return self.layout.levels[number]

    def clut_in_use(self) -> tuple[Clut, bytes] | None:
        """The CLUT that colours the indices, and the bytes that it lies in."""
        if self.given_palette:
            return self.given_palette.clut_for(self.palette_size), self.given_palette.data
        if self.layout.clut:
            return self.layout.clut, self.data
        if self.palette_size:
            raise self.missing_palette_error()
        return None

    def missing_palette_error(self) -> PaletteError:
        reason = (
            f"needs an external palette of {self.palette_size} entries: "
            "put its palette file beside it under the same name, or use with_palette"
        )
        return located(PaletteError(reason), self.origin)

    def with_palette(self, palette: PaletteRecord) -> TextureRecord:
        name = self.layout.format.name
        if not self.palette_size:
            raise located(PaletteError(f"{name} textures take no palette"), self.origin)
        if palette.origin == self.origin and self.layout.cluts and palette in self.embedded_palettes:
            return self.with_embedded_palette(self.embedded_palettes.index(palette))
        if not self.can_take(palette):
            which = label(palette.origin.source, palette.origin.member) or palette.origin.name
            counts = f"it has {palette.clut.entry_count} entries, and {name} takes {self.palette_size}"
            raise located(PaletteError(f"the palette {which} is too short: {counts}"), self.origin)
        return self._replace(given_palette=palette)

    def can_take(self, palette: PaletteRecord) -> bool:
        """Some tools write only as many entries as the picture uses."""
        if palette.is_long_enough_for(self.palette_size):
            return True
        format, level, count = self.layout.format, self.layout.levels[0], palette.clut.entry_count
        if not format.is_only_an_index:
            return False
        if palette.clut_for(format.palette_size).order != LINEAR:  # it is shuffled, in runs of 32
            count = round_up(count, 32)
        fitting = range(count) if format.block_bits == 8 else [a << 4 | b for a in range(count) for b in range(count)]
        return not self.data[level.offset : level.end].translate(None, delete=bytes(fitting))

    def in_bank(self, number: int) -> TextureRecord:
        if number == self.bank:
            return self
        if not 0 <= number < self.bank_count:
            banks = f"banks 0 to {self.bank_count - 1}" if self.bank_count > 1 else "just bank 0"
            raise located(PaletteError(f"there is no palette bank {number}: it has {banks}"), self.origin)
        if self.given_palette:
            return self._replace(given_palette=self.given_palette.in_bank(number, self.palette_size))
        return self.with_embedded_palette(number)

    def in_every_bank(self) -> list[TextureRecord]:
        return [self.in_bank(number) for number in range(self.bank_count)]

    def with_palette_read_as(self, name: str | None) -> TextureRecord:
        return self._replace(given_palette=self.given_palette.read_as(name)) if self.given_palette else self

    def with_embedded_palette(self, number: int) -> TextureRecord:
        return self._replace(layout=self.layout.with_clut(self.layout.cluts[number]), given_palette=None)

    def with_palette_embedded(self) -> TextureRecord:
        """The given palette's entries go behind its own bytes, where an encoder may change them."""
        assert self.given_palette is not None
        clut = self.given_palette.clut_for(self.palette_size)
        layout = self.layout.with_clut(clut._replace(offset=len(self.data) + clut.offset))
        return TextureRecord(self.origin, layout, self.data + self.given_palette.data)

    def with_layout(self, layout: Layout) -> TextureRecord:
        return self._replace(layout=layout)

    def with_origin(self, origin: Origin) -> TextureRecord:
        return self._replace(origin=origin)

    def without_given_palette(self) -> TextureRecord:
        return self._replace(given_palette=None)

    def with_data(self, data: bytes) -> TextureRecord:
        return self._replace(data=data)

    def loaded(self) -> TextureRecord:
        """One that holds its bytes, as all do but those from the cache."""
        return self

    def or_grey(self) -> TextureRecord:
        """Itself, with a grey palette if it needs one."""
        return self.with_palette(grey_palette(self.palette_size)) if self.needs_palette else self

    def content_hash(self) -> str:
        """Of all that decides the picture: not of names, global index or trailing padding. Manifests store it."""
        description, start, end = _hashed_part(self.layout)
        digest = xxh3_128(description)
        digest.update(memoryview(self.data)[start:end])
        in_use = None if self.needs_palette else self.clut_in_use()
        if in_use:
            clut, data = in_use
            digest.update(clut.entry.name.upper().encode() + data[clut.offset : clut.end])
        return digest.hexdigest()

    def _embedded_palette(self, clut: Clut) -> PaletteRecord:
        return PaletteRecord(self.origin, clut.at_start(), self.data[clut.offset : clut.end])


@lru_cache(maxsize=256)
def _hashed_part(layout: Layout) -> tuple[bytes, int, int]:
    """The layout in words, and the start and end of its levels."""
    level = layout.levels[0]
    description = f"{layout.format.name} {level.width}x{level.height} {len(layout.levels)}{layout.variant}"
    return description.encode(), *layout.extent()


class DecodedRecord(NamedTuple):
    texture: TextureRecord
    levels: tuple[Rgba, ...]
    alpha: Alpha  # as applied: never `auto`


Item: TypeAlias = TextureRecord | PaletteRecord | Error  # what a scan finds


def source_and_member(item: Item) -> tuple[str, str]:
    if isinstance(item, Error):
        return item.source or "", item.member
    return item.origin.source, item.origin.member
