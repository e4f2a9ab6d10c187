"""Deflate's Huffman codes, and the header of a block that states one. RFC 1951 has the format."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

END_OF_BLOCK = 256
LENGTH_SYMBOLS, DISTANCE_SYMBOLS = 29, 30
LONGEST_MATCH = 258

_ORDER_OF_LENGTHS = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
_DYNAMIC_CODE = 2


class Bits(NamedTuple):
    value: int  # the first bit is the lowest
    size: int


def joined(parts: Iterable[Bits]) -> Bits:
    value = size = 0
    for part in parts:
        value |= part.value << size
        size += part.size
    return Bits(value, size)


def length_symbol(length: int) -> tuple[int, Bits]:
    """Counted from the first of them, with its extra bits."""
    if length == LONGEST_MATCH:
        return LENGTH_SYMBOLS - 1, Bits(0, 0)
    extra_size = max((length - 3).bit_length() - 3, 0)
    high, extra = divmod(length - 3, 1 << extra_size)
    return 4 * extra_size + high, Bits(extra, extra_size)


def distance_extra_size(symbol: int) -> int:
    return max(symbol // 2 - 1, 0)


def make_code(weights: Sequence[float], longest: Sequence[int]) -> list[Bits]:
    """Each symbol's bits, from weights that add up to 1.

    One of weight 0 gets none, and one whose bits would pass its `longest` is taken to be commoner.
    """
    weights = [weight and max(weight, 1 / (1 << most)) for weight, most in zip(weights, longest, strict=True)]
    while True:
        sizes = _huffman_sizes(weights)
        too_long = [symbol for symbol, size in enumerate(sizes) if size > longest[symbol]]
        if not too_long:
            return _canonical(sizes)
        for symbol in too_long:
            weights[symbol] *= 1.3


def block_header(literals_and_lengths: Sequence[Bits], distances: Sequence[Bits]) -> Bits:
    """Of a block that is not the last. The codes' sizes are written in a third code, without runs."""
    sizes = [bits.size for bits in (*literals_and_lengths, *distances)]
    counts = Counter(sizes)
    size_code = make_code([counts[size] / len(sizes) for size in range(19)], [7] * 19)
    fields = [
        Bits(0, 1),
        Bits(_DYNAMIC_CODE, 2),
        Bits(len(literals_and_lengths) - 257, 5),
        Bits(len(distances) - 1, 5),
        Bits(len(_ORDER_OF_LENGTHS) - 4, 4),
    ]
    fields += [Bits(size_code[size].size, 3) for size in _ORDER_OF_LENGTHS]
    return joined([*fields, *(size_code[size] for size in sizes)])


def _huffman_sizes(weights: Sequence[float]) -> list[int]:
    sizes = [0] * len(weights)
    trees = [(weight, [symbol]) for symbol, weight in enumerate(weights) if weight]
    heapq.heapify(trees)
    while len(trees) > 1:
        (first_weight, first), (second_weight, second) = heapq.heappop(trees), heapq.heappop(trees)
        for symbol in first + second:
            sizes[symbol] += 1
        heapq.heappush(trees, (first_weight + second_weight, first + second))
    return sizes


def _canonical(sizes: Sequence[int]) -> list[Bits]:
    """Shorter codes come first. Each is written from its highest bit, so it is reversed here."""
    code = [Bits(0, 0)] * len(sizes)
    value = previous_size = 0
    for size, symbol in sorted((size, symbol) for symbol, size in enumerate(sizes) if size):
        value <<= size - previous_size
        code[symbol] = Bits(int(f"{value:0{size}b}"[::-1], 2), size)
        value, previous_size = value + 1, size
    return code
