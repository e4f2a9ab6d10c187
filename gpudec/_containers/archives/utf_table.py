"""CRI's @UTF: a big-endian table whose columns have names. Its offsets count from byte 8."""

import struct
from functools import cache
from typing import NamedTuple

from gpudec._containers.container import check_count
from gpudec._core.errors import CorruptError

MAGIC = b"@UTF"
# The magic, the length, the strings' encoding, the offsets of rows, strings and blobs, and the counts.
_HEADER = struct.Struct(">4sIHHII4xHHI")
_COLUMN = struct.Struct(">BI")  # how it is stored in the high half and its type in the low half; then its name
_CONSTANT, _PER_ROW = 0x20, 0x40
_TYPES = [struct.Struct(f">{code}") for code in (*"BbHhIiQqfdI", "II")]  # the last two are a string and a blob
_STRING, _BLOB = 10, 11
_LONGEST_STRING = 1024
_MASK_PERIOD = 64


class Column(NamedTuple):
    type: int
    position: int | None  # of its first value, if it has any
    step: int  # to that of the next row


def toggle_mask(data: bytes) -> bytes:
    mask = _mask() * (len(data) // _MASK_PERIOD + 1)
    return (int.from_bytes(data) ^ int.from_bytes(mask[: len(data)])).to_bytes(len(data))


@cache
def _mask() -> bytes:
    return bytes(0x5F * 0x15**n & 0xFF for n in range(_MASK_PERIOD))


class Table:
    def __init__(self, stored: bytes) -> None:
        self.is_masked = not stored.startswith(MAGIC)
        self.data = data = toggle_mask(stored) if self.is_masked else stored
        if len(data) < _HEADER.size or not data.startswith(MAGIC):
            raise CorruptError("damaged CPK: one of its tables is not there")
        _, _, is_utf8, rows, strings, blobs, column_count, row_size, row_count = _HEADER.unpack_from(data)
        check_count(row_count)
        if 8 + rows + row_count * row_size > len(data):
            raise CorruptError("truncated or damaged CPK: a table's rows do not fit it")
        self.row_count: int = row_count
        self._encoding = "utf-8" if is_utf8 else "cp932"
        self._strings, self._blobs = 8 + strings, 8 + blobs
        self.columns: dict[str, Column] = {}
        position, in_row = _HEADER.size, 0
        for _ in range(column_count):
            if position + _COLUMN.size > len(data) or data[position] & 15 >= len(_TYPES):
                raise CorruptError("damaged CPK: a table has an impossible column")
            flags, name = _COLUMN.unpack_from(data, position)
            type, position = flags & 15, position + _COLUMN.size
            column = Column(type, None, 0)
            if flags & _CONSTANT:
                column, position = Column(type, position, 0), position + _TYPES[type].size
            if flags & _PER_ROW:
                column, in_row = Column(type, 8 + rows + in_row, row_size), in_row + _TYPES[type].size
            self.columns[self._string(name)] = column
        if in_row > row_size or position > len(data):
            raise CorruptError("damaged CPK: a table's columns do not fit it")

    def numbers(self, name: str) -> list[int]:
        """One for each row: 0 where there is no such column."""
        return [max(value[0], 0) for value in self._values(name, range(8))] or [0] * self.row_count

    def number(self, name: str) -> int:
        return self.numbers(name)[0] if self.row_count else 0

    def strings(self, name: str) -> list[str]:
        texts = [self._string(offset) for (offset,) in self._values(name, range(_STRING, _BLOB))]
        return ["" if text == "<NULL>" else text for text in texts] or [""] * self.row_count

    def blob(self, name: str) -> bytes:
        """Of the first row."""
        for offset, size in self._values(name, range(_BLOB, _BLOB + 1)):
            return self.data[self._blobs + offset : self._blobs + offset + size]
        return b""

    def _values(self, name: str, types: range) -> list[tuple[int, ...]]:
        column = self.columns.get(name)
        if column is None or column.position is None or column.type not in types:
            return []
        unpack = _TYPES[column.type].unpack_from
        return [unpack(self.data, column.position + row * column.step) for row in range(self.row_count)]

    def _string(self, offset: int) -> str:
        start = self._strings + offset
        return self.data[start : start + _LONGEST_STRING].partition(b"\0")[0].decode(self._encoding, "replace")
