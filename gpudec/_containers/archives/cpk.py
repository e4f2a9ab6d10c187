"""CRI's CPK: sections that each hold one table. The header's says where the others and the members are."""

import struct

from gpudec._containers.archives.utf_table import MAGIC, Table, toggle_mask
from gpudec._containers.container import Archive, Listing, Member, check_count
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.format import round_up
from gpudec._core.signature import Signature
from gpudec._core.span import Span

_SECTION = struct.Struct("<4s4xQ")  # a tag, and the length of its table
_LARGEST_TABLE = 64 << 20
_SECTIONS = ("Toc", "Itoc", "Etoc", "Gtoc")


class Cpk(Archive):
    name = "cpk"

    def __init__(self) -> None:
        self.signature = Signature(b"CPK ", rb".{12} (?:@UTF|\x1f\x9e\xf3\xf5)", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"CPK ") and MAGIC in (head[16:20], toggle_mask(head[16:20]))

    def read_directory(self, span: Span) -> Listing:
        header = _read_table(span, 0, b"CPK ")
        if header.number("TocOffset"):
            members = _named_members(span, header)
        elif header.number("ItocOffset"):
            members = _numbered_members(span, header)
        else:
            raise CorruptError("damaged CPK: its header names no table of its members")
        ends = [header.number(f"{section}Offset") + header.number(f"{section}Size") for section in _SECTIONS]
        return Listing(members, _SECTION.size + len(header.data), end=max(ends))

    def stated_size(self, span: Span) -> int:
        listing = self.read_directory(span)
        return max([listing.directory_end, listing.end, *(member.start + member.size for member in listing.members)])


def _read_table(span: Span, start: int, tag: bytes) -> Table:
    if start + _SECTION.size > span.size:
        raise truncated("the CPK, whose table comes later,", start + _SECTION.size - span.size)
    own_tag, length = _SECTION.unpack(span.read(start, _SECTION.size))
    if own_tag != tag or length > _LARGEST_TABLE:
        raise CorruptError(f"damaged CPK: its section {tag.decode().strip()} is not there")
    return Table(span.read(start + _SECTION.size, length))


def _named_members(span: Span, header: Table) -> list[Member]:
    toc_start = header.number("TocOffset")
    toc, base = _read_table(span, toc_start, b"TOC "), min(toc_start, header.number("ContentOffset") or toc_start)
    folders, names = toc.strings("DirName"), toc.strings("FileName")
    paths = [f"{folder}/{name}" if folder else name for folder, name in zip(folders, names, strict=True)]
    rows = zip(paths, toc.numbers("FileOffset"), toc.numbers("FileSize"), toc.numbers("ExtractSize"), strict=True)
    return [Member(path, base + offset, size, is_packed=expanded > size) for path, offset, size, expanded in rows]


def _numbered_members(span: Span, header: Table) -> list[Member]:
    """They lie in the order of their IDs. One table has the sizes that fit 16 bits, and another the rest."""
    itoc = _read_table(span, header.number("ItocOffset"), b"ITOC")
    tables = [Table(blob) for blob in (itoc.blob("DataL"), itoc.blob("DataH")) if blob]
    rows: list[tuple[int, int, int]] = []
    for table in tables or [itoc]:
        rows += zip(table.numbers("ID"), table.numbers("FileSize"), table.numbers("ExtractSize"), strict=True)
    check_count(len(rows))
    members, position, alignment = [], header.number("ContentOffset"), header.number("Align") or 1
    for id, size, expanded in sorted(rows):
        members.append(Member("", position, size, is_packed=expanded > size, own_number=id))
        position += round_up(size, alignment)
    return members
