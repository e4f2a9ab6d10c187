"""CRI's CVM: a big-endian header in front of an ISO 9660 image."""

import struct
from collections.abc import Sequence

from gpudec._containers.container import SECTOR, Listing
from gpudec._containers.discs.iso.container import HoldsAVolume
from gpudec._containers.discs.iso.volumes import has_volume, read_volume
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.span import Span

_HEADER = struct.Struct(">48xI84xI")  # flags, the image's first sector
_ENCIPHERED = 0x10
_SIZES = (0x1C, 0x804, 0x830)  # where it has those of the file, of the file's second part, and of the image
_HAS_A_COPY = (
    "Some games, such as Persona 3 and 4, keep a copy of its directory in their program, and will not see the change"
)


class Cvm(HoldsAVolume):
    name = "cvm"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"CVMH")

    def rebuilt(self, span: Span, listing: Listing, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        edited = super().rebuilt(span, listing, changed, rebuild)
        resized = next(member for member in changed if member.is_resized)
        rebuild.warnings.append(f"{resized.label} gets another size in a CVM. {_HAS_A_COPY}")
        sizes = [Change(at, (int.from_bytes(span.read(at, 8)) + edited.size - span.size).to_bytes(8)) for at in _SIZES]
        return Edited([*edited.changes, *sizes], edited.size)

    def read_directory(self, span: Span) -> Listing:
        if span.size < _HEADER.size:
            raise truncated("the CVM header", _HEADER.size - span.size)
        flags, sector = _HEADER.unpack(span.read(0, _HEADER.size))
        if flags & _ENCIPHERED:  # only the directory is: the files are plain
            return Listing((), unlisted=[(_HEADER.size, span.size)])
        if not has_volume(span, sector * SECTOR):
            raise CorruptError(f"truncated or damaged: no ISO 9660 image starts at the CVM's sector {sector:,}")
        return read_volume(span, sector * SECTOR)
