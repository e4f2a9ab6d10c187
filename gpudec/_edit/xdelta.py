"""Patch files in VCDIFF (RFC 3284), as xdelta3 applies them. Its checksums make it refuse another source."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
from isal.isal_zlib import adler32

from gpudec._core.changes import Edited, moved
from gpudec._core.span import Span

WINDOW = 8 << 20  # xdelta3 takes up to 16 MiB
_HEADER = b"\xd6\xc3\xc4\0\0"
_HAS_SOURCE, _HAS_CHECKSUM = 0x01, 0x04
_ADD, _COPY = b"\x01", b"\x13"


def from_changes(old: Span, edited: Edited) -> bytes:
    parts = [_HEADER]
    for start in range(0, edited.size, WINDOW):
        size = min(edited.size - start, WINDOW)
        before = after = old.read(start, size)
        inside = [change for change in edited.changes if change.offset < start + size and start < change.end]
        if inside:
            after = Edited(moved(inside, -start), size).applied_to(Span.from_bytes(before)).read(0, size)
        parts.append(_encode_window(start, before, after))
    return b"".join(parts)


def from_files(old_chunks: Iterable[bytes], new_chunks: Iterable[bytes]) -> bytes | None:
    """None if they are alike."""
    parts, is_changed = [_HEADER], False
    for number, (old, new) in enumerate(zip_longest(_in_windows(old_chunks), _in_windows(new_chunks), fillvalue=b"")):
        is_changed |= old != new
        if new:
            parts.append(_encode_window(number * WINDOW, old[: len(new)], new))
    return b"".join(parts) if is_changed else None


def _encode_window(offset: int, old: bytes, new: bytes) -> bytes:
    data, instructions, addresses = [], [], []
    position = 0
    for start, end in [*_changed_runs(old, new), (len(new), len(new))]:
        if start > position:
            instructions.append(_COPY + _number(start - position))
            addresses.append(_number(position))
        if end > start:
            instructions.append(_ADD + _number(end - start))
            data.append(new[start:end])
        position = end
    parts = [b"".join(part) for part in (data, instructions, addresses)]
    sizes = b"".join(_number(len(part)) for part in parts)
    body = b"".join([_number(len(new)), b"\0", sizes, adler32(new).to_bytes(4, "big"), *parts])
    source = (
        bytes([_HAS_SOURCE | _HAS_CHECKSUM]) + _number(len(old)) + _number(offset) if old else bytes([_HAS_CHECKSUM])
    )
    return source + _number(len(body)) + body


def _in_windows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        held += chunk
        while len(held) >= WINDOW:
            yield held[:WINDOW]
            held = held[WINDOW:]
    if held:
        yield held


def _changed_runs(old: bytes, new: bytes) -> list[tuple[int, int]]:
    """Runs that are only a few bytes apart are joined, as a copy takes about as many."""
    if old is new or old == new:
        return []
    is_changed = np.ones(len(new), bool)
    is_changed[: len(old)] = np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8, len(old))
    changed = np.flatnonzero(is_changed)
    breaks = np.flatnonzero(np.diff(changed) > 8)
    starts, lasts = changed[np.r_[0, breaks + 1]], changed[np.r_[breaks, -1]]
    return list(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))


def _number(value: int) -> bytes:
    """Base 128, highest digit first. The top bit is set in all but the last."""
    digits = [value & 0x7F]
    while value := value >> 7:
        digits.append(value & 0x7F | 0x80)
    return bytes(reversed(digits))
