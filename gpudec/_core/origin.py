"""Where in a source something was found."""

from typing import NamedTuple

from gpudec._core.span import Layer


class Extent(NamedTuple):
    start: int
    size: int


class Origin(NamedTuple):
    source: str
    member: str = ""
    name: str = ""
    layers: tuple[Layer, ...] = ()  # outermost first
    start: int = 0  # in what was last unpacked
    pieces: tuple[Extent, ...] = ()  # where its bytes were gathered from, if they do not simply follow `start`
    is_named_with_suffix: bool = False  # in an export, as a file beside it has the plain name

    @property
    def rough_position(self) -> int:
        """About how far into the source it is."""
        position = self.start
        for layer in reversed(self.layers):
            if not layer.member:
                position = layer.start + (position * layer.size // layer.unpacked_size if layer.unpacked_size else 0)
        return position

    def named_with_suffix(self) -> "Origin":
        return self._replace(is_named_with_suffix=True)

    def extents(self, size: int) -> tuple[Extent, ...]:
        """Of its bytes, of which there are so many."""
        return self.pieces or (Extent(self.start, size),)

    def position_of(self, distance: int) -> int:
        """Of the byte that is so far into its own."""
        for start, size in self.pieces:
            if distance < size:
                return start + distance
            distance -= size
        return self.start + distance

    def file_offset(self, distance: int = 0) -> int | None:
        """Where in the source the byte `distance` past the start is, or None in compressed data."""
        position = self.position_of(distance) if distance else self.start
        for layer in reversed(self.layers):
            if layer.member:
                continue
            packed_position = layer.packing.packed_position(layer, position)
            if packed_position is None:
                return None
            position = layer.start + packed_position
        return position


def join_member(member: str, step: str) -> str:
    """The member path one step further in."""
    return f"{member}/{step}" if member else step
