"""How texels and CLUT entries are stored. Each console has a table of these."""

from typing import Literal, NamedTuple


class BitField(NamedTuple):
    shift: int = 0
    bits: int = 0  # 0: the format has no such field

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


ABSENT = BitField()


class Format(NamedTuple):
    """A format stores blocks of texels. Most have one texel in a block, and bit fields that describe it."""

    name: str  # unique among all consoles
    console: str
    block_bits: int
    block_width: int = 1
    block_height: int = 1
    byte_order: Literal["little", "big"] = "little"
    channels: tuple[BitField, ...] = (ABSENT,) * 4  # R, G, B, A
    index_field: BitField = ABSENT  # into a CLUT; always the lowest field
    palette_size: int = 0  # 0 also where the CLUT is no palette, as with YIQ
    opaque_alpha: int = 0xFF  # what the `scaled` alpha mode turns into 255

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
    console: str,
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
        console,
        block_bits=shift,
        byte_order=byte_order,
        channels=tuple(fields.get(letter, ABSENT) for letter in "rgba"),
        index_field=index,
        palette_size=1 << index.bits if index.bits and has_palette else 0,
        opaque_alpha=opaque_alpha,
    )


def divide_up(value: int, divisor: int) -> int:
    return (value + divisor - 1) // divisor


def round_up(value: int, multiple: int) -> int:
    return divide_up(value, multiple) * multiple


def next_power_of_two(side: int) -> int:
    """Itself, if it is one."""
    return 1 << (side - 1).bit_length()
