"""CHD's Huffman codes, which its map and its `huff` codec use. bitarray does the decoding."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bitarray import bitarray
from bitarray.util import canonical_decode

_LONGEST_CODE = 16
_SMALL_SYMBOLS = 24
_NO_MORE_LENGTHS = 7


class BitReader:
    """From each byte's top bit. Damage raises ValueError."""

    def __init__(self, data: bytes) -> None:
        self.position = 0
        self._data = data
        # CHD gives the lowest codes to the longest symbols. With every bit flipped, that is the canonical order.
        self._flipped = bitarray(endian="big")
        self._flipped.frombytes(data + bytes(2))
        self._flipped.invert()

    def read(self, count: int) -> int:
        """Up to 16 bits."""
        first, self.position = self.position, self.position + count
        if self.position > len(self._data) * 8:
            raise ValueError("it ends early")
        window = int.from_bytes(self._data[first >> 3 : (first >> 3) + 3].ljust(3, b"\0"), "big")
        return window >> (24 - count - (first & 7)) & (1 << count) - 1

    def symbols(self, code: "Code", most_bits: int | None = None) -> Iterator[int]:
        """The caller moves `position` past those that it takes."""
        bits = self._flipped[self.position : None if most_bits is None else self.position + most_bits]
        return canonical_decode(bits, code.counts, code.symbols)


class Code:
    def __init__(self, lengths: Sequence[int]) -> None:
        """By symbol; 0 for one that is unused."""
        self.lengths = lengths
        used = [symbol for symbol in reversed(range(len(lengths))) if lengths[symbol]]
        self.symbols = sorted(used, key=lengths.__getitem__)
        self.counts = [0] + [lengths.count(length) for length in range(1, _LONGEST_CODE + 1)]
        if len(used) == 1:  # its code is all zeros, and no other occurs
            length = lengths[used[0]]
            self.counts[length], self.symbols = 1 << length, used * (1 << length)
        slots = sum(count << _LONGEST_CODE - length for length, count in enumerate(self.counts))
        if slots != 1 << _LONGEST_CODE or sum(self.counts) != len(self.symbols):
            raise ValueError("its code is impossible")


def expand_huff(packed: bytes, size: int) -> bytes:
    """A small code, then the lengths of the 256 bytes' codes written in that, and then the bytes."""
    reader = BitReader(packed)
    small_lengths = [reader.read(3)] + [0] * reader.read(3)
    while len(small_lengths) < _SMALL_SYMBOLS and (length := reader.read(3)) != _NO_MORE_LENGTHS:
        small_lengths.append(length)
    small = Code(small_lengths)

    lengths: list[int] = []
    while len(lengths) < 256:
        for symbol in reader.symbols(small, most_bits=256 * 8):
            reader.position += small_lengths[symbol]
            if not symbol:  # the last length, again
                repeats = reader.read(3) + 2
                lengths += (lengths[-1:] or [0]) * (repeats + reader.read(8) if repeats == 9 else repeats)
                break
            lengths.append(symbol - 1)
            if len(lengths) == 256:
                break
        else:
            raise ValueError("it ends early")
    return bytes(islice(reader.symbols(Code(lengths[:256])), size))
