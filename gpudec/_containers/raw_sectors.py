"""CD rips: sectors of 2352 bytes, of which 2048 are data."""

from typing import NamedTuple, cast

from gpudec._containers.container import SECTOR, Wrapper
from gpudec._core.format import divide_up
from gpudec._core.span import Layer, Span

_RAW_SECTOR = 2352
_SYNC = b"\0" + b"\xff" * 10 + b"\0"
_DATA_START = {b"\1": 16, b"\2": 24}  # by the sector's mode


class RawSectors(Wrapper):
    """A layer's detail is where in a sector its data starts."""

    patch_refusal = "raw sectors carry error correction that would no longer match; convert the image to an ISO"

    def recognises(self, head: bytes, span: Span) -> bool:
        return _data_start(span) is not None

    def inner_layer(self, span: Span) -> Layer:
        return Layer(self, span.start, span.size, _data_start(span))

    def unpack(self, packed: Span, layer: Layer) -> Span:
        data_start = cast(int, layer.detail)
        whole_sectors, rest = divmod(packed.size, _RAW_SECTOR)
        size = whole_sectors * SECTOR + min(max(rest - data_start, 0), SECTOR)
        return Span(_SectorStore(packed, data_start), 0, size, (*packed.layers, layer))

    def packed_position(self, layer: Layer, position: int) -> int:
        sector, within = divmod(position, SECTOR)
        return sector * _RAW_SECTOR + cast(int, layer.detail) + within


def _data_start(span: Span) -> int | None:
    for sector in (16, 0):  # some rips leave the first sixteen blank
        header = span.read(sector * _RAW_SECTOR, 16)
        if header.startswith(_SYNC):
            return _DATA_START.get(header[15:])
    return None


class _SectorStore(NamedTuple):
    image: Span
    data_start: int

    @property
    def is_on_disk(self) -> bool:
        return self.image.is_on_disk

    def read(self, start: int, count: int) -> bytes:
        first_sector, within = divmod(start, SECTOR)
        sector_count = divide_up(within + count, SECTOR)
        raw = memoryview(self.image.read(first_sector * _RAW_SECTOR, sector_count * _RAW_SECTOR))
        data = b"".join([raw[at : at + SECTOR] for at in range(self.data_start, len(raw), _RAW_SECTOR)])
        return data[within : within + count]
