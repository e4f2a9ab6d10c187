"""ISO 9660, in sectors of 2048 bytes. Folders become part of their files' names."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._containers.container import SECTOR, Listing, Member, check_count, gaps_between
from gpudec._containers.discs.cd.tracks import LEAD_IN, Track
from gpudec._core.errors import CorruptError, Error, UnreadableError, UnsupportedError
from gpudec._core.names import stored_name
from gpudec._core.span import Span

DESCRIPTOR = 16 * SECTOR
VOLUME_SIZE = DESCRIPTOR + 80
_ROOT = DESCRIPTOR + 156
# Length, sectors to skip, first sector, size, flags, the name's length. The big-endian copies are passed over.
_RECORD = struct.Struct("<BBI4xI4x7xB6xB")
_SIZE_FIELD = 10
_IS_DIRECTORY, _IS_CONTINUED = 0x02, 0x80
_LONGEST_PATH = 1024
_FARTHEST_ROOT = 300  # sectors into its volume


class _Record(NamedTuple):
    path: str
    start: int
    size: int
    flags: int
    size_fields: tuple[int, ...] = ()


class Volume(NamedTuple):
    start: int
    origin: int  # from which its records count their sectors


def has_volume(span: Span, start: int) -> bool:
    try:
        return span.read(start + DESCRIPTOR, 6) == b"\x01CD001"
    except UnreadableError:  # the search reports it
        return False


def read_volume(span: Span, start: int) -> Listing:
    """`start` is where in the span the image starts. A dual-layer DVD has a second volume at the first one's end."""
    second = start + int.from_bytes(span.read(start + VOLUME_SIZE, 4), "little") * SECTOR - DESCRIPTOR
    starts = [start, second] if second > start and has_volume(span, second) else [start]
    is_behind_lead_in = start == LEAD_IN * SECTOR
    return read_volumes(span, starts, [(0 if is_behind_lead_in else start, span.size)], ())


def read_volumes(span: Span, starts: list[int], stretches: list[tuple[int, int]], tracks: Sequence[Track]) -> Listing:
    members: list[Member] = []
    errors: list[Error] = []
    volumes = []
    earlier: dict[str, Member] = {}
    later_fields: dict[str, tuple[int, ...]] = {}
    for number, start in enumerate(starts, 1):
        origin = _find_origin(span, start, usual=0 if tracks and start != LEAD_IN * SECTOR else start)
        volumes.append(Volume(start, origin))
        files = _VolumeReader(span, origin, errors).read_files(start)
        for name, file_start, size, _, fields in files:
            namesake = earlier.get(name)
            if namesake and namesake.start == file_start:  # a later session lists the files of the earlier ones again
                later_fields[name] = later_fields.get(name, ()) + fields
            elif not _is_audio(file_start, tracks):
                path = f"VOLUME{number}/{name}" if namesake else name
                members.append(Member(path, file_start, size, size_fields=fields))
        check_count(len(members))
        earlier = {member.name: member for member in members}
    members = [
        each.with_size_fields(later_fields[each.name]) if each.name in later_fields else each for each in members
    ]
    directory_end = starts[0] + DESCRIPTOR + SECTOR if starts else 0
    return Listing(
        members, directory_end, gaps_between(members, stretches, alignment=SECTOR), errors, detail=tuple(volumes)
    )


def files_of_descriptor(span: Span, volume: Volume, number: int) -> list[Member]:
    """As a later descriptor lists them, such as Joliet's. Their names are no use."""
    records = _VolumeReader(span, volume.origin, []).read_files(volume.start + number * SECTOR)
    return [Member("", record.start, record.size, size_fields=record.size_fields) for record in records]


def _is_audio(start: int, tracks: Sequence[Track]) -> bool:
    """A directory may list audio tracks as files, from their gaps on."""
    sector = start // SECTOR
    if any(track.is_data and track.lba <= sector < track.end for track in tracks):
        return False
    return any(not track.is_data and track.lba - LEAD_IN <= sector <= track.end for track in tracks)


