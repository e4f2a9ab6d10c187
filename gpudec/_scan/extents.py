"""Checks a directory's entries against each other and against the container's size."""

from typing import NamedTuple

from gpudec._formats import first_bytes, is_known
from gpudec._formats.listing import Listing
from gpudec._formats.parsed import truncated
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error

_MOST_OVERLAPS = 100


class Verdict(NamedTuple):
    size: int  # that may be read
    error: Error | None = None
    is_repeat: bool = False  # of another entry's very bytes: builders store identical files once


def check(listing: Listing, span: Span) -> dict[int, Verdict]:
    """By number, for the members that cannot be taken as stated."""
    members, verdicts = listing.members, {}
    previous, end, overlaps = -1, 0, 0
    for start, size, number in sorted((m.start, m.size, number) for number, m in enumerate(members) if m.size):
        is_repeat = start < end and (start, size) == members[previous][1:3]
        overlaps += start < max(end, listing.directory_end) and start < span.size and not is_repeat
        if overlaps > _MOST_OVERLAPS:
            raise CorruptError(f"damaged directory: more than {_MOST_OVERLAPS} of its entries overlap")
        if start < listing.directory_end:
            verdicts[number] = Verdict(0, CorruptError("it contains the directory that lists it"))
        elif start >= span.size:
            verdicts[number] = Verdict(0, CorruptError("truncated: the container ends before it starts"))
        elif is_repeat:
            verdicts[number] = Verdict(size, is_repeat=True)
        elif start < end and (start == members[previous].start or not _starts_something(span.part(start, size))):
            verdicts[number] = Verdict(0, CorruptError("it overlaps another entry"))
        else:
            if start < end:  # this one is plainly in its right place, so the other's size is wrong
                verdicts[previous] = Verdict(
                    start - members[previous].start, CorruptError("it overlaps the next entry")
                )
            if start + size > span.size:
                verdicts[number] = Verdict(span.size - start, truncated("the entry", start + size - span.size))
            previous, end = number, start + size
    return verdicts


def _starts_something(span: Span) -> bool:
    return is_known(span) or is_known(first_bytes(span))
