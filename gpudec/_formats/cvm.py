"""CRI's CVM: a big-endian header in front of an ISO 9660 image."""

import struct

from gpudec._formats import iso9660
from gpudec._formats.listing import Listing
from gpudec._formats.parsed import truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError
from gpudec._model.origin import SECTOR

_HEADER = struct.Struct(">48xI84xI")  # flags, the image's first sector
_ENCIPHERED = 0x10


def recognises(head: bytes, span: Span) -> bool:
    return head.startswith(b"CVMH")


def read(span: Span) -> Listing:
    if span.size < _HEADER.size:
        raise truncated("the CVM header", _HEADER.size - span.size)
    flags, sector = _HEADER.unpack(span.read(0, _HEADER.size))
    if flags & _ENCIPHERED:  # only the directory is: the files are plain
        return Listing((), unlisted=[(_HEADER.size, span.size)])
    if not iso9660.recognises(b"", span.part(sector * SECTOR)):
        raise CorruptError(f"truncated or damaged: no ISO 9660 image starts at the CVM's sector {sector:,}")
    return iso9660.read(span, sector * SECTOR)
