"""The one list of containers. The first that recognises a span gets it."""

from gpudec._containers.afs import Afs
from gpudec._containers.binpac import Binpac
from gpudec._containers.container import Compression, Container
from gpudec._containers.cvm import Cvm
from gpudec._containers.iso9660 import Iso9660
from gpudec._containers.packed_images import PackedImage
from gpudec._containers.prs.containers import BarePrs, Prsh
from gpudec._containers.raw_sectors import RawSectors
from gpudec._containers.zip import Zip
from gpudec._core.span import Span

CONTAINERS: list[Container] = [Prsh(), Afs(), Binpac(), Cvm(), Zip(), Iso9660(), RawSectors(), PackedImage(), BarePrs()]


def container_of(head: bytes, span: Span) -> Container | None:
    for container in CONTAINERS:
        if container.recognises(head, span):
            return container
    return None


def compressions() -> list[Compression]:
    return [container for container in CONTAINERS if isinstance(container, Compression)]
