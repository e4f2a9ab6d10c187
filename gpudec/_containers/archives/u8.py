"""Nintendo's U8: a short header, and then the same table as a GameCube disc has."""

import struct

from gpudec._containers.archive import Archive
from gpudec._containers.archives.file_table import read_file_table
from gpudec._containers.container import Listing
from gpudec._core.errors import truncated
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_MAGIC = b"\x55\xaa\x38\x2d"
_HEADER = struct.Struct(">4xII")  # the table's offset and size


class U8(Archive):
    name = "u8"
    byte_order = "big"
    largest_alignment = 32

    def __init__(self) -> None:
        self.signature = Signature(_MAGIC, rb"\0\0\0\x20", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(_MAGIC)

    def read_directory(self, span: Span) -> Listing:
        if span.size < _HEADER.size:
            raise truncated("the U8 header", _HEADER.size - span.size)
        table_start, table_size = _HEADER.unpack(span.read(0, _HEADER.size))
        return Listing(read_file_table(span, table_start, table_size), table_start + table_size)
