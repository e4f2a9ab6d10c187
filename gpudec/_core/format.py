"""How texels and CLUT entries are stored. Each family has a table of these."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class BitField(NamedTuple):
    shift: int = 0
    bits: int = 0  # 0: the format has no such field

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


ABSENT = BitField()


@dataclass(frozen=True, slots=True)
class Format:
    """A format stores blocks of texels. Most have one texel in a block, and bit fields that describe it."""

    name: str  # unique among all families, so it alone decides equality
    family: str = field(compare=False)
    block_bits: int = field(compare=False)
    block_width: int = field(default=1, compare=False)
    block_height: int = field(default=1, compare=False)
    byte_order: Literal["little", "big"] = field(default="little", compare=False)
    channels: tuple[BitField, ...] = field(default=(ABSENT,) * 4, compare=False)  # R, G, B, A
    index: BitField = field(default=ABSENT, compare=False)  # into a CLUT; always the lowest field
    palette_size: int = field(default=0, compare=False)  # 0 also where the CLUT is no palette, as with YIQ
    opaque_alpha: int = field(default=0xFF, compare=False)  # what the `scaled` alpha mode turns into 255

    def __hash__(self) -> int:  # quicker than a dataclass's own, and formats key every cache
        return hash(self.name)

    @property
    def alpha(self) -> BitField:
        return self.channels[3]

    @property
    def is_only_an_index(self) -> bool:
        return self.palette_size == 1 << self.block_bits

    def size_of(self, width: int, height: int = 1) -> int:
        """The bytes of the blocks that cover so many texels."""
        columns = divide_up(width, self.block_width)
        rows = divide_up(height, self.block_height)
        return divide_up(columns * rows * self.block_bits, 8)


def packed_format(
    name: str,
    family: str,
    byte_order: Literal["little", "big"],
    spelling: str,
    *,
    has_palette: bool = True,
    opaque_alpha: int = 0xFF,
) -> Format:
    """A format of one texel a block, from its fields, highest first, such as "a1 b5 g5 r5".

    `rgb4` feeds three channels, `i` is an index, and `x` is unused.
    """
    fields: dict[str, BitField] = {}
    shift = 0
    for part in reversed(spelling.split()):
        letters, bits = part[:-1], int(part[-1])
        for letter in letters:
            fields[letter] = BitField(shift, bits)
        shift += bits
    index = fields.get("i", ABSENT)
    return Format(
        name,
        family,
        block_bits=shift,
        byte_order=byte_order,
        channels=tuple(fields.get(letter, ABSENT) for letter in "rgba"),
        index=index,
        palette_size=1 << index.bits if index.bits and has_palette else 0,
        opaque_alpha=opaque_alpha,
    )


def divide_up(value: int, divisor: int) -> int:
    return (value + divisor - 1) // divisor


def round_up(value: int, multiple: int) -> int:
    return divide_up(value, multiple) * multiple
