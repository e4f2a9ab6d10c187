"""PRS expansion in plain Python: the oracle of the faster ways, and what finishes their leftovers.

Flag bits come lowest first from flag bytes, each read from the stream when a bit is needed.

    1          a literal byte
    0 0 a b    copy 2a + b + 2 bytes; a byte n gives the distance 256 - n
    0 1        a u16 v, where 0 ends the stream: distance 8192 - (v >> 3), and length (v & 7) + 2,
               or if v & 7 is 0, the next byte + 1
"""

from collections.abc import Iterator, Sequence

from gpudec._containers.streams import Ending, Expansion, Stream

_FEWEST_FOR_NUMPY = 100
_LARGEST_FOR_NUMPY = 1 << 20  # each step waits for the longest

# The flag bits that are left are kept under a marker bit.
_NO_FLAGS = 1
_MARKER = 0x100
_EIGHT_LITERALS = _MARKER | 0xFF


def expand_all(streams: Sequence[Stream]) -> Iterator[Expansion]:
    """The fastest way that needs no OpenGL."""
    small = {number: stream for number, stream in enumerate(streams) if _suits_numpy(stream)}
    finished: dict[int, Expansion | None] = {}
    if len(small) >= _FEWEST_FOR_NUMPY:
        from gpudec._containers.prs.lockstep import expand_in_lockstep

        finished = dict(zip(small, expand_in_lockstep(list(small.values())), strict=True))
    for number, stream in enumerate(streams):
        yield finished.pop(number, None) or expand(stream.data, stream.limit)


def _suits_numpy(stream: Stream) -> bool:
    if stream.sized and stream.limit > _LARGEST_FOR_NUMPY:
        return False
    return len(stream.data) <= _LARGEST_FOR_NUMPY


def expand(data: bytes, limit: int) -> Expansion:
    out = bytearray()
    try:
        ending, consumed = _expand_into(out, data, limit)
    except IndexError:
        ending, consumed = Ending.TRUNCATED, len(data)
    if len(out) > limit:
        ending = Ending.TOO_LONG
    return Expansion(ending, bytes(out) if ending.keeps_output else b"", len(out), consumed)


def _expand_into(out: bytearray, data: bytes, limit: int) -> tuple[Ending, int]:
    """Raises IndexError where the stream breaks off. Reading a flag is written out each time, for speed."""
    at = 0
    flags = _NO_FLAGS
    while True:
        if flags == _NO_FLAGS:
            flags, at = data[at] | _MARKER, at + 1
            if flags == _EIGHT_LITERALS:
                out += data[at : at + 8]
                flags, at = _NO_FLAGS, at + 8
                continue
        if flags & 1:
            out.append(data[at])
            flags, at = flags >> 1, at + 1
            continue
        flags >>= 1

        if flags == _NO_FLAGS:
            flags, at = data[at] | _MARKER, at + 1
        if flags & 1:
            word = data[at] | data[at + 1] << 8
            flags, at = flags >> 1, at + 2
            if word == 0:
                return Ending.COMPLETE, at
            distance = 8192 - (word >> 3)
            if word & 7:
                length = (word & 7) + 2
            else:
                length, at = data[at] + 1, at + 1
        else:
            flags >>= 1
            if flags == _NO_FLAGS:
                flags, at = data[at] | _MARKER, at + 1
            length = 2 * (flags & 1) + 2
            flags >>= 1
            if flags == _NO_FLAGS:
                flags, at = data[at] | _MARKER, at + 1
            length += flags & 1
            distance = 256 - data[at]
            flags, at = flags >> 1, at + 1

        start = len(out) - distance
        if start < 0:
            return Ending.BAD_DISTANCE, at
        if len(out) + length > limit:
            return Ending.TOO_LONG, at
        if length <= distance:
            out += out[start : start + length]
        else:  # it overlaps its own output, so a pattern repeats
            repeats = length // distance + 1
            out += (out[start:] * repeats)[:length]
