"""Checks a directory's entries against each other and against the archive's size."""

from typing import NamedTuple

from gpudec._containers.container import Listing
from gpudec._core.errors import CorruptError, Error, truncated
from gpudec._core.span import Span
from gpudec._scan.recognise import starts_something

_MOST_OVERLAPS = 100


class Verdict(NamedTuple):
    size: int  # that may be read
    error: Error | None = None
    is_repeat: bool = False  # of another entry's very bytes: builders store identical files once


class _Extent(NamedTuple):
    start: int
    size: int
    number: int

    @property
    def end(self) -> int:
        return self.start + self.size


def check_extents(listing: Listing, span: Span) -> dict[int, Verdict]:
    """By number, for the members that cannot be taken as stated."""
    extents = [_Extent(member.start, member.size, number) for number, member in enumerate(listing.members)]
    verdicts = {number: Verdict(0, member.problem) for number, member in enumerate(listing.members) if member.problem}
    previous = _Extent(0, 0, -1)  # the last one that was accepted
    overlap_count = 0
    for extent in sorted(extent for extent in extents if extent.size):
        is_repeat = (extent.start, extent.size) == (previous.start, previous.size)
        overlaps_previous = extent.start < previous.end and not is_repeat
        overlaps_directory = extent.start < listing.directory_end
        is_outside = extent.start >= span.size
        if (overlaps_previous or overlaps_directory) and not is_outside:
            overlap_count += 1
            if overlap_count > _MOST_OVERLAPS:
                raise CorruptError(f"damaged directory: more than {_MOST_OVERLAPS} of its entries overlap")

        if overlaps_directory:
            verdicts[extent.number] = Verdict(0, CorruptError("it contains the directory that lists it"))
        elif is_outside:
            verdicts[extent.number] = Verdict(0, CorruptError("truncated: the container ends before it starts"))
        elif is_repeat:
            size, error, _ = verdicts.get(previous.number, Verdict(extent.size))
            verdicts[extent.number] = Verdict(size, error and CorruptError(error.args[0]), is_repeat=True)
        elif overlaps_previous and not _is_plainly_in_place(extent, previous, span):
            verdicts[extent.number] = Verdict(0, CorruptError("it overlaps another entry"))
        else:
            if overlaps_previous:  # then it is the other's size that is wrong
                error = CorruptError("it overlaps the next entry")
                verdicts[previous.number] = Verdict(extent.start - previous.start, error)
            if extent.end > span.size:
                error = truncated("the entry", extent.end - span.size)
                verdicts[extent.number] = Verdict(span.size - extent.start, error)
            previous = extent
    return verdicts


def _is_plainly_in_place(extent: _Extent, previous: _Extent, span: Span) -> bool:
    return extent.start != previous.start and starts_something(span.part(extent.start, extent.size))
