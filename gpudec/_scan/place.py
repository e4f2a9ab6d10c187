"""What is known of some bytes from the outside."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

from gpudec._formats.names import base_name
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, UnsupportedError
from gpudec._model.limits import MAX_EXPANDED, MAX_NESTING
from gpudec._model.origin import Origin, inside
from gpudec._scan.pairing import Neighbours

_Piece = TypeVar("_Piece")


@dataclass(slots=True)
class Allowance:
    """The work that one source may still cause. Nesting multiplies, so a limit on each member is not enough."""

    expanded: int
    repeated: int  # bytes that are read more than once, as when two entries list them

    @classmethod
    def of(cls, source_size: int) -> Self:
        return cls(MAX_EXPANDED + 128 * source_size, (4 << 20) + 4 * source_size)

    def spend_on_repeat(self, size: int) -> bool:
        """Whether an entry's bytes may be read again. Only the first refusal is worth an error."""
        if self.repeated < 0:
            return False
        self.repeated -= max(size, 4096)
        if self.repeated < 0:
            raise CorruptError("too many entries share the same bytes; the rest of those are skipped")
        return True

    def spend_on_expansion(self, size: int) -> None:
        self.expanded -= size
        if self.expanded < 0:
            raise UnsupportedError(
                "the file expands past the limit for its size; the rest of its compressed data is skipped"
            )


class Place(NamedTuple):
    source: str
    allowance: Allowance
    entry: str = ""  # their name in the folder or container around them
    neighbours: Neighbours | None = None
    number: int | None = None  # in that container
    member: str = ""
    depth: int = 0
    is_hit: bool = False
    is_reported: bool = False  # damage here has had its error, so what follows from it needs none

    def origin(self, span: Span) -> Origin:
        return Origin(self.source, self.member, "" if self.is_hit else base_name(self.entry), span.layers, span.start)

    def hit(self, offset: int) -> "Place":
        return self._replace(member=inside(self.member, f"@{offset:#x}"), is_hit=True)

    def deeper(self) -> "Place":
        if self.depth >= MAX_NESTING:
            raise UnsupportedError(f"nested past the limit of {MAX_NESTING} levels")
        return self._replace(depth=self.depth + 1)

    def report(self, error: Error, span: Span) -> Iterator[Error]:
        if not self.is_reported:
            yield error._at(self.origin(span))

    def reported(self) -> "Place":
        return self._replace(is_reported=True)

    def guard(self, pieces: Iterator[_Piece], span: Span) -> Iterator[_Piece | Error]:
        """An error ends these pieces alone: one bad member never loses the others."""
        try:
            yield from pieces
        except Error as error:
            yield error._at(self.origin(span))
