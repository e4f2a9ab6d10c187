"""Follows an origin's layers in again, for those who cannot keep a whole disc's bytes in memory."""

from gpudec._cpu.prs import expand
from gpudec._formats import prs, raw_sectors, zip
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError
from gpudec._model.limits import MAX_EXPANDED
from gpudec._model.origin import Layer, Origin, Packing
from gpudec._scan.sources import Stamp, open_file, stamp_of


class Rereader:
    """Keeps the layers of the last read open, as the next is likely to share them."""

    def __init__(self) -> None:
        self._file: tuple[str, Stamp] | None = None
        self._spans: list[Span] = []

    def read(self, origin: Origin, size: int) -> bytes:
        if (file := (origin.source, stamp_of(origin.source))) != self._file:
            self._spans, self._file = [open_file(origin.source)], file
        spans = self._spans
        while spans[-1].layers != origin.layers[: len(spans) - 1]:
            spans.pop()
        for layer in origin.layers[len(spans) - 1 :]:
            spans.append(_unpacked(spans[-1], layer))
        return spans[-1].read(origin.start, size)


def _unpacked(outer: Span, layer: Layer) -> Span:
    span = outer.part(layer.start, layer.size)
    if layer.packing is Packing.RAW_SECTORS:
        return raw_sectors.data_of(span, layer.key)
    if layer.packing is Packing.ZIP:
        members = zip.read(span).members
        if layer.key >= len(members) or not (unpack := members[layer.key].unpack):
            raise CorruptError("the file has changed")
        return unpack(MAX_EXPANDED)
    stream = span.part(*prs.read_header(span)[:2]) if layer.packing is Packing.PRSH else span
    return Span.of(expand(stream.read(0, prs.longest_stream(MAX_EXPANDED)), MAX_EXPANDED).data, (*outer.layers, layer))
