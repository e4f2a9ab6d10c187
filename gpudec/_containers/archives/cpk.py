"""CRI's CPK: sections that each hold one table. The header's says where the others and the members are."""

from collections.abc import Sequence

from gpudec._containers.archive import Archive
from gpudec._containers.archives.cpk_sections import SECTION, SECTIONS, read_table
from gpudec._containers.archives.utf_table import MAGIC, Table, toggle_mask
from gpudec._containers.container import Listing, Member, check_count
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Edited
from gpudec._core.errors import CorruptError
from gpudec._core.format import round_up
from gpudec._core.signature import Signature
from gpudec._core.span import Span


class Cpk(Archive):
    name = "cpk"
    states_expanded_sizes = True

    def __init__(self) -> None:
        self.signature = Signature(b"CPK ", rb".{12} (?:@UTF|\x1f\x9e\xf3\xf5)", self.is_likely)

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"CPK ") and MAGIC in (head[16:20], toggle_mask(head[16:20]))

    def read_directory(self, span: Span) -> Listing:
        header = read_table(span, 0, b"CPK ")
        if header.number("TocOffset"):
            members = _named_members(span, header)
        elif header.number("ItocOffset"):
            members = _numbered_members(span, header)
        else:
            raise CorruptError("damaged CPK: its header names no table of its members")
        ends = [header.number(f"{section}Offset") + header.number(f"{section}Size") for section in SECTIONS]
        return Listing(members, SECTION.size + len(header.data), end=max(ends))

    def alignment(self, span: Span, starts: Sequence[int]) -> int:
        return read_table(span, 0, b"CPK ").number("Align") or 1

    def is_dense(self, span: Span, listing: Listing, alignment: int) -> bool:
        return not read_table(span, 0, b"CPK ").number("TocOffset")

    def can_shift(self, listing: Listing) -> bool:
        return True

    def rebuilt(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        from gpudec._containers.archives.cpk_rebuild import with_new_tables

        placing, lengths = with_new_tables(span, listing, self.splices(span, listing, changed, rebuild), rebuild)
        edited = placing.edited(lengths)
        self.check_rebuilt(edited.applied_to(span), placing, listing)
        return edited

    def stated_size(self, span: Span) -> int:
        listing = self.read_directory(span)
        return max([listing.directory_end, listing.end, *(member.start + member.size for member in listing.members)])


def _named_members(span: Span, header: Table) -> list[Member]:
    toc_start = header.number("TocOffset")
    toc, base = read_table(span, toc_start, b"TOC "), min(toc_start, header.number("ContentOffset") or toc_start)
    folders, names = toc.strings("DirName"), toc.strings("FileName")
    paths = [f"{folder}/{name}" if folder else name for folder, name in zip(folders, names, strict=True)]
    rows = zip(paths, toc.numbers("FileOffset"), toc.numbers("FileSize"), toc.numbers("ExtractSize"), strict=True)
    return [Member(path, base + offset, size, is_packed=expanded > size) for path, offset, size, expanded in rows]


def _numbered_members(span: Span, header: Table) -> list[Member]:
    """They lie in the order of their IDs. One table has the sizes that fit 16 bits, and another the rest."""
    itoc = read_table(span, header.number("ItocOffset"), b"ITOC")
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
