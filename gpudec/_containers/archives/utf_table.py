"""CRI's @UTF: a big-endian table whose columns have names. Its offsets count from byte 8."""

import struct
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gpudec._containers.container import check_count
from gpudec._core.errors import CorruptError, UnsupportedError

MAGIC = b"@UTF"
# The magic, the length, the strings' encoding, the offsets of rows, strings and blobs, and the counts.
_HEADER = struct.Struct(">4sIHHII4xHHI")
_COLUMN = struct.Struct(">BI")  # how it is stored in the high half and its type in the low half; then its name
_NAMED, _CONSTANT, _PER_ROW = 0x10, 0x20, 0x40
_TYPES = [struct.Struct(f">{code}") for code in (*"BbHhIiQqfdI", "II")]  # the last two are a string and a blob
_U32, _U64, _STRING, _BLOB = 4, 6, 10, 11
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


def _type_for(values: Sequence[int], least: int) -> int:
    """That one if it holds them all, and else a wider. The odd types are signed."""
    bits = max(values, default=0).bit_length()
    if least <= _U64 + 1 and bits <= 8 * _TYPES[least].size - least % 2:
        return least
    return _U32 if bits <= 32 and least < _U32 else _U64


def _padded(blob: bytes) -> bytes:
    return blob + bytes(-len(blob) % 8)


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
        self._is_utf8 = is_utf8
        self._name_offsets: dict[str, int] = {}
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
            self.columns[self._string(name)], self._name_offsets[self._string(name)] = column, name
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

    def with_numbers(self, numbers: Mapping[str, Sequence[int]]) -> bytes:
        """As it is to be stored. It keeps its length if each value has a place that can hold it."""
        changed = {name: values for name, values in numbers.items() if list(values) != self.numbers(name)}
        if not all(self._can_hold(name, values) for name, values in changed.items()):
            return self.rewritten(changed, self.row_count)
        data = bytearray(self.data)
        for name, values in changed.items():
            type, position, step = self.columns[name]
            for row, value in enumerate(values):
                _TYPES[type].pack_into(data, (position or 0) + row * step, value)
        return self._as_stored(bytes(data))

    def rewritten(
        self,
        numbers: Mapping[str, Sequence[int]],
        row_count: int,
        blobs: Mapping[str, bytes] | None = None,
        *,
        wide: bool = False,
    ) -> bytes:
        """The columns that are given get a value in each row. With `wide`, sizes take at least 32 bits."""
        described, rows, pool = b"", [b""] * row_count, self.data[self._blobs :]
        if blobs:  # it has no others
            pool = b""
        blobs, row_size = blobs or {}, 0
        for name, column in self.columns.items():
            type, values = column.type, self._values(name, range(len(_TYPES)))
            if name in blobs:
                values, pool = [(len(pool), len(blobs[name]))], pool + _padded(blobs[name])
            elif name in numbers:
                type = _type_for(numbers[name], max(type, _U32) if wide and name.endswith("Size") else type)
                values = [(value,) for value in numbers[name]]
            fields = [_TYPES[type].pack(*value) for value in values]
            if name in blobs or name in numbers or column.step:
                described += _COLUMN.pack(_NAMED | _PER_ROW | type, self._name_offsets[name])
                fields = fields[:row_count] + [bytes(_TYPES[type].size)] * (row_count - len(fields))
                row_size += _TYPES[type].size
                rows = [row + field for row, field in zip(rows, fields, strict=True)]
            else:
                storage = _NAMED | _CONSTANT if fields else _NAMED
                described += _COLUMN.pack(storage | type, self._name_offsets[name]) + b"".join(fields[:1])
        rows_at = _HEADER.size + len(described)
        strings_at = rows_at + sum(map(len, rows))
        strings = self.data[self._strings : self._blobs]
        strings += bytes(-(strings_at + len(strings)) % 8)
        blobs_at = strings_at + len(strings)
        offsets = blobs_at + len(pool) - 8, self._is_utf8, rows_at - 8, strings_at - 8, blobs_at - 8
        header = bytearray(_HEADER.pack(MAGIC, *offsets, len(self.columns), row_size, row_count))
        header[20:24] = self.data[20:24]  # its own name
        return self._as_stored(b"".join([header, described, *rows, strings, pool]))

    def _as_stored(self, data: bytes) -> bytes:
        return toggle_mask(data) if self.is_masked else data

    def _can_hold(self, name: str, values: Sequence[int]) -> bool:
        if name not in self.columns:
            raise UnsupportedError(f"its CPK has no column {name}, and so cannot be rebuilt")
        type, position, step = self.columns[name]
        return position is not None and (step > 0 or len(set(values)) == 1) and _type_for(values, type) == type

    def _values(self, name: str, types: range) -> list[tuple[int, ...]]:
        column = self.columns.get(name)
        if column is None or column.position is None or column.type not in types:
            return []
        unpack = _TYPES[column.type].unpack_from
        return [unpack(self.data, column.position + row * column.step) for row in range(self.row_count)]

    def _string(self, offset: int) -> str:
        start = self._strings + offset
        return self.data[start : start + _LONGEST_STRING].partition(b"\0")[0].decode(self._encoding, "replace")
