"""PRS expansion in numpy, for machines without compute shaders: each step advances hundreds of streams by a token.

Input and output share one buffer, so a run of literals is just another copy. Only sound streams are finished here.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gpudec._model.prs import Ending, Expansion, Stream

_FEWEST_RUNNING = 32  # a step costs about as much as this many tokens in plain Python
_MOVE = 16  # bytes that each step copies, of which only the first may count
_GUESSED_GROWTH = 4  # of a bare stream
# Where each kind of token starts in the token table. Row 0 does nothing, and row n is a run of n literals.
_SHORT, _LONG = 256, 256 + 4 * 256
_END = 1 << 40  # the distance given to the end marker, which therefore stops its stream as a bad copy does


def expand(streams: Sequence[Stream]) -> list[Expansion | None]:
    """None for a stream that is damaged, outgrows its room, or is among the last few still running."""
    sizes = np.array([len(stream.data) for stream in streams])
    rooms = np.array(
        [each.limit if each.sized else min(each.limit, len(each.data) * _GUESSED_GROWTH) for each in streams]
    )
    input_end = sizes.cumsum()
    limit = input_end[-1] + (rooms + _MOVE).cumsum()
    memory = np.empty(limit[-1] + _MOVE, np.uint8)
    memory[: input_end[-1]] = np.frombuffer(b"".join(stream.data for stream in streams), np.uint8)
    words, moves = (np.ndarray(len(memory) - _MOVE + 1, kind, memory, strides=(1,)) for kind in ("<i8", "c16"))
    flag_table, token_table = _flag_table(), _token_table()

    results: list[Expansion | None] = [None] * len(streams)
    number, cursor, start = np.arange(len(streams)), input_end - sizes, limit - rooms
    target, gap, left, flags = start.copy(), np.zeros_like(start), np.zeros_like(start), np.ones_like(start)
    while len(number) >= _FEWEST_RUNNING:
        word, is_ready = words[cursor], left == 0
        refill, flags_change, row, mask = flag_table.take((flags << 8 | word & 0xFF) * is_ready, axis=0).T
        word >>= refill << 3
        size, length, length_mask, distance = token_table.take(row + (word & mask), axis=0).T
        flags += flags_change
        cursor += refill
        gap = np.where(is_ready, distance + (target - cursor) * (distance == 0), gap)
        cursor += size
        left += length + (word >> 16 & length_mask)

        stops = (target - distance < start) | (cursor > input_end) | (target + left > limit)
        if np.count_nonzero(stops):
            for at in np.flatnonzero(stops & (distance == _END) & (cursor <= input_end)).tolist():
                data, consumed = memory.data[start[at] : target[at]], sizes[number[at]] - (input_end[at] - cursor[at])
                results[number[at]] = Expansion(Ending.COMPLETE, data, len(data), int(consumed))
            columns = np.array([number, cursor, input_end, start, target, limit, gap, left, flags])
            number, cursor, input_end, start, target, limit, gap, left, flags = columns[:, ~stops].copy()

        moves[target] = moves[target - gap]
        count = np.minimum(np.minimum(left, gap), _MOVE)
        gap += count * (gap < _MOVE)  # an overlapping copy stays at its pattern's start, so its gap doubles
        target += count
        left -= count
    return results


@cache
def _flag_table() -> NDArray[np.intp]:
    """By the flags left, under a marker bit, and the next byte: whether that byte is flags, and the token's kind."""
    rows = [(0, 0, 0, 0)] * 256
    for before, byte in product(range(1, 256), range(256)):
        count = before.bit_length() - 1
        refilled = before ^ 1 << count | (byte | 256) << count
        used = 1 if refilled & 1 else 2 if refilled & 2 else 4
        flags = refilled if used > count else before
        refill = int(used > count)
        if used == 1:
            row = used = min((flags ^ flags + 1).bit_length(), flags.bit_length()) - 1
            mask = 0
        elif used == 2:
            row, mask = _LONG, 0xFFFF
        else:
            row, mask = _SHORT + 256 * (flags >> 1 & 2 | flags >> 3 & 1), 0xFF
        rows.append((refill, (flags >> used) - before, row, mask))
    return np.array(rows, np.intp)


@cache
def _token_table() -> NDArray[np.intp]:
    """A token's size in the stream, its length, the mask of a further length byte, and its distance."""
    literals = [(run, run, 0, 0) for run in range(_SHORT)]
    short = [(1, length, 0, 256 - byte) for length in range(2, 6) for byte in range(256)]
    long = [(2, (v & 7) + 2, 0, 8192 - (v >> 3)) if v & 7 else (3, 1, 0xFF, 8192 - (v >> 3)) for v in range(1, 1 << 16)]
    return np.array([*literals, *short, (2, 0, 0, _END), *long], np.intp)
