"""How a console makes new files. It writes the headers, and the encoders that edits use fill in the rest."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gpudec._core.format import Format
from gpudec._core.texture import TextureRecord


class Blank(NamedTuple):
    """A texture that is to be made."""

    format: Format
    entry: Format | None  # of its palette
    width: int
    height: int
    has_mips: bool
    global_index: int = 0
    has_external_palette: bool = False  # where it could have its own

    @property
    def has_sides_of_powers_of_two(self) -> bool:
        return self.width.bit_count() == 1 and self.height.bit_count() == 1


class Writer(Protocol):
    formats: Sequence[Format]
    only_on_request: Sequence[Format]  # as few games can use them
    entries: Sequence[Format]  # of palettes

    def size_problem(self, blank: Blank) -> str | None:
        """Which sizes it could have instead."""

    def write(self, blank: Blank) -> bytes:
        """The whole file, with zeros for its texels and palette."""

    def copy(self, texture: TextureRecord, global_index: int) -> bytes:
        """The whole file, of a texture of its own type, which may come from an archive."""