def _find_origin(span: Span, start: int, usual: int) -> int:
    """Where the volume's sector 0 is. Records count from the disc's start, even in a later track kept on its own."""
    _, _, root_sector, _, _, _ = _read_root(span, start)

    def is_root(position: int) -> bool:
        """A directory's first record is its own."""
        record = span.read(position, _RECORD.size + 1)
        if len(record) <= _RECORD.size:
            return False
        _, _, sector, _, flags, name_length = _RECORD.unpack_from(record)
        return (sector, flags & _IS_DIRECTORY, name_length, record[-1]) == (root_sector, _IS_DIRECTORY, 1, 0)

    try:
        if is_root(usual + root_sector * SECTOR):
            return usual
    except UnreadableError:
        pass
    try:
        positions = range(start + DESCRIPTOR + SECTOR, start + _FARTHEST_ROOT * SECTOR, SECTOR)
        return next((position - root_sector * SECTOR for position in positions if is_root(position)), usual)
    except UnreadableError:
        return usual


def _read_root(span: Span, start: int) -> tuple[int, ...]:
    root = span.read(start + _ROOT, _RECORD.size)
    if len(root) < _RECORD.size:
        raise CorruptError("truncated: the image ends before its root directory's record")
    return _RECORD.unpack(root)


class _VolumeReader:
    def __init__(self, span: Span, origin: int, errors: list[Error]) -> None:
        self._span = span
        self._origin = origin
        self._errors = errors
        self._seen: set[int] = set()

    def read_files(self, start: int) -> list[_Record]:
        _, skipped, sector, size, _, _ = _read_root(self._span, start)
        pending = [_Record("", self._origin + (sector + skipped) * SECTOR, size, _IS_DIRECTORY)]
        files: list[_Record] = []
        count = 0
        while pending:
            directory = pending.pop()
            inner: list[_Record] = []
            try:
                for record in self._records(directory):
                    if record.flags & _IS_DIRECTORY:
                        inner.append(record)
                    else:
                        files.append(record)
                    count += 1
                    check_count(count)
            except CorruptError as error:
                cause = f"cannot be read: {error.args[0]}" if isinstance(error, UnreadableError) else error.args[0]
                self._errors.append(CorruptError(f"the directory {directory.path or '/'} {cause}"))
            pending += reversed(inner)
        return list(self._joined(files))

    def _records(self, directory: _Record) -> Iterator[_Record]:
        if len(directory.path) > _LONGEST_PATH:
            raise CorruptError("is nested too deeply")
        if directory.start < 0:
            raise CorruptError("is in an earlier track")
        for start in range(directory.start, directory.start + directory.size, SECTOR):
            if start in self._seen:
                raise CorruptError("loops back to, or overlaps, another")
            self._seen.add(start)
            data, at = self._span.read(start, SECTOR), 0
            while at + _RECORD.size <= len(data) and data[at]:
                length, skipped, sector, size, flags, name_length = _RECORD.unpack_from(data, at)
                if length < _RECORD.size + name_length or at + length > SECTOR:
                    raise CorruptError("is damaged")
                name = data[at + _RECORD.size :][:name_length]
                size_field, at = start + at + _SIZE_FIELD, at + length
                if name not in (b"\0", b"\1") and at <= len(data):  # those two are . and ..
                    stored = stored_name(name).partition(";")[0].removesuffix(".")
                    path = f"{directory.path}/{stored}" if directory.path else stored
                    yield _Record(path, self._origin + (sector + skipped) * SECTOR, size, flags, (size_field,))
            if len(data) < SECTOR:
                raise CorruptError("is truncated")
            if not at:
                return

    def _joined(self, files: list[_Record]) -> Iterator[_Record]:
        """A file of 4 GiB or more takes several records."""
        records = iter(files)
        for first in records:
            last, size, is_contiguous = first, first.size, True
            while last.flags & _IS_CONTINUED and (following := next(records, None)):
                is_contiguous &= following.start == first.start + size
                last, size = following, size + following.size
            if not is_contiguous:
                self._errors.append(
                    UnsupportedError(f"{first.path} is in scattered pieces, which can only be searched")
                )
            elif first.start < 0 and size:
                self._errors.append(CorruptError(f"{first.path} is in an earlier track; open the disc's CUE or GDI"))
            else:
                yield _Record(first.path, max(first.start, 0), size, 0, first.size_fields if last is first else ())
