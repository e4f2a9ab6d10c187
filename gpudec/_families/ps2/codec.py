"""The PS2's swizzle and CLUT order, in numpy."""

import numpy as np

from gpudec._core.arrays import Positions
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Clut, Level
from gpudec._families.codec import Codec
from gpudec._families.ps2.formats import CSM1
from gpudec._families.ps2.gs_memory import stored_positions

# CSM1 keeps 256 entries as 8x2 tiles of a 16x16 picture.
_CSM1_POSITIONS = np.arange(256).reshape(8, 2, 2, 8).swapaxes(1, 2).ravel()


class Ps2Codec(Codec):
    def texel_positions(self, format: Format, level: Level) -> Positions | None:
        return None if level.order == ROWS else stored_positions(format, level.width)

    def clut_positions(self, clut: Clut) -> Positions:
        return _CSM1_POSITIONS if clut.order == CSM1 else super().clut_positions(clut)
