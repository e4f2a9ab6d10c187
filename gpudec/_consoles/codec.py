"""The numpy decoder and encoder: the fallback, and the oracle that the shaders are tested against."""

from collections.abc import Sequence

import numpy as np

from gpudec._consoles.colours import ALPHA_BITS, RGB_BITS, as_rgba, colours_of, nearest_values
from gpudec._consoles.values import pack_values, unpack_values
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Colours, Mask, Positions, Rgba, Values
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Clut, Layout, Level, TexelOrder
from gpudec._core.texture import TextureRecord

_IN_ORDER = np.arange(256)


class Codec:
    """Handles bit fields, texels in rows and a CLUT in order. A console overrides what it does otherwise."""

    def texel_positions(self, format: Format, level: Level) -> Positions | None:
        """For each texel, in rows, which of the stored values it is. None if they are stored in rows.

        It may cover just a band of rows, if every band is arranged alike.
        """
        return None

    def clut_positions(self, clut: Clut) -> Positions:
        """For each of 256 indices, which of the stored entries it means."""
        return _IN_ORDER

    def colours_of(self, format: Format, values: Values, alpha: Alpha) -> Colours:
        return colours_of(format, values, alpha)

    def nearest_values(self, format: Format, rgba: Rgba, alpha: Alpha) -> Colours:
        return nearest_values(format, rgba, alpha)

    def read_values(self, texture: TextureRecord, level: Level) -> Values:
        """The `(height, width)` stored values. They may be a read-only view of the texture's bytes."""
        format = texture.layout.format
        values = unpack_values(format, texture.data, level.offset, level.width * level.height)
        positions = self.texel_positions(format, level)
        if positions is not None:
            values = values.reshape(-1, len(positions)).take(positions, axis=1, mode="clip")  # the fastest mode
        return values.reshape(level.height, level.width)

    def write_values(self, data: bytearray, format: Format, level: Level, values: Values) -> None:
        positions = self.texel_positions(format, level)
        if positions is not None:
            bands = values.reshape(-1, len(positions))
            values = np.empty_like(bands)
            values[:, positions] = bands
        packed = bytearray(pack_values(format, values))
        if values.size * format.block_bits % 8:  # the last nibble is padding
            packed[-1] |= data[level.end - 1] & 0xF0
        data[level.offset : level.end] = packed

    def locate_texel(self, texture: TextureRecord, level: Level, x: int, y: int) -> tuple[int, int]:
        """Where in the texture's bytes the texel at (x, y) is stored, and its stored value."""
        format, position = texture.layout.format, y * level.width + x
        positions = self.texel_positions(format, level)
        if positions is not None:
            band, within = divmod(position, len(positions))
            position = band * len(positions) + int(positions[within])
        offset = level.offset + position * format.block_bits // 8
        nibble = position % 2 if format.block_bits == 4 else 0
        return offset, int(unpack_values(format, texture.data, offset, nibble + 1)[nibble])

    def decode_texel(
        self, texture: TextureRecord, level: Level, x: int, y: int, clut: Colours | None, alpha: Alpha
    ) -> Rgba:
        _, value = self.locate_texel(texture, level, x, y)
        return self._colour(texture.layout.format, np.array([value], np.uint32), clut, alpha).ravel()

    def read_clut(self, clut: Clut, data: bytes, alpha: Alpha) -> Colours:
        """Its colours in index order: at least 256, with transparent black past its end."""
        count = clut.stored_count
        colours = self.colours_of(clut.entry, unpack_values(clut.entry, data, clut.offset, count), alpha)
        positions = self.clut_positions(clut)
        if positions is _IN_ORDER and count >= 256:
            return colours
        if count < 256:
            padded = np.full(256, ALPHA_BITS if alpha == "opaque" else 0, colours.dtype)
            padded[:count] = colours
            colours = padded
        return colours if positions is _IN_ORDER else colours.take(positions)

    def can_rewrite(self, clut: Clut) -> bool:
        """Whether its entries are colours that an edit may replace."""
        return True

    def fit_clut(self, rgba: Rgba) -> bytes:
        """A new one for a picture, of a kind that `can_rewrite` refuses."""
        raise NotImplementedError

    def decode_level(self, texture: TextureRecord, level: Level, clut: Colours | None, alpha: Alpha) -> Rgba:
        """`alpha` is a mode as applied: never `auto`."""
        return self._colour(texture.layout.format, self.read_values(texture, level), clut, alpha)

    def encode_levels(
        self, data: bytearray, texture: TextureRecord, pictures: Sequence[Rgba], is_untouched: Mask, alpha: Alpha
    ) -> None:
        """Writes a picture for each level of a texture without a CLUT. `is_untouched` is about level 0's texels."""
        format, levels = texture.layout.format, texture.layout.levels
        for level, picture in zip(levels, pictures, strict=True):
            values = self.nearest_values(format, picture, alpha)
            if level is levels[0]:  # several stored values may show as one colour
                values = np.where(is_untouched, self.read_values(texture, level), values)
            self.write_values(data, format, level, values)

    def sample_layouts(self, format: Format) -> list[Layout]:
        """Small ones in every order that the format can have, on which a driver is checked. Some span several tiles."""
        return [sample_layout(format, 130, 65, ROWS)]

    def sample_cluts(self, entry: Format) -> list[Clut]:
        """The same for CLUTs."""
        return [Clut(entry, count, 1, entry.size_of(count)) for count in (256, 24)]

    def _colour(self, format: Format, values: Values, clut: Colours | None, alpha: Alpha) -> Rgba:
        if clut is None:
            return as_rgba(self.colours_of(format, values, alpha))
        if not format.alpha.bits:
            return as_rgba(clut.take(values, mode="wrap"))
        colours = self.colours_of(format, values, alpha)  # only the texel's own alpha
        colours |= (clut & RGB_BITS).take(values & format.index_field.mask, mode="wrap")
        return as_rgba(colours)


def sample_layout(format: Format, width: int, height: int, order: TexelOrder) -> Layout:
    return Layout("sample", format, (Level(0, format.size_of(width, height), width, height, order),))
