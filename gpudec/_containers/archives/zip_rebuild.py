"""A ZIP around changed members. Every other member keeps its very bytes, which the standard library would not."""

import io
import struct
from bisect import bisect_right
from collections.abc import Sequence

from gpudec._containers.container import Listing
from gpudec._containers.placing import Placing, Splice
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Change
from gpudec._core.errors import UnsupportedError
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.span import Span

LOCAL_HEADER = struct.Struct("<4s22xHH")  # the magic, and the sizes of the name and extra field that follow
SUMS, SUMS_IN_HEADER = struct.Struct("<III"), 14  # the CRC, the packed size and the size
_CENTRAL = struct.Struct("<4s16xIIHHH8xI")  # the magic, both sizes, three lengths that follow, and the member's offset
_FLAGS_IN_HEADER, _FLAGS_IN_CENTRAL, _SUMS_IN_CENTRAL, _OFFSET_IN_CENTRAL = 6, 8, 16, 42
_HAS_DESCRIPTOR = 0x08  # with its sums, behind its data
_END, _OFFSET_IN_END = b"PK\5\6", 16
_LONGEST_END = 22 + 0xFFFF
_IS_IN_ZIP64 = 0xFFFFFFFF
_ZIP64 = "it is in a ZIP64 archive, which cannot be rebuilt; unzip it, and patch that file"


def new_record(old: Span, method: int, plain: Span) -> bytes:
    """The old header with new sums, and the data."""
    from zipfile import ZipFile

    if plain.size > MAX_EXPANDED:
        raise UnsupportedError(f"its {plain.size:,} bytes are past the limit of {MAX_EXPANDED >> 20} MiB for a ZIP")
    lone = io.BytesIO()
    with ZipFile(lone, "w", method) as archive:
        archive.writestr("x", plain.read(0, plain.size))
        (info,) = archive.infolist()
    header = bytearray(old.read(0, _header_size(old)))
    header[_FLAGS_IN_HEADER] &= ~_HAS_DESCRIPTOR
    SUMS.pack_into(header, SUMS_IN_HEADER, info.CRC, info.compress_size, info.file_size)
    written = Span.from_bytes(lone.getvalue())
    return bytes(header) + written.read(_header_size(written), info.compress_size)


def rebuilt(
    span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild
) -> tuple[Placing, list[Change]]:
    tail_start = max(span.size - _LONGEST_END, 0)
    end = tail_start + span.read(tail_start, _LONGEST_END).rfind(_END)
    position = central = int.from_bytes(span.read(end + _OFFSET_IN_END, 4), "little")
    if central == _IS_IN_ZIP64 or span.read(max(end - 20, 0), 4) == b"PK\6\7":
        raise UnsupportedError(_ZIP64)
    starts = sorted({*(member.start for member in listing.members), central})
    records, splices = {}, []
    for member in changed:
        start = member.listed.start - span.start
        old_size = starts[bisect_right(starts, start)] - start if start < central else 0
        records[start] = member.edited.applied_to(span.part(start)).read(0, member.edited.size)
        splices.append(Splice.of_bytes(start, old_size, records[start]))
        if member.edited.size != old_size:
            rebuild.note_size(member._replace(listed=member.listed._replace(size=old_size)), "in its ZIP")

    placing = Placing(span, splices)
    changes = placing.field(end + _OFFSET_IN_END, placing.position(central))
    for _ in listing.members:
        fields = span.read(position, _CENTRAL.size).ljust(_CENTRAL.size, b"\0")
        magic, packed_size, size, *lengths, start = _CENTRAL.unpack(fields)
        if magic != b"PK\1\2" or _IS_IN_ZIP64 in (packed_size, size, start):
            raise UnsupportedError(_ZIP64)
        changes += placing.field(position + _OFFSET_IN_CENTRAL, placing.position(start))
        if record := records.get(start):
            changes.append(Change(position + _FLAGS_IN_CENTRAL, record[_FLAGS_IN_HEADER : _FLAGS_IN_HEADER + 2]))
            changes.append(Change(position + _SUMS_IN_CENTRAL, record[SUMS_IN_HEADER : SUMS_IN_HEADER + SUMS.size]))
        position += _CENTRAL.size + sum(lengths)
    return placing, changes


def _header_size(record: Span) -> int:
    _, name_size, extra_size = LOCAL_HEADER.unpack(record.read(0, LOCAL_HEADER.size))
    return int(LOCAL_HEADER.size + name_size + extra_size)
