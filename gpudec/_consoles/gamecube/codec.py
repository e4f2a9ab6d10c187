"""The GameCube's textures, in numpy."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gpudec._consoles.blocks import join_blocks, split_into_blocks
from gpudec._consoles.codec import Codec
from gpudec._consoles.colours import as_rgba, colours_of, nearest_values
from gpudec._consoles.gamecube import cmpr
from gpudec._consoles.gamecube.formats import ARGB8888, CMPR, NAME, RGB5A3, tile_size, tiled_level
from gpudec._consoles.values import pack_values, unpack_values
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Colours, Mask, Rgba, Values
from gpudec._core.format import Format, divide_up, packed_format
from gpudec._core.layout import Layout, Level
from gpudec._core.texture import TextureRecord

_OPAQUE_FORM = packed_format("gx_rgb555", NAME, "big", "x1 r5 g5 b5")  # of RGB5A3
_IS_OPAQUE_FORM = np.uint32(0x8000)


class GamecubeCodec(Codec):
    def colours_of(self, format: Format, values: Values, alpha: Alpha) -> Colours:
        if format == RGB5A3:
            return _every_rgb5a3(alpha).take(values, mode="wrap")
        return colours_of(format, values, alpha)

    def nearest_values(self, format: Format, rgba: Rgba, alpha: Alpha) -> Colours:
        if format != RGB5A3:
            return nearest_values(format, rgba, alpha)
        # Both forms can be opaque, and neither holds all the colours of the other.
        forms = nearest_values(_OPAQUE_FORM, rgba, alpha) | _IS_OPAQUE_FORM, nearest_values(RGB5A3, rgba, alpha)
        opaque_error, other_error = (
            np.square(as_rgba(self.colours_of(format, form, "scaled")).astype(np.int32) - rgba).sum(axis=-1)
            for form in forms
        )
        return np.where(opaque_error <= other_error, *forms)

    def read_values(self, texture: TextureRecord, level: Level) -> Values:
        return _read_padded(texture.data, texture.layout.format, level)[: level.height, : level.width]

    def write_values(self, data: bytearray, format: Format, level: Level, values: Values) -> None:
        padded = _read_padded(bytes(data[: level.end]), format, level).copy()  # the padding keeps its bits
        padded[: level.height, : level.width] = values
        tiles = split_into_blocks(padded, *tile_size(format))
        if format == ARGB8888:
            halves = tiles.reshape(-1, 16).astype(">u4").view(">u2").reshape(-1, 16, 2)
            data[level.offset : level.end] = halves.swapaxes(1, 2).tobytes()
        else:
            data[level.offset : level.end] = pack_values(format, tiles)

    def locate_texel(self, texture: TextureRecord, level: Level, x: int, y: int) -> tuple[int, int]:
        """For CMPR, the byte of its row and its code."""
        format = texture.layout.format
        tile, x, y = _tile_around(format, level, x, y)
        if format == CMPR:
            offset = tile.offset + y // 4 * 16 + x // 4 * 8 + 4 + y % 4
            return offset, texture.data[offset] >> 6 - x % 4 * 2 & 3
        offset = tile.offset + (y * tile.width + x) * min(format.block_bits, 16) // 8
        return offset, int(self.read_values(texture, tile)[y, x])

    def decode_texel(
        self, texture: TextureRecord, level: Level, x: int, y: int, clut: Colours | None, alpha: Alpha
    ) -> Rgba:
        tile, x, y = _tile_around(texture.layout.format, level, x, y)
        texel: Rgba = self.decode_level(texture, tile, clut, alpha)[y, x]
        return texel

    def decode_level(self, texture: TextureRecord, level: Level, clut: Colours | None, alpha: Alpha) -> Rgba:
        if texture.layout.format == CMPR:
            return cmpr.decode_level(texture.data, level, alpha)
        return super().decode_level(texture, level, clut, alpha)

    def encode_levels(
        self, data: bytearray, texture: TextureRecord, pictures: Sequence[Rgba], is_untouched: Mask, alpha: Alpha
    ) -> None:
        if texture.layout.format == CMPR:
            cmpr.encode_levels(data, texture.layout.levels, pictures, is_untouched)
        else:
            super().encode_levels(data, texture, pictures, is_untouched, alpha)

    def sample_layouts(self, format: Format) -> list[Layout]:
        return [Layout("sample", format, (tiled_level(format, 0, width, 133),)) for width in (76, 71)]


def _read_padded(data: bytes, format: Format, level: Level) -> Values:
    """The values of whole tiles, in rows."""
    tile_width, tile_height = tile_size(format)
    if format == ARGB8888:  # a tile is sixteen pairs A, R and then sixteen pairs G, B
        halves = np.frombuffer(data, ">u2", level.size // 2, level.offset).reshape(-1, 2, 16)
        values: Values = halves[:, 0].astype(np.uint32) << 16 | halves[:, 1]
    else:
        values = unpack_values(format, data, level.offset, level.size * 8 // format.block_bits)
    return join_blocks(values.reshape(-1, divide_up(level.width, tile_width), tile_height, tile_width))


def _tile_around(format: Format, level: Level, x: int, y: int) -> tuple[Level, int, int]:
    """As a level of its own, and where in it the texel is."""
    width, height = tile_size(format)
    number = y // height * divide_up(level.width, width) + x // width
    return (
        tiled_level(format, level.offset + number * format.size_of(width, height), width, height),
        x % width,
        y % height,
    )


@cache
def _every_rgb5a3(alpha: Alpha) -> Colours:
    values = np.arange(_IS_OPAQUE_FORM, dtype=np.uint32)
    return np.concatenate([colours_of(RGB5A3, values, alpha), colours_of(_OPAQUE_FORM, values, alpha)])
