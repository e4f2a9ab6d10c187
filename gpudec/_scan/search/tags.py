"""The call into loops/search.c, and its table of tags."""

import struct
from collections.abc import Collection, Iterator
from ctypes import c_char_p, c_size_t, c_uint32, c_void_p
from itertools import count

from gpudec._core.loops import Loop, blank_bytes

_SEARCH = Loop("search_tags", c_size_t, c_char_p, c_size_t, c_size_t, c_char_p, c_uint32, c_void_p, c_size_t)
_SLOT_BITS = 12
_MOST_AT_ONCE = 256


class TagFinder:
    def __init__(self, tags: Collection[bytes]) -> None:
        """It tries multipliers until each tag has a slot of its own."""
        words = {int.from_bytes(tag, "little") for tag in tags}
        for self._multiplier in count(0x9E3779B1, 2):
            by_slot = {self._slot_of(word): word for word in words}
            if len(by_slot) == len(words):
                break
        slots = [1] + [0] * ((1 << _SLOT_BITS) - 1)  # slot 0 is that of the word 0, and never that of 1
        for slot, word in by_slot.items():
            slots[slot] = word
        self._slots = struct.pack(f"<{len(slots)}I", *slots)

    def places_in(self, data: bytes, start: int, stop: int) -> Iterator[int]:
        """Of those that start before `stop`."""
        end, places = min(stop + 3, len(data)), blank_bytes(4 * _MOST_AT_ONCE)
        while start < end:
            found = _SEARCH(data, start, end, self._slots, self._multiplier, places, _MOST_AT_ONCE)
            distances = struct.unpack_from(f"<{found}I", places)
            yield from (start + distance for distance in distances)
            start = start + distances[-1] + 1 if found == _MOST_AT_ONCE else end

    def _slot_of(self, word: int) -> int:
        return (word * self._multiplier & 0xFFFFFFFF) >> 32 - _SLOT_BITS
