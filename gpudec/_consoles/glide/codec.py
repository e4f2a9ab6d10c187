"""Glide's YIQ tables, in numpy."""

import numpy as np

from gpudec._consoles.codec import Codec
from gpudec._consoles.colours import as_colours
from gpudec._consoles.glide.formats import YIQ, YIQ_TABLE_SIZE
from gpudec._consoles.glide.yiq import fit_table
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Colours, Rgba
from gpudec._core.format import Format
from gpudec._core.layout import Clut


class GlideCodec(Codec):
    def read_clut(self, clut: Clut, data: bytes, alpha: Alpha) -> Colours:
        if clut.order != YIQ:
            return super().read_clut(clut, data, alpha)
        words = np.frombuffer(data, ">u2", clut.size // 2, clut.offset).astype(np.int16)
        y = words[:16] & 0xFF
        i, q = (words[16:] << 7 >> 7).reshape(2, 4, 3)  # 9 bits, signed
        rgba = np.full((16, 4, 4, 4), 255, np.uint8)  # an index is Y, I, Q from the highest bit
        rgba[..., :3] = (y[:, None, None, None] + i[:, None] + q).clip(0, 255)
        return as_colours(rgba).ravel()

    def can_rewrite(self, clut: Clut) -> bool:
        return clut.order != YIQ

    def fit_clut(self, rgba: Rgba) -> bytes:
        return fit_table(rgba)

    def sample_cluts(self, entry: Format) -> list[Clut]:
        return [*super().sample_cluts(entry), Clut(entry, 256, 1, YIQ_TABLE_SIZE, YIQ)]
