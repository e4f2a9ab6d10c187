"""Where in a source something was found."""

from typing import NamedTuple

from gpudec._core.span import Layer


class Origin(NamedTuple):
    source: str
    member: str = ""
    name: str = ""
    layers: tuple[Layer, ...] = ()  # outermost first
    start: int = 0  # in the innermost layer, once unpacked
    has_senior_namesake: bool = False  # beside it, which keeps the plain output name. Only an export looks for one.

    @property
    def outermost_start(self) -> int:
        """Where in the source it starts, or the outermost layer around it does."""
        return self.layers[0].start if self.layers else self.start

    def beside_a_senior(self) -> "Origin":
        return self._replace(has_senior_namesake=True)

    def file_offset(self, distance: int = 0) -> int | None:
        """Where in the source the byte `distance` past the start is, or None in compressed data."""
        position = self.start + distance
        for layer in reversed(self.layers):
            packed_position = layer.packing.packed_position(layer, position)
            if packed_position is None:
                return None
            position = layer.start + packed_position
        return position


def join_member(member: str, step: str) -> str:
    """The member path one step further in."""
    return f"{member}/{step}" if member else step
