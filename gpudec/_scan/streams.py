"""Hands PRS streams over for expansion, and goes on with what comes back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gpudec._formats import is_known, prs
from gpudec._formats.span import Span
from gpudec._model.limits import MAX_EXPANDED
from gpudec._model.origin import SECTOR, Layer, Packing
from gpudec._model.prs import Ending, Expansion, Stream
from gpudec._scan.expansion import Packed, Piece
from gpudec._scan.place import Place

if TYPE_CHECKING:
    from gpudec._scan.contents import Contents


def headed(contents: Contents, header: prs.Header, span: Span, place: Place) -> Packed:
    place = place.deeper()
    data = span.read(header.stream_start, min(header.stream_size, prs.longest_stream(header.expanded_size)))
    stream = Stream(data, header.expanded_size, sized=True)
    layer = Layer(Packing.PRSH, span.start, min(header.end, span.size) if place.is_hit else span.size)

    def then(expansion: Expansion) -> Iterator[Piece]:
        yield from _expanded(contents, expansion, stream, layer, span, place)
        # A wrong size in the header must not hide the entries after this one.
        used = expansion.consumed if expansion.ending is Ending.COMPLETE or expansion.produced == stream.limit else 0
        yield from contents.search(span, place.reported(), header.stream_start + used, header.end)

    return Packed(stream, place.allowance, lambda expansion: place.guard(then(expansion), span))


def bare(contents: Contents, span: Span, place: Place) -> Packed | None:
    """A bare stream has no magic. What it starts with tells, or else only whether it expands whole."""
    start = prs.glimpse(span)
    is_certain = is_known(Span.of(start.data))
    is_named = place.entry.lower().endswith(".prs")
    if not is_certain and len(start.data) <= (0 if is_named else start.consumed):
        return None
    inner, layer = place.deeper(), Layer(Packing.PRS, span.start, span.size)
    stream = Stream(span.read(0, prs.longest_stream(MAX_EXPANDED)), MAX_EXPANDED)

    def then(expansion: Expansion) -> Iterator[Piece]:
        is_whole = expansion.ending is Ending.COMPLETE and (is_named or span.size - expansion.consumed <= SECTOR)
        if is_certain or is_whole or (is_named and expansion.ending is Ending.TOO_LONG):
            yield from _expanded(contents, expansion, stream, layer, span, inner)
            if expansion.ending is Ending.COMPLETE:
                yield from contents.search(span, place, expansion.consumed, span.size)
        else:
            _spend(expansion, stream, place)
            yield from contents.search(span, place, 0, span.size)

    return Packed(stream, place.allowance, lambda expansion: place.guard(then(expansion), span))


def _expanded(
    contents: Contents, expansion: Expansion, stream: Stream, layer: Layer, span: Span, place: Place
) -> Iterator[Piece]:
    _spend(expansion, stream, place)
    if problem := prs.problem(stream, expansion):
        yield from place.report(problem, span)
        place = place.reported()
    yield from contents.of(Span.of(expansion.data, (*span.layers, layer)), place)


def _spend(expansion: Expansion, stream: Stream, place: Place) -> None:
    place.allowance.spend_on_expansion(stream.limit if expansion.ending is Ending.TOO_LONG else expansion.produced)
