"""A section of a CPK is a tag, a length and one table."""

import struct

from gpudec._containers.archives.utf_table import Table
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.span import Span

SECTION = struct.Struct("<4s4xQ")  # a tag, and the length of its table
_LARGEST_TABLE = 64 << 20
SECTIONS = ("Toc", "Itoc", "Etoc", "Gtoc")


def read_table(span: Span, start: int, tag: bytes) -> Table:
    if start + SECTION.size > span.size:
        raise truncated("the CPK, whose table comes later,", start + SECTION.size - span.size)
    own_tag, length = SECTION.unpack(span.read(start, SECTION.size))
    if own_tag != tag or length > _LARGEST_TABLE:
        raise CorruptError(f"damaged CPK: its section {tag.decode().strip()} is not there")
    return Table(span.read(start + SECTION.size, length))
