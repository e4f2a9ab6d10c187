"""A GameCube disc: a big-endian table of folders and files, and then their names."""

import struct

from gpudec._containers.container import SECTOR, Archive, Listing, Member, check_count, gaps_between
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.format import round_up
from gpudec._core.names import stored_name
from gpudec._core.span import Span

_MAGIC = b"\xc2\x33\x9f\x3d"
_TABLE_PLACE = struct.Struct(">1060xII")
# A byte that marks a folder and the name's offset; then a file's start and size, or a folder's parent and end.
_ENTRY = struct.Struct(">III")
_LARGEST_NAMES = 1 << 24
_LONGEST_NAME = 255
_LONGEST_PATH = 1024


class GamecubeDisc(Archive):
    name = "gcm"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head[0x1C:0x20] == _MAGIC

    def size_field(self, size: int) -> bytes:
        return size.to_bytes(4, "big")

    def end_of_slot(self, span: Span, listing: Listing, member: Member) -> int:
        """The program and the table may lie among the files."""
        return round_up(member.start + member.size, SECTOR)

    def read_directory(self, span: Span) -> Listing:
        if span.size < _TABLE_PLACE.size:
            raise truncated("the GameCube disc's header", _TABLE_PLACE.size - span.size)
        table_start, table_size = _TABLE_PLACE.unpack(span.read(0, _TABLE_PLACE.size))
        table = span.part(table_start, table_size)
        count = int.from_bytes(table.read(8, 4), "big")  # the root's end
        if not 0 < count * _ENTRY.size <= table.size:
            raise CorruptError(f"truncated, or an impossible count: {count:,} entries do not fit the disc's table")
        check_count(count)
        names = table.read(count * _ENTRY.size, _LARGEST_NAMES)

        members, folders = [], [("", count)]  # each open folder's path, and the entry that it ends before
        for number, (word, start, size) in enumerate(_ENTRY.iter_unpack(table.read(0, count * _ENTRY.size))):
            while number >= folders[-1][1]:
                folders.pop()
            name_start = word & 0xFFFFFF
            path = folders[-1][0] + stored_name(names[name_start : name_start + _LONGEST_NAME])
            if len(path) > _LONGEST_PATH:
                raise CorruptError("damaged directory: its folders are nested too deeply")
            if word >> 24 == 0:
                field = table_start + number * _ENTRY.size + 8
                members.append(Member(path, start, size, size_fields=(field,)))
            elif number:
                folders.append((f"{path}/", min(size, folders[-1][1])))
        return Listing(members, _TABLE_PLACE.size, gaps_between(members, [(0, span.size)], alignment=4))
