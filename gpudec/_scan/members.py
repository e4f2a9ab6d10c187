"""Goes through a container's members, and then through what it does not list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gpudec._formats import Container
from gpudec._formats.listing import Listing
from gpudec._formats.names import member_steps
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, UnsupportedError
from gpudec._model.limits import MAX_EXPANDED
from gpudec._model.origin import inside
from gpudec._scan import extents
from gpudec._scan.expansion import Piece
from gpudec._scan.pairing import Neighbours
from gpudec._scan.place import Place

if TYPE_CHECKING:
    from gpudec._scan.contents import Contents


def of(contents: Contents, container: Container, span: Span, place: Place) -> Iterator[Piece]:
    place = place.deeper()
    try:
        listing = container.read(span)
        members = _Members(contents, listing, span, place)
    except CorruptError as error:
        yield from place.report(error, span)
        yield from contents.search(span, place.reported(), 4, span.size)
        return
    yield from (error._at(place.origin(span)) for error in listing.errors)
    yield from members
    for start, stop in listing.unlisted:
        yield from contents.search(span, place, start, stop)


class _Members:
    def __init__(self, contents: Contents, listing: Listing, span: Span, place: Place) -> None:
        self._contents = contents
        self._members = listing.members
        self._span = span
        self._around = place
        self._names = [member.name for member in listing.members]
        self._steps = member_steps(self._names)
        self._verdicts = extents.check(listing, span)

    def __iter__(self) -> Iterator[Piece]:
        contents = self._contents
        neighbours = Neighbours(
            lambda: self._names, lambda number: contents.palette(self._open(number), self._place(number))
        )
        for number, member in enumerate(self._members):
            place = self._place(number, neighbours)
            if not member.size or not contents.wanted.may_be_in(place.member):
                continue
            stated, verdict = self._span.part(member.start), self._verdicts.get(number)
            if verdict and verdict.error:
                yield verdict.error._at(place.origin(stated))
                place = place.reported()
            try:
                if not (verdict and verdict.is_repeat) or place.allowance.spend_on_repeat(member.size):
                    yield from contents.of(self._open(number), place)
            except (CorruptError, UnsupportedError) as error:
                yield from place.report(error, stated)

    def _place(self, number: int, neighbours: Neighbours | None = None) -> Place:
        around = self._around
        member = inside(around.member, self._steps[number])
        return Place(around.source, around.allowance, self._names[number], neighbours, number, member, around.depth)

    def _open(self, number: int) -> Span:
        member, allowance = self._members[number], self._around.allowance
        size = self._verdicts[number].size if number in self._verdicts else member.size
        if member.unpack is None:
            return self._span.part(member.start, size)
        if size < member.size or allowance.expanded < 0:
            return Span.of(b"")
        unpacked = member.unpack(MAX_EXPANDED)
        allowance.spend_on_expansion(unpacked.size)
        return unpacked
