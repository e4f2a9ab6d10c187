"""CD rips: sectors of 2352 bytes, of which 2048 are data."""

from gpudec._formats.span import Span
from gpudec._model.origin import RAW_SECTOR, SECTOR, Layer, Packing

_SYNC = b"\0" + b"\xff" * 10 + b"\0"
_DATA_START = {b"\1": 16, b"\2": 24}  # by the sector's mode


def data_start(span: Span) -> int | None:
    """Where in a sector its data is, if these are raw sectors. Some rips leave the first sixteen blank."""
    for sector in (16, 0):
        header = span.read(sector * RAW_SECTOR, 16)
        if header.startswith(_SYNC):
            return _DATA_START.get(header[15:])
    return None


def data_of(span: Span, skipped: int) -> Span:
    def fetch(start: int, count: int) -> bytes:
        first, within = divmod(start, SECTOR)
        raw = memoryview(span.read(first * RAW_SECTOR, -(-(within + count) // SECTOR) * RAW_SECTOR))
        data = b"".join([raw[at : at + SECTOR] for at in range(skipped, len(raw), RAW_SECTOR)])
        return data[within : within + count]

    sectors, rest = divmod(span.size, RAW_SECTOR)
    size = sectors * SECTOR + min(max(rest - skipped, 0), SECTOR)
    return Span(fetch, 0, size, (*span.layers, Layer(Packing.RAW_SECTORS, span.start, span.size, skipped)))
