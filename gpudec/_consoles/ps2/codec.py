"""The PS2's swizzles and CLUT order, in numpy."""

import numpy as np

from gpudec._consoles.codec import Codec, sample_layout
from gpudec._consoles.ps2.formats import CSM1, CSM1_CT32, CT16, CT32, PSMCT16, PSMT4, PSMT8, PSP
from gpudec._consoles.ps2.gs_memory import stored_positions
from gpudec._consoles.ps2.swizzles import swizzle_names_for, texel_order
from gpudec._consoles.values import pack_values, unpack_values
from gpudec._core.arrays import Positions, Values
from gpudec._core.format import Format
from gpudec._core.layout import LINEAR, ROWS, Clut, Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.texture import TextureRecord

# CSM1 keeps 256 entries as 8x2 tiles of a 16x16 picture.
_CSM1_POSITIONS = np.arange(256).reshape(8, 2, 2, 8).swapaxes(1, 2).ravel()
_SAMPLE_SIZES = ((256, 128), (128, 256), (64, 32), (144, 24))  # whole pages, and parts of one
_PARTS = ((16, 133), (2, 1))  # of a stored picture


class Ps2Codec(Codec):
    """The PSP's tiles are of bytes, and may cut a 24-bit texel in two. So those move bytes, and the rest texels."""

    def texel_positions(self, format: Format, level: Level) -> Positions | None:
        return None if level.order == ROWS else stored_positions(format, level)

    def clut_positions(self, clut: Clut) -> Positions:
        if clut.order == CSM1_CT32:
            return stored_positions(PSMCT16, Level(0, 0, 16, 16, CT32[PSMCT16]))[_CSM1_POSITIONS]
        return _CSM1_POSITIONS if clut.order == CSM1 else super().clut_positions(clut)

    def read_values(self, texture: TextureRecord, level: Level) -> Values:
        if level.stored_width:
            return self.read_values(texture, level.as_stored(texture.layout.format))[: level.height, : level.width]
        if level.order != PSP:
            return super().read_values(texture, level)
        tiles = np.frombuffer(texture.data, np.uint8, level.size, level.offset).reshape(level.height // 8, -1, 8, 16)
        values = unpack_values(texture.layout.format, tiles.swapaxes(1, 2).tobytes(), 0, level.width * level.height)
        return values.reshape(level.height, level.width)

    def write_values(self, data: bytearray, format: Format, level: Level, values: Values) -> None:
        if level.stored_width:  # the texels outside it keep their bits
            level, own = level.as_stored(format), values
            values = self.read_values(
                TextureRecord(Origin(""), Layout("", format, (level,)), bytes(data)), level
            ).copy()
            values[: own.shape[0], : own.shape[1]] = own
        if level.order != PSP:
            super().write_values(data, format, level, values)
            return
        rows = np.frombuffer(pack_values(format, values), np.uint8).reshape(level.height // 8, 8, -1, 16)
        data[level.offset : level.end] = rows.swapaxes(1, 2).tobytes()

    def locate_texel(self, texture: TextureRecord, level: Level, x: int, y: int) -> tuple[int, int]:
        level = level.as_stored(texture.layout.format)
        if level.order != PSP:
            return super().locate_texel(texture, level, x, y)
        band_size = level.size // level.height * 8
        band = Level(level.offset + y // 8 * band_size, band_size, level.width, 8, PSP)
        tile, byte = divmod(x * texture.layout.format.block_bits // 8, 16)
        return band.offset + tile * 128 + y % 8 * 16 + byte, int(self.read_values(texture, band)[y % 8, x])

    def sample_layouts(self, format: Format) -> list[Layout]:
        layouts = []
        for swizzle in swizzle_names_for(format):
            for width, height in _SAMPLE_SIZES:
                for is_aligned in (True, False):
                    if order := texel_order(swizzle, format, width, height, is_aligned=is_aligned):
                        layouts.append(sample_layout(format, width, height, order))
        for order in filter(None, (ROWS, {PSMT4: CT16, PSMT8: CT32[PSMT8]}.get(format))):
            layouts += [
                Layout("sample", format, (Level(0, format.size_of(32, 136), *size, order, 32),)) for size in _PARTS
            ]
        return list(dict.fromkeys(layouts))

    def sample_cluts(self, entry: Format) -> list[Clut]:
        orders = (LINEAR, CSM1, CSM1_CT32) if entry == PSMCT16 else (LINEAR, CSM1)
        return [Clut(entry, count, 1, entry.size_of(count), order) for count in (256, 24) for order in orders]
