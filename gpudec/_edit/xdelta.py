"""Patch files in VCDIFF (RFC 3284), as xdelta3 applies them. Its checksums make it refuse another source."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np
from isal.isal_zlib import adler32, crc32

from gpudec._core.changes import Change, Edited
from gpudec._core.span import Span
from gpudec._core.text import counted

WINDOW = 8 << 20  # xdelta3 takes up to 16 MiB
_HEADER = b"\xd6\xc3\xc4\0\0"
_HAS_SOURCE, _HAS_CHECKSUM = 0x01, 0x04
_ADD, _COPY = b"\x01", b"\x13"
_RUN = re.compile(rb"\x01(?:\x01++|\x00{1,7}+(?=\x01))*+")  # among flags for the bytes that differ


class Checksum:
    """Of a patch's source, as Redump lists it. A SHA-1 would take longer than the patch does."""

    def __init__(self) -> None:
        self._crc = self._size = 0

    def add(self, data: bytes) -> bytes:
        self._crc, self._size = crc32(data, self._crc), self._size + len(data)
        return data

    def __str__(self) -> str:
        return f"{counted(self._size, 'byte')} with the CRC-32 {self._crc:08x}"


def from_changes(old: Span, edited: Edited, checksum: Checksum | None = None) -> bytes:
    parts, pieces = [_HEADER], defaultdict(list)
    for change in _without_overlaps(edited.changes):
        for start in range(change.offset - change.offset % WINDOW, min(change.end, edited.size), WINDOW):
            first, end = max(change.offset, start), min(change.end, start + WINDOW, edited.size)
            pieces[start].append(Change(first - start, change.data[first - change.offset : end - change.offset]))
    for start in range(0, max(edited.size, old.size), WINDOW):
        before = old.read(start, WINDOW)
        if checksum:
            checksum.add(before)
        if start < edited.size:
            parts.append(_encode_window(start, before, pieces[start], min(edited.size - start, WINDOW)))
    return b"".join(parts)


def from_files(old_chunks: Iterable[bytes], new_chunks: Iterable[bytes]) -> bytes | None:
    """None if they are alike."""
    parts, is_changed = [_HEADER], False
    for number, (old, new) in enumerate(zip_longest(_in_windows(old_chunks), _in_windows(new_chunks), fillvalue=b"")):
        differs = old != new
        is_changed |= differs
        if new:
            parts.append(_encode_window(number * WINDOW, old, [Change(0, new)] if differs else [], len(new)))
    return b"".join(parts) if is_changed else None


def _without_overlaps(changes: Iterable[Change]) -> Iterator[Change]:
    end = 0
    for change in sorted(changes, key=lambda change: change.offset):
        if change.end > end:
            yield Change(max(change.offset, end), change.data[max(end - change.offset, 0) :])
            end = change.end


def _encode_window(offset: int, old: bytes, changes: Sequence[Change], size: int) -> bytes:
    """The changes are in order, and cover all that lies past the old bytes."""
    source = memoryview(old)[:size]
    data, instructions, addresses = [], [], []
    position, adler = 0, 1
    runs = [run for change in changes for run in _differing_runs(source, change)]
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


def _in_windows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        held += chunk
        while len(held) >= WINDOW:
            yield held[:WINDOW]
            held = held[WINDOW:]
    if held:
        yield held


def _differing_runs(source: memoryview, change: Change) -> list[Change]:
    """Runs that are only a few bytes apart are joined, as a copy takes about as many."""
    old = np.frombuffer(source[change.offset : change.end], np.uint8)
    is_changed = np.ones(len(change.data), bool)
    np.not_equal(old, np.frombuffer(change.data, np.uint8, len(old)), out=is_changed[: len(old)])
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
