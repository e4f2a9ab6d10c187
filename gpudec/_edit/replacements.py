"""The three kinds of edit that a patch carries outwards."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gpudec._core.changes import Change
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord


class Replacement(NamedTuple):
    """New bytes for as many at an origin."""

    origin: Origin
    data: bytes
    picture: str  # that they come from
    is_change: bool

    def changes(self) -> Iterator[Change]:
        taken = 0
        for start, size in self.origin.extents(len(self.data)):
            yield Change(start, self.data[taken : taken + size])
            taken += size


class Reshaping(NamedTuple):
    """A texture of another size or format, around which its file is rebuilt."""

    origin: Origin
    old: TextureRecord
    new: TextureRecord
    picture: str
    is_change: bool = True


class Insertion(NamedTuple):
    """New contents, of any size, for a whole member."""

    origin: Origin
    contents: Span
    picture: str  # the file that they come from
    is_change: bool


AnyEdit: TypeAlias = Replacement | Reshaping | Insertion
