"""PRS expansion. loops/prs_expand.c does it, and has the format."""

from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p

from gpudec._containers.streams import Ending, Expansion, Stream
from gpudec._core.loops import Counts, Loop, blank_bytes

_EXPAND = Loop("prs_expand", c_int, c_char_p, c_size_t, c_void_p, c_size_t, POINTER(Counts))
_ENDINGS = {ending.value: ending for ending in Ending}  # quicker than calling the class
_LARGEST_UNMEASURED = 1 << 20


def expand(stream: Stream) -> Expansion:
    """One with a high limit is measured first, so that a false size takes no memory."""
    data, size = stream.data, stream.limit
    counts = Counts()
    if size > _LARGEST_UNMEASURED:
        ending = _ENDINGS[_EXPAND(data, len(data), None, size, counts)]
        if not ending.keeps_output:
            return Expansion(ending, b"", counts.produced, counts.consumed)
        size = counts.produced
    plain = blank_bytes(size)
    ending = _ENDINGS[_EXPAND(data, len(data), plain, size, counts)]
    return Expansion(ending, plain[: counts.produced] if ending.keeps_output else b"", counts.produced, counts.consumed)
