"""How an entry is found in data that has no directory."""

from collections.abc import Callable
from typing import NamedTuple

from gpudec._core.span import Span


class Signature(NamedTuple):
    tag: bytes  # four bytes
    followed_by: bytes  # a regular expression for up to 28 more, which turns most false tags away in C
    is_likely: Callable[[Span], bool]  # takes the span from the tag on; raising CorruptError also means no
    lead_in: Callable[[bytes], int] | None = None  # how many of the 16 bytes before the tag belong to the entry
