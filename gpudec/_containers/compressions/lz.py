"""Runs a compiled loop that expands one of the LZ kinds. loops/lz.h has what those share."""

from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from enum import IntEnum
from typing import NamedTuple

from gpudec._core.errors import CorruptError, Error, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.loops import Counts, Loop, blank_bytes

_LARGEST_UNMEASURED = 1 << 20


class Ending(IntEnum):
    """loops/lz.h has the same numbers."""

    COMPLETE = 1
    TRUNCATED = 2
    BAD_DISTANCE = 3
    TOO_LONG = 4

    @property
    def keeps_output(self) -> bool:
        return self <= Ending.TRUNCATED


_ENDINGS = {ending.value: ending for ending in Ending}  # quicker than calling the class


class Output(NamedTuple):
    ending: Ending
    data: bytes  # empty unless the ending keeps the output
    produced: int
    consumed: int


class Expander:
    def __init__(self, name: str, loop_name: str) -> None:
        self._name = name
        self.loop = Loop(loop_name, c_int, c_char_p, c_size_t, c_void_p, c_size_t, POINTER(Counts))

    def expand(self, stream: bytes, limit: int) -> Output:
        """With a high limit on its output, it is measured first, so that a false size takes no memory."""
        if limit > _LARGEST_UNMEASURED:
            measured = self.measure(stream, limit)
            if not measured.ending.keeps_output:
                return measured
            limit = measured.produced
        plain, counts = blank_bytes(limit), Counts()
        ending = _ENDINGS[self.loop(stream, len(stream), plain, limit, counts)]
        data = plain[: counts.produced] if ending.keeps_output else b""
        return Output(ending, data, counts.produced, counts.consumed)

    def measure(self, stream: bytes, limit: int) -> Output:
        """Without its data."""
        counts = Counts()
        ending = _ENDINGS[self.loop(stream, len(stream), None, limit, counts)]
        return Output(ending, b"", counts.produced, counts.consumed)

    def problem(self, output: Output, stated_size: int | None) -> Error | None:
        stream = f"{self._name} stream"
        if output.ending is Ending.BAD_DISTANCE:
            return CorruptError(f"damaged {stream}: a copy at byte {output.produced:,} reaches before the start")
        if output.ending is Ending.TOO_LONG and stated_size is None:
            return UnsupportedError(f"the {stream} expands past the limit of {MAX_EXPANDED >> 20} MiB")
        if output.ending is Ending.TOO_LONG:
            return CorruptError(f"damaged {stream}: it expands past the stated {stated_size:,} bytes")
        if stated_size is not None and output.produced < stated_size:
            return truncated(f"the expanded {stream}", stated_size - output.produced)
        if stated_size is None and output.ending is Ending.TRUNCATED:
            return CorruptError(f"truncated: the {stream} breaks off after {output.produced:,} expanded bytes")
        return None
