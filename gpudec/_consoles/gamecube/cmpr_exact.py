"""Finds the CMPR block that gives some texels exactly. Fitting may miss it where a block does not use both its ends."""

from collections.abc import Callable
from functools import cache
from itertools import permutations

from gpudec._consoles.colours import widened

Colour = tuple[int, int, int, int]

_BLENDS: dict[str, Callable[[int, int], int]] = {
    "a": lambda a, b: a,
    "b": lambda a, b: b,
    "near a": lambda a, b: (5 * a + 3 * b) // 8,
    "near b": lambda a, b: (3 * a + 5 * b) // 8,
    "middle": lambda a, b: (a + b) // 2,
}
_FIELDS = (5, 11), (6, 5), (5, 0)  # the bits and shift of R, G and B


def exact_ends(colours: set[Colour]) -> list[tuple[int, int]]:
    """RGB565 ends, in their stored order, whose codes include these colours. The caller tries each."""
    visible = [colour for colour in colours if colour[3] == 255]
    hidden = [colour for colour in colours if colour[3] == 0]
    if len(colours) > 4 or len(hidden) > 1 or len(visible) + len(hidden) < len(colours):
        return []
    found = []
    for blends in permutations(("a", "b", "middle"), len(visible)):
        if ends := _solve([*visible, *hidden], (*blends, "middle")):
            found.append((min(ends), max(ends)))
    for blends in () if hidden else permutations(("a", "b", "near a", "near b"), len(visible)):
        if ends := _solve(visible, blends):
            found.append((max(ends), min(ends)))
    return found


def _solve(colours: list[Colour], blends: tuple[str, ...]) -> tuple[int, int] | None:
    """The channels are independent."""
    first = second = 0
    for channel, (bits, shift) in enumerate(_FIELDS):
        pairs = -1
        for colour, blend in zip(colours, blends, strict=False):
            pairs &= _pairs_that_give(bits, blend)[colour[channel]]
        if not pairs:
            return None
        a, b = divmod(pairs.bit_length() - 1, 1 << bits)
        first, second = first | a << shift, second | b << shift
    return first, second


@cache
def _pairs_that_give(bits: int, blend: str) -> list[int]:
    """For each value of a channel, a set of pairs of fields: bit `a << bits | b` stands for (a, b)."""
    sets, values = [0] * 256, widened(bits).tolist()
    for a, wide_a in enumerate(values):
        for b, wide_b in enumerate(values):
            sets[_BLENDS[blend](wide_a, wide_b)] |= 1 << (a << bits | b)
    return sets
