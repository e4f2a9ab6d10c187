"""A whole container in one file. Unlike the rest of this folder, it uses gpudec: importing it registers it.

BOX1, then for each member five bytes of name, a byte of size, and its data with every bit flipped.
"""

from gpudec._containers.container import Archive, Listing, Member
from gpudec._containers.registry import register_container
from gpudec._core.span import Change, Layer, Span


def flipped(data):
    return bytes(~byte & 255 for byte in data)


class Box(Archive):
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

    def put_back(self, packed, layer, changes):
        return [Change(offset, flipped(data)) for offset, data in changes]


register_container(Box())
