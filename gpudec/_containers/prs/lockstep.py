"""PRS expansion in numpy, for machines without compute shaders.

Every array here has one element for each stream that is still running. A step reads one token of each stream
that has finished its last one, and then copies up to 16 bytes for each. Input and output share one buffer, so a run
of literals is just a copy that comes from the input. Only sound streams are finished here.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpudec._containers.streams import Ending, Expansion, Stream

_FEWEST_RUNNING = 32  # a step costs about as much as this many tokens in plain Python
_MOVE = 16  # bytes that each step copies; those past the token's end are overwritten later
_GUESSED_GROWTH = 4  # of a stream that does not state its size
_NO_FLAGS = 1  # the flag bits that are left are kept under a marker bit

# The first row of each kind in the token table. Row 0 does nothing, and row n is a run of n literals.
_SHORT_COPIES = 256
_LONG_COPIES = _SHORT_COPIES + 4 * 256
_END_DISTANCE = 1 << 40  # given to the end marker, which therefore stops its stream as a bad copy does


def expand_in_lockstep(streams: Sequence[Stream]) -> list[Expansion | None]:
    """None for a stream that is damaged, outgrows its room, or is among the last few still running."""
    lockstep = _Lockstep(streams)
    while len(lockstep.number) >= _FEWEST_RUNNING:
        distance = lockstep.read_tokens()
        lockstep.retire_stopped(distance)
        lockstep.copy()
    return lockstep.results


class _Lockstep:
    def __init__(self, streams: Sequence[Stream]) -> None:
        input_sizes = np.array([len(stream.data) for stream in streams])
        rooms = np.array([_room_for(stream) for stream in streams])
        all_input = b"".join(stream.data for stream in streams)

        self.results: list[Expansion | None] = [None] * len(streams)
        self.number = np.arange(len(streams))
        self.input_end = input_sizes.cumsum()
        self.input_start = self.input_end - input_sizes
        self.output_end = len(all_input) + (rooms + _MOVE).cumsum()
        self.output_start = self.output_end - rooms

        self.cursor = self.input_start.copy()
        self.target = self.output_start.copy()
        self.flags = np.full(len(streams), _NO_FLAGS)
        self.bytes_left = np.zeros(len(streams), np.intp)  # of the present token
        self.gap = np.zeros(len(streams), np.intp)  # from where those bytes are to `target`

        self._memory = np.empty(self.output_end[-1] + _MOVE, np.uint8)
        self._memory[: len(all_input)] = np.frombuffer(all_input, np.uint8)
        # Views whose element n is the 8 or 16 bytes from byte n on. complex128 is only numpy's type of 16 bytes.
        starts = len(self._memory) - _MOVE + 1
        self._words = np.ndarray(starts, "<i8", self._memory, strides=(1,))
        self._moves = np.ndarray(starts, np.complex128, self._memory, strides=(1,))

    def read_tokens(self) -> NDArray[np.intp]:
        """Returns each token's distance, which is 0 for literals and where no token was read."""
        is_ready = self.bytes_left == 0
        word = self._words[self.cursor]

        # A stream that is not ready gets row 0 of both tables, which changes nothing.
        flag_rows = (self.flags << 8 | word & 0xFF) * is_ready
        flag_bytes_read, flags_change, first_row, operand_mask = _flag_table().take(flag_rows, axis=0).T
        self.flags += flags_change
        self.cursor += flag_bytes_read
        word >>= flag_bytes_read << 3

        token_rows = first_row + (word & operand_mask)
        token_size, length, length_byte_mask, distance = _token_table().take(token_rows, axis=0).T
        new_gap = np.where(distance == 0, self.target - self.cursor, distance)
        self.gap = np.where(is_ready, new_gap, self.gap)
        self.cursor += token_size
        self.bytes_left += length + (word >> 16 & length_byte_mask)
        return np.asarray(distance)

    def retire_stopped(self, distance: NDArray[np.intp]) -> None:
        is_past_input = self.cursor > self.input_end
        is_past_output = self.target + self.bytes_left > self.output_end
        reaches_too_far = self.target - distance < self.output_start
        has_stopped = is_past_input | is_past_output | reaches_too_far
        if not np.count_nonzero(has_stopped):
            return
        for place in np.flatnonzero((distance == _END_DISTANCE) & ~is_past_input).tolist():
            data = self._memory[self.output_start[place] : self.target[place]].tobytes()
            consumed = int(self.cursor[place] - self.input_start[place])
            self.results[self.number[place]] = Expansion(Ending.COMPLETE, data, len(data), consumed)
        self._keep(np.flatnonzero(~has_stopped))

    def copy(self) -> None:
        self._moves[self.target] = self._moves[self.target - self.gap]
        count = np.minimum(np.minimum(self.bytes_left, self.gap), _MOVE)
        # A copy that overlaps its own output stays at its pattern's start, so its gap doubles with each step.
        self.gap += count * (self.gap < _MOVE)
        self.target += count
        self.bytes_left -= count

    def _keep(self, running: NDArray[np.intp]) -> None:
        self.number, self.flags = self.number[running], self.flags[running]
        self.input_start, self.input_end = self.input_start[running], self.input_end[running]
        self.output_start, self.output_end = self.output_start[running], self.output_end[running]
        self.cursor, self.target = self.cursor[running], self.target[running]
        self.bytes_left, self.gap = self.bytes_left[running], self.gap[running]


