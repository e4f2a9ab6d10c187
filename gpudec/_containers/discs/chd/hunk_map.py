"""The map, which says where each hunk is and how it is packed.

Its stream has three parts with no alignment between them: a Huffman code, a kind for each hunk in that code, and each
hunk's fields. Several kinds are short for a copy of the hunk, or the parent's bytes, that were last referred to.
"""

import binascii
import struct

import numpy as np
from numpy.typing import NDArray

from gpudec._containers.discs.chd.loops import read_kinds
from gpudec._core.arrays import Bytes
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.span import Span

# Kinds 0 to 3 are the header's codecs.
STORED, COPY, PARENT = 4, 5, 6
_SAME_COPY, _NEXT_COPY, _PARENT_HERE, _SAME_PARENT, _NEXT_PARENT = range(9, 14)  # 7 and 8 start runs
_PLAIN_KINDS = np.array([0, 1, 2, 3, STORED, COPY, PARENT, 0, 0, COPY, COPY, PARENT, PARENT, PARENT], np.uint8)

# `place` is an offset in the file, a hunk's number or a unit of the parent.
ENTRY = np.dtype([("kind", np.uint8), ("length", np.uint32), ("place", np.uint64), ("crc", np.uint16)])
_HEADER = struct.Struct(">I6sHBBBx")  # the stream's size, the first hunk's offset, a CRC, and three fields' widths
_CRC_BITS = 16
_WIDEST_FIELD = 32
_HUNKS_AT_ONCE = 1 << 17


def read_map(packed: Span, start: int, hunk_count: int, hunk_size: int, unit_size: int) -> NDArray[np.void]:
    if start + _HEADER.size > packed.size:
        raise CorruptError("truncated: the CHD ends before its map, which is its last part, so no hunk can be found")
    size, first_offset, crc, *widths = _HEADER.unpack(packed.read(start, _HEADER.size))
    if start + _HEADER.size + size > packed.size:
        raise truncated("the CHD's map", start + _HEADER.size + size - packed.size)
    if max(widths) > _WIDEST_FIELD or size > 64 + 10 * hunk_count:
        raise CorruptError("damaged: the CHD's map has an impossible header")
    stream = packed.read(start + _HEADER.size, size)
    try:
        kind_bytes, position = read_kinds(stream, hunk_count)
        kinds = np.frombuffer(kind_bytes, np.uint8)
        if kinds.max(initial=0) > _NEXT_PARENT:
            raise ValueError("a kind is unknown")
        fields = _FieldReader(stream, position, widths, int.from_bytes(first_offset, "big"), hunk_size, unit_size)
        entries = np.empty(hunk_count, ENTRY)
        for first in range(0, hunk_count, _HUNKS_AT_ONCE):
            fields.read(entries[first : first + _HUNKS_AT_ONCE], kinds[first : first + _HUNKS_AT_ONCE], first)
    except ValueError as error:
        raise CorruptError(f"damaged: the CHD's map does not hold its {hunk_count:,} hunks") from error
    if fields.crc != crc:
        raise CorruptError("damaged: the CHD's map fails its CRC")
    return entries


class _FieldReader:
    def __init__(
        self, stream: bytes, position: int, widths: list[int], offset: int, hunk_size: int, unit_size: int
    ) -> None:
        self.crc = 0xFFFF
        self._bit_count = len(stream) * 8
        self._words = np.ndarray(len(stream) + 1, ">u8", stream + bytes(8), strides=(1,))  # one from each byte on
        self._position = position
        length_bits, copy_bits, parent_bits = widths
        self._widths = np.zeros(len(_PLAIN_KINDS), np.int64)
        self._widths[: PARENT + 1] = [length_bits + _CRC_BITS] * 4 + [_CRC_BITS, copy_bits, parent_bits]
        self._offset = offset
        self._hunk_size = hunk_size
        self._unit_size = unit_size
        self._last_copy = self._last_unit = 0

    def read(self, entries: NDArray[np.void], kinds: Bytes, first: int) -> None:
        fields = self._read_fields(self._widths[kinds])
        plain_kinds = _PLAIN_KINDS[kinds]
        lengths = np.where(kinds < STORED, fields >> _CRC_BITS, np.where(kinds == STORED, self._hunk_size, 0))
        offsets = self._offset + lengths.cumsum() - lengths
        copies = _carry_on(self._last_copy, kinds == COPY, fields, (kinds == _NEXT_COPY).astype(np.int64))
        own_units = np.arange(first, first + len(kinds)) * self._hunk_size // self._unit_size
        stated_units = np.where(kinds == PARENT, fields, own_units)
        steps = (kinds == _NEXT_PARENT) * (self._hunk_size // self._unit_size)
        units = _carry_on(self._last_unit, (kinds == PARENT) | (kinds == _PARENT_HERE), stated_units, steps)
        self._offset, self._last_copy, self._last_unit = offsets[-1] + lengths[-1], copies[-1], units[-1]

        places = np.select([plain_kinds == COPY, plain_kinds == PARENT], [copies, units], offsets)
        crcs = np.where(kinds <= STORED, fields & 0xFFFF, 0)
        entries["kind"], entries["length"], entries["place"], entries["crc"] = plain_kinds, lengths, places, crcs
        # The CRC covers 12 bytes a hunk: the kind, a u24 length, a u48 place and the hunk's CRC.
        checked = np.empty(len(kinds), [("front", ">u4"), ("back", ">u8")])
        checked["front"] = plain_kinds.astype(np.int64) << 24 | lengths & 0xFFFFFF
        checked["back"] = (places << 16 | crcs).astype(np.uint64)
        self.crc = binascii.crc_hqx(checked.tobytes(), self.crc)

    def _read_fields(self, widths: NDArray[np.int64]) -> NDArray[np.int64]:
        ends = self._position + widths.cumsum()
        starts, self._position = ends - widths, int(ends[-1])
        if self._position > self._bit_count:
            raise ValueError("it ends early")
        words = self._words[starts >> 3].astype(np.uint64) << (starts & 7).astype(np.uint64)
        return np.asarray(words >> np.uint64(1) >> (63 - widths).astype(np.uint64), np.int64)


def _carry_on(
    last: int, is_stated: NDArray[np.bool_], stated: NDArray[np.int64], steps: NDArray[np.int64]
) -> NDArray[np.int64]:
    """A value that some hunks state, and others add a step to: what it is after each."""
    walked = steps.cumsum()
    bases = np.concatenate([[last], (stated - walked)[is_stated]])
    values: NDArray[np.int64] = bases[is_stated.cumsum()] + walked
    return values
