"""The bit fields of every texel and palette entry. A new packed format is one row."""

from enum import Enum
from typing import Literal, NamedTuple


class Field(NamedTuple):
    shift: int = 0
    bits: int = 0  # 0: the format has no such field

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


class PixelFormat(Enum):
    """Fields run from the highest bit. `rgb4` feeds three channels, `i` is an index, `x` is unused."""

    PSMT4 = "little", "i4"
    PSMT8 = "little", "i8"
    PSMCT16 = "little", "a1 b5 g5 r5"
    PSMCT24 = "little", "b8 g8 r8"
    PSMCT32 = "little", "a8 b8 g8 r8"

    RGB332 = "big", "r3 g3 b2"
    YIQ = "big", "i8", "yiq"
    A8 = "big", "rgba8"
    I8 = "big", "rgb8"
    AI44 = "big", "a4 rgb4"
    P8 = "big", "i8"
    ARGB8332 = "big", "a8 r3 g3 b2"
    AYIQ8422 = "big", "a8 i8", "yiq"
    RGB565 = "big", "r5 g6 b5"
    ARGB1555 = "big", "a1 r5 g5 b5"
    ARGB4444 = "big", "a4 r4 g4 b4"
    AI88 = "big", "a8 rgb8"
    AP88 = "big", "a8 i8"
    ARGB8888 = "big", "a8 r8 g8 b8"
    XRGB8888 = "big", "x8 r8 g8 b8"  # Glide's palette entry

    def __init__(self, byte_order: Literal["little", "big"], spelling: str, lookup: str = "palette") -> None:
        fields: dict[str, Field] = {}
        self.bits = 0
        for part in reversed(spelling.split()):
            fields.update(dict.fromkeys(part[:-1], Field(self.bits, int(part[-1]))))
            self.bits += int(part[-1])
        self.byte_order = byte_order
        self.channels = tuple(fields.get(letter, Field()) for letter in "rgba")
        self.alpha = self.channels[3]
        self.index = fields.get("i", Field())
        self.palette_size = 1 << self.index.bits if self.index.bits and lookup == "palette" else 0
        self.has_gs_alpha = byte_order == "little" and self.alpha.bits == 8  # 0x80 is opaque

    __hash__ = object.__hash__  # Enum's own runs in Python, and formats key every cache

    @property
    def is_only_an_index(self) -> bool:
        return self.palette_size == 1 << self.bits

    def size_of(self, count: int) -> int:
        """The bytes that `count` values take."""
        return (count * self.bits + 7) // 8


# The texels in one 8 KiB page of GS memory. PSMCT32 is the mode of the upload, so it is never swizzled.
GS_PAGE = {PixelFormat.PSMT4: (128, 128), PixelFormat.PSMT8: (128, 64), PixelFormat.PSMCT16: (64, 64)}