def _room_for(stream: Stream) -> int:
    return stream.limit if stream.sized else min(stream.limit, len(stream.data) * _GUESSED_GROWTH)


@cache
def _flag_table() -> NDArray[np.intp]:
    """Row `flags << 8 | next byte` says what the flags make of the next token. `_flag_row` has the columns."""
    rows = [(0, 0, 0, 0)] * 256
    rows += [_flag_row(flags, byte) for flags in range(1, 256) for byte in range(256)]
    return np.array(rows, np.intp)


def _flag_row(flags: int, byte: int) -> tuple[int, int, int, int]:
    """Flag bytes read, what to add to the flags, the first row in the token table, and the mask of the operand."""
    bits_left = flags.bit_length() - 1
    without_marker = flags - (1 << bits_left)
    refilled = without_marker | (byte | 0x100) << bits_left
    is_literal = refilled & 0b1 == 0b1
    is_long_copy = refilled & 0b11 == 0b10
    bits_needed = 1 if is_literal else 2 if is_long_copy else 4
    reads_byte = bits_needed > bits_left
    available = refilled if reads_byte else flags

    if is_literal:
        while available >> bits_needed & 1 and available >> bits_needed != _NO_FLAGS:
            bits_needed += 1  # the run takes in every literal that these flags announce
        first_row, operand_mask = bits_needed, 0
    elif is_long_copy:
        first_row, operand_mask = _LONG_COPIES, 0xFFFF
    else:
        a, b = available >> 2 & 1, available >> 3 & 1
        first_row, operand_mask = _SHORT_COPIES + 256 * (2 * a + b), 0xFF
    return int(reads_byte), (available >> bits_needed) - flags, first_row, operand_mask


@cache
def _token_table() -> NDArray[np.intp]:
    """Columns: the token's size in the stream, its length, the mask of a further length byte, and its distance."""
    rows = [(run, run, 0, 0) for run in range(_SHORT_COPIES)]
    rows += [(1, length, 0, 256 - byte) for length in range(2, 6) for byte in range(256)]
    rows.append((2, 0, 0, _END_DISTANCE))
    for word in range(1, 1 << 16):
        distance = 8192 - (word >> 3)
        rows.append((2, (word & 7) + 2, 0, distance) if word & 7 else (3, 1, 0xFF, distance))
    return np.array(rows, np.intp)
