"""CRI's CVM: a big-endian header in front of an ISO 9660 image."""

import struct

from gpudec._containers.container import SECTOR, Listing
from gpudec._containers.discs import iso9660
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.span import Span

_HEADER = struct.Struct(">48xI84xI")  # flags, the image's first sector
_ENCIPHERED = 0x10


class Cvm(iso9660.HoldsAVolume):
    name = "cvm"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(b"CVMH")

    def read_directory(self, span: Span) -> Listing:
        if span.size < _HEADER.size:
            raise truncated("the CVM header", _HEADER.size - span.size)
        flags, sector = _HEADER.unpack(span.read(0, _HEADER.size))
        if flags & _ENCIPHERED:  # only the directory is: the files are plain
            return Listing((), unlisted=[(_HEADER.size, span.size)])
        if not iso9660.has_volume(span, sector * SECTOR):
            raise CorruptError(f"truncated or damaged: no ISO 9660 image starts at the CVM's sector {sector:,}")
        return iso9660.read_volume(span, sector * SECTOR)
