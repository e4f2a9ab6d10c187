"""ISO 9660, in sectors of 2048 bytes. Folders become part of their files' names."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from gpudec._containers.container import SECTOR, Archive, Listing, Member, check_count
from gpudec._core.errors import CorruptError, Error, UnsupportedError
from gpudec._core.format import round_up
from gpudec._core.names import stored_name
from gpudec._core.span import Span

_VOLUME = 16 * SECTOR
_ROOT = _VOLUME + 156
# Length, sectors to skip, first sector, size, flags, the name's length. The big-endian copies are passed over.
_RECORD = struct.Struct("<BBI4xI4x7xB6xB")
_IS_DIRECTORY, _IS_CONTINUED = 0x02, 0x80
_LONGEST_PATH = 1024


class _Record(NamedTuple):
    path: str
    start: int
    size: int
    flags: int


class Iso9660(Archive):
    def recognises(self, head: bytes, span: Span) -> bool:
        return has_volume(span, 0)

    def read_directory(self, span: Span) -> Listing:
        return read_volume(span, 0)


def has_volume(span: Span, base: int) -> bool:
    return span.read(base + _VOLUME, 6) == b"\x01CD001"


def read_volume(span: Span, base: int) -> Listing:
    """`base` is where in the span the image starts."""
    root = span.read(base + _ROOT, _RECORD.size)
    if len(root) < _RECORD.size:
        raise CorruptError("truncated: the image ends before its root directory's record")
    _, skipped, sector, size, _, _ = _RECORD.unpack(root)
    pending = [_Record("", base + (sector + skipped) * SECTOR, size, _IS_DIRECTORY)]
    files: list[_Record] = []
    errors: list[Error] = []
    seen: set[int] = set()
    count = 0
    while pending:
        directory = pending.pop()
        inner: list[_Record] = []
        try:
            for record in _records(span, base, directory, seen):
                if record.flags & _IS_DIRECTORY:
                    inner.append(record)
                else:
                    files.append(record)
                count += 1
                check_count(count)
        except CorruptError as error:
            errors.append(CorruptError(f"the directory {directory.path or '/'} {error.args[0]}"))
        pending += reversed(inner)
    members = list(_joined(files, errors))
    return Listing(members, base + _VOLUME + SECTOR, list(_gaps(members, base, span.size)), errors)


def _records(span: Span, base: int, directory: _Record, seen: set[int]) -> Iterator[_Record]:
    if len(directory.path) > _LONGEST_PATH:
        raise CorruptError("is nested too deeply")
    for start in range(directory.start, directory.start + directory.size, SECTOR):
        if start in seen:
            raise CorruptError("loops back to, or overlaps, another")
        seen.add(start)
        data, at = span.read(start, SECTOR), 0
        while at + _RECORD.size <= len(data) and data[at]:
            length, skipped, sector, size, flags, name_length = _RECORD.unpack_from(data, at)
            if length < _RECORD.size + name_length or at + length > SECTOR:
                raise CorruptError("is damaged")
            name = data[at + _RECORD.size :][:name_length]
            at += length
            if name not in (b"\0", b"\1") and at <= len(data):  # those two are . and ..
                stored = stored_name(name).partition(";")[0].removesuffix(".")
                path = f"{directory.path}/{stored}" if directory.path else stored
                yield _Record(path, base + (sector + skipped) * SECTOR, size, flags)
        if len(data) < SECTOR:
            raise CorruptError("is truncated")
        if not at:
            return


def _joined(files: list[_Record], errors: list[Error]) -> Iterator[Member]:
    """A file of 4 GiB or more takes several records."""
    records = iter(files)
    for first in records:
        last, size, is_contiguous = first, first.size, True
        while last.flags & _IS_CONTINUED and (following := next(records, None)):
            is_contiguous &= following.start == first.start + size
            last, size = following, size + following.size
        if is_contiguous:
            yield Member(first.path, first.start, size)
        else:
            errors.append(UnsupportedError(f"{first.path} is in scattered pieces, which can only be searched"))


def _gaps(members: list[Member], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Some games keep data in sectors that no record lists."""
    for member in sorted(members, key=lambda member: member.start):
        member_start = min(member.start, end)
        if start < member_start:
            yield start, member_start
        start = max(start, member_start + round_up(member.size, SECTOR))
    if start < end:
        yield start, end
