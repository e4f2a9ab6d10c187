"""The IMG of Grand Theft Auto. Offsets and sizes count sectors. Version 1 keeps its directory in a .DIR file."""

import struct
from collections.abc import Sequence

from gpudec._containers.archive import Archive
from gpudec._containers.container import SECTOR, Listing, Member, check_count
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import FileBeside, Rebuild
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import CorruptError, SlotError
from gpudec._core.format import divide_up, round_up
from gpudec._core.limits import MAX_MEMBERS
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Layer, Span

_HEADER = struct.Struct("<4sI")
_ENTRY = struct.Struct("<IH2x24s")  # offset, size and name


def _members(entries: bytes) -> list[Member]:
    return [
        Member(stored_name(name), start * SECTOR, size * SECTOR) for start, size, name in _ENTRY.iter_unpack(entries)
    ]


class _InSectors(Archive):
    name = "img"

    def alignment(self, span: Span, starts: Sequence[int]) -> int:
        return SECTOR

    def can_shift(self, listing: Listing) -> bool:
        return True

    def stored_size(self, old_size: int, size: int) -> int:
        return round_up(size, SECTOR)


def _entry_changes(placing: Placing, listing: Listing, first_entry: int) -> list[Change]:
    changes = []
    for number, member in enumerate(listing.members):
        start, size = placing.position(member.start), placing.size_of(member.start, member.size)
        if divide_up(size, SECTOR) > 0xFFFF:
            raise SlotError(f"it would take {size:,} bytes, and a member of an IMG can have only 128 MiB")
        if (start, size) != (member.start, member.size):
            fields = struct.pack("<IH", start // SECTOR, divide_up(size, SECTOR))
            changes.append(Change(first_entry + number * _ENTRY.size, fields))
    return changes


class Img(_InSectors):
    sector_pattern = rb"VER2..[\0-\4]\0"

    def recognises(self, head: bytes, span: Span) -> bool:
        """A text may start so, but would count millions of entries."""
        return head.startswith(b"VER2") and head[7:8] == b"\0"

    def read_directory(self, span: Span) -> Listing:
        _, count = _HEADER.unpack(span.read(0, _HEADER.size))
        end = _HEADER.size + count * _ENTRY.size
        if end > span.size:
            raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the IMG")
        check_count(count)
        return Listing(_without_lost_padding(_members(span.read(_HEADER.size, end - _HEADER.size)), span), end)

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        return _entry_changes(placing, listing, _HEADER.size)


class ImgWithDir(_InSectors):
    """Nothing in it tells what it is, so whatever finds the two files side by side makes one of these."""

    def __init__(self, directory: Span) -> None:
        self._directory = directory

    def recognises(self, head: bytes, span: Span) -> bool:
        if not _ENTRY.size <= self._directory.size <= MAX_MEMBERS * _ENTRY.size or head.startswith(b"VER2"):
            return False
        first_few = _members(self._entries(16))
        return first_few[0].start < span.size and not are_junk([member.name for member in first_few])

    def read_directory(self, span: Span) -> Listing:
        return Listing(_without_lost_padding(_members(self._entries(MAX_MEMBERS)), span))

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        if changes := _entry_changes(placing, listing, 0):
            rebuild.files_beside.append(FileBeside(self._directory, Edited(changes, self._directory.size)))
        return []

    def check_rebuilt(self, rebuilt: Span, placing: Placing, listing: Listing) -> None:
        directory = Edited(_entry_changes(placing, listing, 0), self._directory.size).applied_to(self._directory)
        Archive.check_rebuilt(ImgWithDir(directory), rebuilt, placing, listing)

    def other_files(self, layer: Layer) -> list[str]:
        return [self._directory.path] if self._directory.path else []

    def _entries(self, most: int) -> bytes:
        return self._directory.read(0, min(self._directory.size // _ENTRY.size, most) * _ENTRY.size)


def _without_lost_padding(members: list[Member], span: Span) -> list[Member]:
    """Some tools do not fill the last sector."""
    return [
        member._replace(size=span.size - member.start)
        if 0 < member.start + member.size - span.size < SECTOR
        else member
        for member in members
    ]
