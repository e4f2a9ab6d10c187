"""How an entry is found in data that has no directory."""

from collections.abc import Callable
from typing import NamedTuple

from gpudec._core.span import Span

LONGEST_LEAD_IN = 20


class Signature(NamedTuple):
    tag: bytes  # four bytes
    followed_by: bytes  # a regular expression for up to 28 more, which turns most false tags away in C
    is_likely: Callable[[Span], bool]  # takes the span from `tag_offset` before the tag; CorruptError also means no
    # How many bytes before the tag belong to the entry. It takes a span that starts with some, and their count.
    lead_in: Callable[[Span, int], int] | None = None
    tag_offset: int = 0  # where the tag is always so far into the entry
