"""What the readers of containers have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpudec._formats.span import Span
from gpudec._model.errors import Error, UnsupportedError
from gpudec._model.limits import MAX_MEMBERS


class Member(NamedTuple):
    """As the directory states it: nothing has been checked."""

    name: str
    start: int
    size: int
    unpack: Callable[[int], Span] | None = None  # where it is not stored plainly; takes a limit on the size


class Listing(NamedTuple):
    members: Sequence[Member]
    directory_end: int = 0  # no member can start before this
    unlisted: Sequence[tuple[int, int]] = ()  # start and end of each stretch to search
    errors: Sequence[Error] = ()


def check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise UnsupportedError(f"its directory is past the limit of {MAX_MEMBERS:,} entries")
