"""PRS compression. An edit must fit where the original was, so the parse is the cheapest, not a greedy one."""

from collections.abc import Iterator

from gpudec._containers.prs.matches import FARTHEST, NEAR, NEAR_LONGEST, find_matches

_MEDIUM_LONGEST = 9  # a longer copy needs a length byte
_BLOCK = 1 << 18  # bytes parsed at once

# What each kind of token costs in bits, flags included.
_LITERAL_BITS, _NEAR_BITS, _MEDIUM_BITS, _LONG_BITS = 9, 12, 18, 26


def compress(data: bytes) -> bytes:
    writer = _TokenWriter()
    for block_start in range(0, len(data), _BLOCK):
        history = min(block_start, FARTHEST)
        position = block_start
        for length, distance in _cheapest_tokens(data[block_start - history : block_start + _BLOCK], history):
            if length == 1:
                writer.put_literal(data[position])
            else:
                writer.put_copy(length, distance)
            position += length
    return writer.finish()


class _TokenWriter:
    """`expand` has the layout of the tokens."""

    def __init__(self) -> None:
        self._stream = bytearray()
        self._flag_position = 0
        self._flags_used = 8

    def put_literal(self, byte: int) -> None:
        self._put_flags(1)
        self._stream.append(byte)

    def put_copy(self, length: int, distance: int) -> None:
        if length <= NEAR_LONGEST and distance <= NEAR:
            a, b = divmod(length - 2, 2)
            self._put_flags(0, 0, a, b)
            self._stream.append(256 - distance)
            return
        self._put_flags(0, 1)
        word = (8192 - distance) << 3
        if length <= _MEDIUM_LONGEST:
            self._stream += (word | (length - 2)).to_bytes(2, "little")
        else:
            self._stream += word.to_bytes(2, "little")
            self._stream.append(length - 1)

    def finish(self) -> bytes:
        self._put_flags(0, 1)
        return bytes(self._stream) + b"\0\0"

    def _put_flags(self, *flags: int) -> None:
        for flag in flags:
            if self._flags_used == 8:
                self._flag_position, self._flags_used = len(self._stream), 0
                self._stream.append(0)
            self._stream[self._flag_position] |= flag << self._flags_used
            self._flags_used += 1


def _cheapest_tokens(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    """The length and distance of each token for `data[start:]`. A length of 1 is a literal."""
    near, far = find_matches(data)
    near_lengths, near_distances = near.lengths.tolist(), near.distances.tolist()
    far_lengths, far_distances = far.lengths.tolist(), far.distances.tolist()
    best_lengths = _best_lengths(near_lengths, far_lengths, start)
    position = start
    while position < len(data):
        length = best_lengths[position]
        distances = near_distances if length <= near_lengths[position] else far_distances
        yield length, distances[position]
        position += length


def _best_lengths(near_lengths: list[int], far_lengths: list[int], start: int) -> list[int]:
    """For each position, the length of the token that makes all the rest cheapest.

    It works backwards. Less data never costs more, so each kind of copy is tried only at its longest.
    """
    size = len(far_lengths)
    bits_from = [0] * (size + 1)
    best_lengths = [1] * size
    for position in reversed(range(start, size)):
        near, far = near_lengths[position], far_lengths[position]
        best, least = 1, _LITERAL_BITS + bits_from[position + 1]
        if near:
            bits = _NEAR_BITS + bits_from[position + near]
            if bits < least:
                best, least = near, bits
        if far > 2:
            medium = min(far, _MEDIUM_LONGEST)
            bits = _MEDIUM_BITS + bits_from[position + medium]
            if bits < least:
                best, least = medium, bits
        if far > _MEDIUM_LONGEST:
            bits = _LONG_BITS + bits_from[position + far]
            if bits < least:
                best, least = far, bits
        best_lengths[position], bits_from[position] = best, least
    return best_lengths
