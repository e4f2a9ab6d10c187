"""BINPAC (.PAC, .MRG): entries of an offset, a size and the tail of a path."""

import struct

from gpudec._containers.archive import Archive
from gpudec._containers.container import Listing, Member
from gpudec._containers.placing import Placing
from gpudec._containers.rebuild import Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import CorruptError, UnsupportedError, truncated
from gpudec._core.names import stored_name
from gpudec._core.span import Span

_HEADER = struct.Struct("<4xhhH6x4xI8x")  # count, version, kind, name length
_TAGGED = 0x1001  # its names are four-byte tags, whatever the header says
_LONGEST_NAME = 1024


class Binpac(Archive):
    name = "binpac"
    sector_pattern = rb".{10}BINPAC"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head[10:16] == b"BINPAC"

    def read_directory(self, span: Span) -> Listing:
        if span.size < _HEADER.size:
            raise truncated("the BINPAC header", _HEADER.size - span.size)
        count, version, kind, name_length = _HEADER.unpack(span.read(0, _HEADER.size))
        name_length = 4 if kind == _TAGGED else name_length or 128
        if not 1 <= version <= 3:
            raise UnsupportedError(f"unknown BINPAC version {version}")
        if count < 0 or name_length > _LONGEST_NAME:
            raise CorruptError(f"impossible BINPAC header: {count:,} entries, with names of {name_length:,} bytes")
        entry = struct.Struct(f"<II{name_length}s{4 * (version - 1)}x")
        end = _HEADER.size + count * entry.size
        if end > span.size:
            raise truncated("the BINPAC directory", end - span.size)
        entries = entry.iter_unpack(span.read(_HEADER.size, end - _HEADER.size))
        members = []
        for number, (start, size, name) in enumerate(entries):
            field = _HEADER.size + number * entry.size
            members.append(Member(stored_name(name), start, size, size_fields=(field + 4,), start_fields=(field,)))
        if all(member.start >= span.size for member in members if member.size):
            return Listing(())  # a .HED file: a copy of the directory, with no data behind it
        return Listing(members, end)

    def directory_changes(self, placing: Placing, listing: Listing, rebuild: Rebuild) -> list[Change]:
        changes = super().directory_changes(placing, listing, rebuild)
        if changes:
            rebuild.warnings.append("a BINPAC's directory changes; a .HED file that copies it must be made again")
        return changes
