"""Patch files in VCDIFF (RFC 3284), as xdelta3 applies them. Its checksums make it refuse another source."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from isal.isal_zlib import adler32, crc32

from gpudec._core.changes import Change, Edited, Stretch, pieces_in, visible
from gpudec._core.span import Span
from gpudec._core.text import counted

WINDOW = 8 << 20  # xdelta3 takes up to 16 MiB
_HEADER = b"\xd6\xc3\xc4\0\0"
_HAS_SOURCE, _HAS_CHECKSUM = 0x01, 0x04
_ADD, _COPY = b"\x01", b"\x13"
_RUN = re.compile(rb"\x01(?:\x01++|\x00{1,7}+(?=\x01))*+")  # among flags for the bytes that differ


class Checksum:
    """Of a patch's source, as Redump lists it. A SHA-1 would take longer than the patch does."""

    def __init__(self, source: Span) -> None:
        self._source = source
        self._crc = self._size = 0

    def saw(self, offset: int, data: bytes) -> None:
        """Bytes that were read anyway, and that it may need next."""
        if offset <= self._size < offset + len(data):
            self._crc, self._size = crc32(memoryview(data)[self._size - offset :], self._crc), offset + len(data)

    def __str__(self) -> str:
        while self._size < self._source.size:
            self.saw(self._size, self._source.read(self._size, WINDOW))
        return f"{counted(self._size, 'byte')} with the CRC-32 {self._crc:08x}"


def from_changes(old: Span, edited: Edited, checksum: Checksum | None = None) -> bytes | None:
    """None if they change nothing."""
    parts, pieces, is_changed = [_HEADER], edited.visible(), edited.size != old.size
    for start, end, old_start in _windows(edited):
        before = old.read(old_start, end - start)
        if checksum:
            checksum.saw(old_start, before)
        changes = [
            Change(each.offset - start, each.read(each.offset, each.end)) for each in pieces_in(pieces, start, end)
        ]
        runs = [run for change in changes for run in _differing_runs(memoryview(before), change)]
        parts.append(_encode_window(old_start, before, runs, end - start))
        is_changed = is_changed or bool(runs) or old_start != start
    return b"".join(parts) if is_changed else None


def _windows(edited: Edited) -> Iterator[tuple[int, int, int]]:
    """The start and end of each, and where its old bytes are. All in one has moved equally far."""
    unmoved = Stretch(0, Span(None, 0, edited.size), 0)
    for move in visible([unmoved, *edited.moves], edited.size):
        assert isinstance(move, Stretch) and move.old_offset is not None
        for start in range(move.offset, move.end, WINDOW):
            yield start, min(start + WINDOW, move.end), move.old_offset + start - move.offset
    if not edited.size:
        yield 0, 0, 0


def _encode_window(offset: int, old: bytes, runs: Sequence[Change], size: int) -> bytes:
    """The runs are in order, and cover all that lies past the old bytes."""
    source = memoryview(old)[:size]
    data, instructions, addresses = [], [], []
    position, adler = 0, 1
    for start, added in [*runs, Change(size, b"")]:
        if start > position:
            instructions.append(_COPY + _number(start - position))
            addresses.append(_number(position))
        if added:
            instructions.append(_ADD + _number(len(added)))
            data.append(added)
        adler = adler32(added, adler32(source[position:start], adler))
        position = start + len(added)
    parts = [b"".join(part) for part in (data, instructions, addresses)]
    sizes = b"".join(_number(len(part)) for part in parts)
    body = b"".join([_number(size), b"\0", sizes, adler.to_bytes(4, "big"), *parts])
    indicator = bytes([_HAS_CHECKSUM])
    if source:
        indicator = bytes([_HAS_SOURCE | _HAS_CHECKSUM]) + _number(len(source)) + _number(offset)
    return indicator + _number(len(body)) + body


def _differing_runs(source: memoryview, change: Change) -> list[Change]:
    """Runs that are only a few bytes apart are joined, as a copy takes about as many."""
    old = np.frombuffer(source[change.offset : change.end], np.uint8)
    is_changed = np.ones(len(change.data), bool)
    np.not_equal(old, np.frombuffer(change.data, np.uint8, len(old)), out=is_changed[: len(old)])
    if not is_changed.any():
        return []
    return [
        Change(change.offset + run.start(), change.data[run.start() : run.end()])
        for run in _RUN.finditer(is_changed.data)
    ]


def _number(value: int) -> bytes:
    """Base 128, highest digit first. The top bit is set in all but the last."""
    digits = [value & 0x7F]
    while value := value >> 7:
        digits.append(value & 0x7F | 0x80)
    return bytes(reversed(digits))
