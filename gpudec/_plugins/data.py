"""A file's bytes, as a plug-in sees them."""

import operator
from contextlib import suppress
from typing import Any

from gpudec._core.errors import UnreadableError
from gpudec._core.names import stored_name
from gpudec._core.span import Span

_READ_AT_ONCE = 4096  # a directory is sliced a field at a time, and each read of a file opens it


class FileData:
    def __init__(self, span: Span) -> None:
        self._span = span

    def __len__(self) -> int:
        return self._span.size

    def __getitem__(self, where: int | slice) -> Any:
        if not isinstance(where, slice):
            position = range(len(self))[where]
            return self._read(position, 1)[0]
        positions = range(*where.indices(len(self)))
        if positions.step == 1 or not positions:
            return self._read(positions.start, len(positions))
        first, last = sorted((positions[0], positions[-1]))
        return self._read(first, last + 1 - first)[:: positions.step]

    def __bytes__(self) -> bytes:
        return self._read(0, len(self))

    def _read(self, start: int, count: int) -> bytes:
        if 0 < count < _READ_AT_ONCE and not self._span.holds(start, count):
            with suppress(UnreadableError):  # the damage may lie past what is wanted
                self._span = self._span.holding(start, self._span.read(start, _READ_AT_ONCE))
        return self._span.read(start, count)


def checked_extent(what: str, start: int, size: int, file_size: int) -> tuple[int, int]:
    start, size = operator.index(start), operator.index(size)
    if start < 0 or size < 0 or start + size > file_size:
        raise ValueError(f"{what} would be {size:,} bytes at {start:#x}, outside the file's {file_size:,}")
    return start, size


def checked_name(name: object) -> str:
    """Bytes are taken as a directory's field, as the built-in formats take theirs."""
    if isinstance(name, bytes | bytearray):
        return stored_name(bytes(name))
    if not isinstance(name, str):
        raise TypeError(f"a name must be str or bytes, not {type(name).__name__}")
    return name
