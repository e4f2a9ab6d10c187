"""The GS's TEXA register, with which a game gives 16- and 24-bit colours their alpha."""

from collections.abc import Iterator
from typing import NamedTuple

from gpudec._core.arrays import Rgba, Values
from gpudec._core.errors import ArgumentError


class Texa(NamedTuple):
    """The defaults are the likeliest."""

    ta0: int = 0  # where bit 15 is clear
    aem: int = 0  # 1 makes those transparent that are also black
    ta1: int = 0x80  # where it is set

    def __str__(self) -> str:
        return f"{self.ta0:#x},{self.aem},{self.ta1:#x}"

    def widen(self, values: Values) -> bytes:
        """As R, G, B, A. The GS fills the low bits with zeros."""
        import numpy as np

        words = values.astype("<u4")
        rgb = (words & 0x1F) << 3 | (words & 0x3E0) << 6 | (words & 0x7C00) << 9
        alpha = np.where(words & 0x8000, self.ta1, np.where((rgb == 0) & bool(self.aem), 0, self.ta0))
        return np.asarray(rgb | alpha << 24, "<u4").tobytes()

    def widen_24_bits(self, values: Values) -> bytes:
        import numpy as np

        rgb = values.astype("<u4")
        return np.asarray(rgb | np.where((rgb == 0) & bool(self.aem), 0, self.ta0) << 24, "<u4").tobytes()

    def with_24_bit_alpha(self, rgba: Rgba) -> Rgba:
        result = rgba.copy()
        result[..., 3] = self.ta0
        if self.aem:
            result[~rgba[..., :3].any(axis=-1), 3] = 0
        return result

    def with_its_alpha(self, rgba: Rgba) -> Rgba:
        """From a picture in which that bit is 0 or 255, or after scaling, between them."""
        import numpy as np

        result = rgba.copy()
        result[..., 3] = np.linspace(self.ta0 + 0.5, self.ta1 + 0.5, 256).astype(np.uint8).take(rgba[..., 3])
        if self.aem:
            result[~rgba.any(axis=-1), 3] = 0
        return result


def parse_texa(text: str) -> Texa:
    try:
        ta0, aem, ta1 = (int(part, 16 if "x" in part.lower() else 10) for part in text.split(","))
        if 0 <= ta0 <= 0xFF and aem in (0, 1) and 0 <= ta1 <= 0xFF:
            return Texa(ta0, aem, ta1)
    except ValueError:
        pass
    raise ArgumentError(f"TEXA is TA0,AEM,TA1, such as {Texa()}: two alphas up to 255, around a 0 or 1")


def plausible_texas() -> Iterator[Texa]:
    """Likeliest first."""
    for ta1 in dict.fromkeys((0x80, *range(256))):
        for ta0 in dict.fromkeys((0, 0x80, ta1, 0x7F, 0x40, 0xFF)):
            yield from (Texa(ta0, aem, ta1) for aem in (0, 1))
