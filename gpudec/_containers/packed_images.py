"""Compressed disc images, which are recognised only to say how to convert them."""

from gpudec._containers.container import Wrapper
from gpudec._core.errors import UnsupportedError
from gpudec._core.span import Layer, Span

_CHD, _CSO = b"MComprHD", b"CISO"


class PackedImage(Wrapper):
    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith((_CHD, _CSO))

    def inner_layer(self, span: Span) -> Layer:
        if span.read(0, len(_CSO)) == _CSO:
            raise UnsupportedError("a CSO image; convert it to an ISO first with `maxcso --decompress`")
        raise UnsupportedError("a CHD image; convert it first with `chdman extractdvd`, or `chdman extractcd` for a CD")
