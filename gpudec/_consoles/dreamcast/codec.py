"""The Dreamcast's textures, in numpy."""

from collections.abc import Sequence

import numpy as np

from gpudec._consoles.blocks import untouched_blocks
from gpudec._consoles.codec import Codec, sample_layout
from gpudec._consoles.dreamcast import vq
from gpudec._consoles.dreamcast.formats import CODEBOOK_ENTRY_SIZE, CODEBOOK_FORMATS, PAL4, TWIDDLED, YUV422
from gpudec._consoles.dreamcast.texels import decode_texels, encode_texels
from gpudec._consoles.dreamcast.twiddle import twiddled_position, twiddled_positions
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Colours, Mask, Positions, Rgba, Values
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Codebook, Layout, Level
from gpudec._core.texture import TextureRecord

_SAMPLE_SIZES = ((128, 256), (16, 4), (2, 2), (1, 1))


class DreamcastCodec(Codec):
    def texel_positions(self, format: Format, level: Level) -> Positions | None:
        return None if level.order == ROWS else twiddled_positions(level.width, level.height).ravel()

    def read_values(self, texture: TextureRecord, level: Level) -> Values:
        if _is_one_nibble(texture.layout.format, level):
            return np.array([[texture.data[level.offset] >> 4]], np.uint8)
        return super().read_values(texture, level)

    def write_values(self, data: bytearray, format: Format, level: Level, values: Values) -> None:
        if _is_one_nibble(format, level):
            data[level.offset] = int(values[0, 0]) * 0x11  # in both nibbles, as decoders disagree
        else:
            super().write_values(data, format, level, values)

    def locate_texel(self, texture: TextureRecord, level: Level, x: int, y: int) -> tuple[int, int]:
        if texture.layout.codebook:
            position = twiddled_position(max(level.width // 2, 1), max(level.height // 2, 1), x // 2, y // 2)
            return level.offset + position, texture.data[level.offset + position]
        if _is_one_nibble(texture.layout.format, level):
            return level.offset, texture.data[level.offset] >> 4
        return super().locate_texel(texture, level, x, y)

    def decode_texel(
        self, texture: TextureRecord, level: Level, x: int, y: int, clut: Colours | None, alpha: Alpha
    ) -> Rgba:
        format = texture.layout.format
        if format in CODEBOOK_FORMATS:
            offset, _ = self.locate_texel(texture, level, x, y)
            side = min(level.width, 2)
            block = vq.decode_level(texture, Level(offset, 1, side, side, level.order), alpha)
            return np.asarray(block[y % 2, x % 2])
        if format == YUV422:
            columns = range(x - x % 2, min(x - x % 2 + 2, level.width))
            pair = np.array([self.locate_texel(texture, level, column, y)[1] for column in columns], np.uint32)
            return np.asarray(decode_texels(format, pair, alpha)[x % 2])
        return super().decode_texel(texture, level, x, y, clut, alpha)

    def decode_level(self, texture: TextureRecord, level: Level, clut: Colours | None, alpha: Alpha) -> Rgba:
        if texture.layout.codebook:
            return vq.decode_level(texture, level, alpha)
        if texture.layout.format == YUV422:
            return decode_texels(YUV422, self.read_values(texture, level), alpha)
        return super().decode_level(texture, level, clut, alpha)

    def encode_levels(
        self, data: bytearray, texture: TextureRecord, pictures: Sequence[Rgba], is_untouched: Mask, alpha: Alpha
    ) -> None:
        if texture.layout.codebook:
            vq.VqEncoder(texture, alpha).write(data, pictures, is_untouched)
        elif texture.layout.format == YUV422:
            for number, (level, picture) in enumerate(zip(texture.layout.levels, pictures, strict=True)):
                is_kept = untouched_blocks(is_untouched, number, level, 2, 1).repeat(2, axis=1)[:, : level.width]
                values = np.where(is_kept, self.read_values(texture, level), encode_texels(YUV422, picture, alpha))
                self.write_values(data, YUV422, level, values)
        else:
            super().encode_levels(data, texture, pictures, is_untouched, alpha)

    def sample_layouts(self, format: Format) -> list[Layout]:
        if format not in CODEBOOK_FORMATS:
            twiddled = [sample_layout(format, width, height, TWIDDLED) for width, height in _SAMPLE_SIZES]
            return [*super().sample_layouts(format), *twiddled]
        codebook = Codebook(0, 200)  # so some indices are past its end
        start = codebook.entry_count * CODEBOOK_ENTRY_SIZE
        levels = [Level(start, format.size_of(*size), *size, TWIDDLED) for size in _SAMPLE_SIZES]
        return [Layout("sample", format, (level,), codebook=codebook) for level in levels]


def _is_one_nibble(format: Format, level: Level) -> bool:
    """A 1x1 level of 4-bit indices is its byte's high nibble."""
    return level.width == 1 and format == PAL4 and level.order != ROWS
