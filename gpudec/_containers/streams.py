"""What goes into an expander, and what comes out."""

from enum import IntEnum
from typing import NamedTuple

from gpudec._core.errors import CorruptError, Error, UnsupportedError, truncated
from gpudec._core.limits import MAX_EXPANDED

MOST_GROWTH = 80  # a copy of 256 bytes takes 3 bytes and 2 bits


class Stream(NamedTuple):
    data: bytes
    limit: int  # on the output
    sized: bool = False  # whether the limit is the size that a header states


class Ending(IntEnum):
    """loops/lz.h has the same numbers."""

    COMPLETE = 1
    TRUNCATED = 2
    BAD_DISTANCE = 3
    TOO_LONG = 4

    @property
    def keeps_output(self) -> bool:
        return self <= Ending.TRUNCATED


class Expansion(NamedTuple):
    ending: Ending
    data: bytes  # empty unless the ending keeps the output
    produced: int
    consumed: int


def expansion_problem(stream: Stream, expansion: Expansion) -> Error | None:
    if expansion.ending is Ending.BAD_DISTANCE:
        return CorruptError(f"damaged PRS stream: a copy at byte {expansion.produced:,} reaches before the start")
    if expansion.ending is Ending.TOO_LONG and not stream.sized:
        return UnsupportedError(f"the PRS stream expands past the limit of {MAX_EXPANDED >> 20} MiB")
    if expansion.ending is Ending.TOO_LONG:
        return CorruptError(f"damaged PRS stream: it expands past the stated {stream.limit:,} bytes")
    if stream.sized and expansion.produced < stream.limit:
        return truncated("the expanded PRS stream", stream.limit - expansion.produced)
    if not stream.sized and expansion.ending is Ending.TRUNCATED:
        return CorruptError(f"truncated: the PRS stream breaks off after {expansion.produced:,} expanded bytes")
    return None
