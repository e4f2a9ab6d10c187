"""A GameCube disc: a header, and at the place that it gives, the table of its files."""

import struct

from gpudec._containers.archives.file_table import read_file_table
from gpudec._containers.container import SECTOR, Archive, Listing, Member, gaps_between
from gpudec._core.errors import truncated
from gpudec._core.format import round_up
from gpudec._core.span import Span

DISC_SIZE = 1_459_978_240
_MAGIC = b"\xc2\x33\x9f\x3d"
_TABLE_PLACE = struct.Struct(">1060xII")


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
        members = read_file_table(span, table_start, table_size)
        return Listing(members, _TABLE_PLACE.size, gaps_between(members, [(0, span.size)], alignment=4))
