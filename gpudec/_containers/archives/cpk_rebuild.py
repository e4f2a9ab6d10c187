"""A CPK's tables, once its members have other sizes. A table may itself grow, and then shifts what follows it."""

from collections.abc import Sequence
from typing import NamedTuple

from gpudec._containers.archives.cpk_sections import SECTION, SECTIONS, read_table
from gpudec._containers.archives.utf_table import Table
from gpudec._containers.compressions.crilayla import Crilayla
from gpudec._containers.container import HEAD, SECTOR, Listing
from gpudec._containers.placing import Placing, Splice, count_zeros
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import UnsupportedError
from gpudec._core.format import round_up
from gpudec._core.span import Span

_MOST_ROUNDS = 4
_LARGEST_SMALL = 0xFFFF  # size that an ITOC's first table holds


class _Sizes(NamedTuple):
    """Of each member, in the listing's order."""

    stored: list[int]
    expanded: list[int]


def with_new_tables(
    span: Span, listing: Listing, members: Sequence[Splice], rebuild: Rebuild
) -> tuple[Placing, list[Change]]:
    """Also gives the changes to the lengths of the sections."""
    header, placing = read_table(span, 0, b"CPK "), Placing(span, members)
    has_toc = header.number("TocOffset") > 0
    index_at = header.number("TocOffset" if has_toc else "ItocOffset")
    index = read_table(span, index_at, b"TOC " if has_toc else b"ITOC")
    old = _Sizes([member.size for member in listing.members], _expanded_sizes(index, has_toc=has_toc))
    new = _new_sizes(placing, listing, old)
    has_checksums = header.number("TocCrc") or any(index.numbers("CRC"))
    if has_checksums and new != old:
        raise UnsupportedError("its CPK has checksums, which gpudec cannot work out, so no member can get another size")
    if has_checksums:
        rebuild.warnings.append("a CPK has checksums, which gpudec cannot work out; a game that checks them will fail")
    if new == old:
        return placing, []

    alignment = round_up(SECTOR, header.number("Align") or 1)
    tables: list[Splice] = []
    for _ in range(_MOST_ROUNDS):  # the tables state places that depend on their own lengths
        new_index = _new_toc(index, header, placing, listing, new) if has_toc else _new_itoc(index, listing, new)
        new_header = _new_header(header, placing, old, new, {index_at: len(new_index) - len(index.data)})
        last, tables = (
            tables,
            [
                _splice(span, 0, header, new_header, alignment),
                _splice(span, index_at, index, new_index, alignment),
            ],
        )
        placing = Placing(span, [*members, *tables])
        if tables == last:
            break
    return placing, [Change(table.start - 8, table.edited.size.to_bytes(8, "little")) for table in tables]


def _splice(span: Span, section: int, old: Table, new: bytes, alignment: int) -> Splice:
    start, size = section + SECTION.size, len(old.data)
    room = size + count_zeros(span.part(start + size, min(max(len(new) - size, 0), -(start + size) % SECTOR)))
    return Splice(start, size, Edited([Change(0, new)], len(new)), room, round_up(max(len(new) - room, 0), alignment))


def _itoc_tables(itoc: Table) -> list[Table]:
    return [Table(blob) for blob in (itoc.blob("DataL"), itoc.blob("DataH")) if blob] or [itoc]


def _expanded_sizes(index: Table, *, has_toc: bool) -> list[int]:
    if has_toc:
        return index.numbers("ExtractSize")
    rows = [
        row for each in _itoc_tables(index) for row in zip(each.numbers("ID"), each.numbers("ExtractSize"), strict=True)
    ]
    return [size for _, size in sorted(rows)]


def _new_sizes(placing: Placing, listing: Listing, old: _Sizes) -> _Sizes:
    new, crilayla = _Sizes(list(old.stored), list(old.expanded)), Crilayla()
    for number, member in enumerate(listing.members):
        if contents := placing.contents(member.start, member.size):
            is_packed = crilayla.recognises(contents.read(0, HEAD), contents)
            new.stored[number] = contents.size
            if old.expanded[number]:  # some packs leave it out
                new.expanded[number] = crilayla.whole_size(contents) if is_packed else contents.size
    return new


def _new_toc(toc: Table, header: Table, placing: Placing, listing: Listing, new: _Sizes) -> bytes:
    base = min(header.number("TocOffset"), header.number("ContentOffset") or header.number("TocOffset"))
    offsets = [placing.position(member.start) - placing.position(base) for member in listing.members]
    return toc.with_numbers({"FileSize": new.stored, "ExtractSize": new.expanded, "FileOffset": offsets})


def _new_itoc(itoc: Table, listing: Listing, new: _Sizes) -> bytes:
    """A row that outgrows 16 bits goes to the second table."""
    tables = _itoc_tables(itoc)
    if tables == [itoc]:
        place_of = {member.own_number: place for place, member in enumerate(listing.members)}
        places = [place_of[id] for id in itoc.numbers("ID")]
        return itoc.with_numbers(_rows(listing, new, places))
    were_small = set(tables[0].numbers("ID")) if itoc.blob("DataL") else set()
    small: list[int] = []
    large: list[int] = []
    for place, member in enumerate(listing.members):
        is_small = member.own_number in were_small and max(new.stored[place], new.expanded[place]) <= _LARGEST_SMALL
        (small if is_small else large).append(place)
    blobs = {
        "DataL": tables[0].rewritten(_rows(listing, new, small), len(small)) if itoc.blob("DataL") else b"",
        "DataH": tables[-1].rewritten(_rows(listing, new, large), len(large), wide=True),
    }
    return itoc.rewritten({"FilesL": [len(small)], "FilesH": [len(large)]}, 1, blobs)


def _rows(listing: Listing, sizes: _Sizes, places: list[int]) -> dict[str, list[int]]:
    return {
        "ID": [listing.members[place].own_number or 0 for place in places],
        "FileSize": [sizes.stored[place] for place in places],
        "ExtractSize": [sizes.expanded[place] for place in places],
    }


def _new_header(header: Table, placing: Placing, old: _Sizes, new: _Sizes, growth: dict[int, int]) -> bytes:
    """`growth` is that of each table, by its offset. What has no value gets none."""
    content = header.number("ContentOffset")
    values = {
        "ContentOffset": placing.position(content),
        "ContentSize": placing.length(content, header.number("ContentSize")),
        "FileSize": header.number("FileSize") + placing.size - placing.span.size,
    }
    for section in SECTIONS:
        offset = header.number(f"{section}Offset")
        values[f"{section}Offset"] = placing.position(offset)
        values[f"{section}Size"] = header.number(f"{section}Size") + growth.get(offset, 0)
    # Writers disagree on which of these sums which sizes, and some count each member twice.
    for name in ("EnabledPackedSize", "EnabledDataSize"):
        sums = {
            times * sum(before): times * sum(after) for times in (2, 1) for before, after in zip(old, new, strict=True)
        }
        values[name] = sums.get(header.number(name), header.number(name))
    return header.with_numbers({name: [value] for name, value in values.items() if header.number(name)})
