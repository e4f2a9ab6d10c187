"""One file a format: bytes in, descriptions out, and no work on pixels."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from gpudec._formats import afs, binpac, cvm, glide, iso9660, prs, svm, svp, svr, zip
from gpudec._formats.listing import Listing
from gpudec._formats.parsed import Parsed
from gpudec._formats.span import Span
from gpudec._model.origin import Origin

ItemReader: TypeAlias = Callable[[Span, Origin, bool], Parsed]

# Formats that yield textures or palettes, by their first four bytes. Once one matches, a failure is damage.
ITEM_READERS: dict[bytes, ItemReader] = {
    b"GBIX": svr.read,
    b"GCIX": svr.read,
    b"PVRT": svr.read,
    b"GVRT": svr.read,
    b"PVMH": svm.read,
    b"GVMH": svm.refuse_gamecube,
    b"PVPL": svp.read,
    b"3df ": glide.read,
    b"3DF ": glide.read,
}

HEAD = 32  # bytes that tell formats apart


class Container(Protocol):
    def recognises(self, head: bytes, span: Span) -> bool: ...
    def read(self, span: Span) -> Listing: ...


CONTAINERS: tuple[Container, ...] = (afs, binpac, cvm, zip, iso9660)


def container_of(head: bytes, span: Span) -> Container | None:
    return next((container for container in CONTAINERS if container.recognises(head, span)), None)


def is_known(span: Span) -> bool:
    head = span.read(0, HEAD)
    return head[:4] in ITEM_READERS or head[:4] == prs.MAGIC or container_of(head, span) is not None


def first_bytes(span: Span) -> Span:
    """The start of what a span holds, looking through PRS."""
    if span.read(0, 4) == prs.MAGIC:
        span = span.part(int.from_bytes(span.read(4, 4), "little"))
    elif is_known(span):
        return span
    return Span.of(prs.glimpse(span).data)
