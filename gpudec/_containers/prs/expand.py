"""PRS expansion. loops/prs_expand.c does it, and has the format."""

from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p

from gpudec._containers.streams import Ending, Expansion, Stream
from gpudec._core.loops import Counts, Loop, writable

_EXPAND = Loop("prs_expand", c_int, c_char_p, c_size_t, c_void_p, c_size_t, POINTER(Counts))
_LARGEST_UNMEASURED = 1 << 20


def expand(stream: Stream) -> Expansion:
    """It is measured first unless it states a small size, so that a false size takes no memory."""
    data, size = stream.data, stream.limit
    counts = Counts()
    if not stream.sized or size > _LARGEST_UNMEASURED:
        ending = Ending(_EXPAND(data, len(data), None, size, counts))
        if not ending.keeps_output:
            return Expansion(ending, b"", counts.produced, counts.consumed)
        size = counts.produced
    plain = bytearray(size)
    ending = Ending(_EXPAND(data, len(data), writable(plain), size, counts))
    kept = memoryview(plain)[: counts.produced] if ending.keeps_output else b""
    return Expansion(ending, bytes(kept), counts.produced, counts.consumed)
