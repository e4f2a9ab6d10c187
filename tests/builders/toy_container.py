"""A whole archive and a compression. Unlike the rest of this folder, this uses gpudec: importing it registers them."""

import zlib

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression, Expansion
from gpudec._containers.container import Listing, Member
from gpudec._containers.registry import register_container
from gpudec._core.changes import Change, Edited
from gpudec._core.span import Layer, Span


def flipped(data):
    return bytes(~byte & 255 for byte in data)


class Box(Archive):
    """BOX1, then for each member five bytes of name, a byte of size, and its data with every bit flipped."""

    def recognises(self, head, span):
        return head.startswith(b"BOX1")

    def read_directory(self, span):
        members, position = [], 4
        while header := span.read(position, 6):
            start, size = position + 6, header[5]
            members.append(Member(header[:5].decode(), start, size, Layer(self, span.start + start, size)))
            position = start + size
        return Listing(members)

    def unpack(self, packed, layer):
        return Span.from_bytes(flipped(packed.read(0, packed.size)), (*packed.layers, layer))

    def put_back(self, packed, layer, unpacked):
        return Edited([Change(offset, flipped(data)) for offset, data in unpacked.changes], unpacked.size)


class Squeezed(Compression):
    """SQZ1, then a zlib stream. As with Yaz0, nothing states its packed size."""

    def recognises(self, head, span):
        return head.startswith(b"SQZ1")

    def expand(self, packed):
        inflater = zlib.decompressobj()
        data = inflater.decompress(packed.read(4, packed.size))
        return Expansion(data, packed.size - len(inflater.unused_data))

    def compress(self, plain, original):
        return b"SQZ1" + zlib.compress(plain)


register_container(Box())
register_container(Squeezed())
