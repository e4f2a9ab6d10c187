"""The UDF 1.02 in which a DVD describes its files again. Consoles ignore it, but programs such as 7-Zip prefer it."""

import struct
from binascii import crc_hqx
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gpudec._containers.container import SECTOR
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import UnreadableError
from gpudec._core.format import divide_up
from gpudec._core.span import Span

Extents: TypeAlias = dict[tuple[int, int], tuple[int, int]]  # each file's new start and size, by its old

_ANCHOR, _PARTITION, _LOGICAL_VOLUME, _INTEGRITY, _FILE_ENTRY = 2, 5, 6, 9, 261  # kinds of descriptor
_ANCHOR_SECTOR = 256
_LISTS = struct.Struct("<16xIIII")  # in an anchor: the length and sector of the main and the reserve list
_FILE = struct.Struct("<34xH20xQ104xII")  # flags, size, and the lengths of its attributes and of its pairs
_PAIR = struct.Struct("<II")  # a length, and a sector counted from the partition's start
_LONGEST_PAIR = (1 << 30) - SECTOR
_MOST_IN_A_LIST = 64
_MOST_ENTRY_SECTORS = 1 << 19
_READ_AT_ONCE = 1 << 20


def _word(data: bytes | bytearray, position: int) -> int:
    return int.from_bytes(data[position : position + 4], "little")


def _kind_of(sector: bytes) -> int | None:
    """Its tag has the sum of the tag's other bytes."""
    is_sound = len(sector) >= 16 and (sum(sector[:16]) - sector[4]) & 0xFF == sector[4]
    return int.from_bytes(sector[:2], "little") if is_sound else None


def _sealed(position: int, descriptor: bytearray) -> Change:
    length = int.from_bytes(descriptor[10:12], "little")
    descriptor[8:10] = crc_hqx(descriptor[16 : 16 + length], 0).to_bytes(2, "little")
    descriptor[4] = (sum(descriptor[:16]) - descriptor[4]) & 0xFF
    return Change(position, bytes(descriptor))


def find_bridge(span: Span, origin: int) -> "Bridge | None":
    try:
        anchor = span.read(origin + _ANCHOR_SECTOR * SECTOR, SECTOR)
    except UnreadableError:
        return None
    if _kind_of(anchor) != _ANCHOR or _word(anchor, 12) != _ANCHOR_SECTOR:
        return None
    main_size, main, reserve_size, reserve = _LISTS.unpack_from(anchor)
    descriptors = {}
    for first, size in ((main, main_size), (reserve, reserve_size)):
        for number in range(first, first + min(size // SECTOR, _MOST_IN_A_LIST)):
            descriptors[origin + number * SECTOR] = span.read(origin + number * SECTOR, SECTOR)
    partition = next((each for each in descriptors.values() if _kind_of(each) == _PARTITION), None)
    return Bridge(span, origin, anchor, descriptors, origin + _word(partition, 188) * SECTOR) if partition else None


class Bridge(NamedTuple):
    span: Span
    origin: int
    anchor: bytes
    descriptors: dict[int, bytes]  # by their places
    partition_start: int

    def file_changes(self, extents: Extents, first_file: int, rebuild: Rebuild) -> list[Change]:
        """The files' entries lie between the partition's start and the first file."""
        changes, found = [], set()
        for position, entry in self._file_entries(first_file):
            flags, size, attributes_size, pairs_size = _FILE.unpack_from(entry)
            pairs_at = _FILE.size + attributes_size
            if flags & 7 or pairs_size < _PAIR.size or pairs_at + 5 * _PAIR.size > SECTOR:
                continue
            old = self.partition_start + _PAIR.unpack_from(entry, pairs_at)[1] * SECTOR, size
            if old in extents:
                found.add(old)
                changes.append(_sealed(position, self._with_extent(entry, pairs_at, *extents[old])))
        if any(start > self.origin for start, _ in extents.keys() - found):
            rebuild.warnings.append(
                "the disc's UDF directory lacks a changed file, or has it in an unknown form; "
                "consoles do not read it, but 7-Zip may give the old file"
            )
        return changes

    def with_last_sector(self, position: int) -> Iterator[Change]:
        """The partition runs up to it, and it has a copy of the anchor."""
        length = ((position - self.partition_start) // SECTOR).to_bytes(4, "little")
        integrity_places = set()
        for place, descriptor in self.descriptors.items():
            if _kind_of(descriptor) == _PARTITION:
                yield _sealed(place, bytearray(descriptor[:192] + length + descriptor[196:]))
            elif _kind_of(descriptor) == _LOGICAL_VOLUME:
                integrity_places.add(self.origin + _word(descriptor, 436) * SECTOR)
        for place in integrity_places:
            if _kind_of(descriptor := self.span.read(place, SECTOR)) == _INTEGRITY:
                yield _sealed(place, bytearray(descriptor[:84] + length + descriptor[88:]))
        own_sector = ((position - self.origin) // SECTOR).to_bytes(4, "little")
        yield _sealed(position, bytearray(self.anchor[:12] + own_sector + self.anchor[16:]))

    def _file_entries(self, first_file: int) -> Iterator[tuple[int, bytes]]:
        end = min(first_file, self.partition_start + _MOST_ENTRY_SECTORS * SECTOR)
        for start in range(self.partition_start, end, _READ_AT_ONCE):
            block = self.span.read(start, min(_READ_AT_ONCE, end - start))
            for place in range(0, len(block) - SECTOR + 1, SECTOR):
                if _kind_of(block[place : place + 16]) == _FILE_ENTRY:
                    yield start + place, block[place : place + SECTOR]

    def _with_extent(self, entry: bytes, pairs_at: int, start: int, size: int) -> bytearray:
        first = (start - self.partition_start) // SECTOR
        pairs = b"".join(
            _PAIR.pack(min(size - done, _LONGEST_PAIR), first + done // SECTOR)
            for done in range(0, size, _LONGEST_PAIR)
        )
        new = bytearray((entry[:pairs_at] + pairs).ljust(SECTOR, b"\0"))
        struct.pack_into("<H", new, 10, pairs_at + len(pairs) - 16)  # how much its CRC covers
        struct.pack_into("<QQ", new, 56, size, divide_up(size, SECTOR))
        struct.pack_into("<I", new, 172, len(pairs))
        return new
