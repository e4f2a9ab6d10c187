"""The IMG of Grand Theft Auto. Offsets and sizes count sectors. Version 1 keeps its directory in a .DIR file."""

import struct

from gpudec._containers.container import SECTOR, Archive, Listing, Member, check_count
from gpudec._core.errors import CorruptError
from gpudec._core.limits import MAX_MEMBERS
from gpudec._core.names import are_junk, stored_name
from gpudec._core.span import Layer, Span

_HEADER = struct.Struct("<4sI")
_ENTRY = struct.Struct("<IH2x24s")  # offset, size and name


def _members(entries: bytes) -> list[Member]:
    return [
        Member(stored_name(name), start * SECTOR, size * SECTOR) for start, size, name in _ENTRY.iter_unpack(entries)
    ]


class Img(Archive):
    name = "img"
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


class ImgWithDir(Archive):
    """Nothing in it tells what it is, so whatever finds the two files side by side makes one of these."""

    name = "img"

    def __init__(self, directory: Span) -> None:
        self._directory = directory

    def recognises(self, head: bytes, span: Span) -> bool:
        if not _ENTRY.size <= self._directory.size <= MAX_MEMBERS * _ENTRY.size or head.startswith(b"VER2"):
            return False
        first_few = _members(self._entries(16))
        return first_few[0].start < span.size and not are_junk([member.name for member in first_few])

    def read_directory(self, span: Span) -> Listing:
        return Listing(_without_lost_padding(_members(self._entries(MAX_MEMBERS)), span))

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
