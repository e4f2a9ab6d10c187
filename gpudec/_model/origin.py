"""Where in a source something was found."""

from enum import Enum, auto
from typing import NamedTuple

SECTOR = 2048
RAW_SECTOR = 2352


class Packing(Enum):
    PRS = auto()
    PRSH = auto()
    ZIP = auto()
    RAW_SECTORS = auto()


class Layer(NamedTuple):
    """Bytes that must be unpacked on the way in. `start` and `size` count in the layer outside."""

    packing: Packing
    start: int
    size: int
    key: int = 0  # ZIP: the entry's number. Raw sectors: where a sector's data starts.


def inside(member: str, step: str) -> str:
    """The member path one step further in."""
    return f"{member}/{step}" if member else step


class Origin(NamedTuple):
    source: str
    member: str = ""
    name: str = ""
    layers: tuple[Layer, ...] = ()  # outermost first
    start: int = 0  # in the innermost layer, once unpacked

    def offset(self, distance: int = 0) -> int | None:
        """Where in the source the byte `distance` past the start is, or None in compressed data."""
        position = self.start + distance
        for layer in reversed(self.layers):
            if layer.packing is not Packing.RAW_SECTORS:
                return None
            position = layer.start + position // SECTOR * RAW_SECTOR + layer.key + position % SECTOR
        return position


class Located:
    """The public face of an Origin."""

    __slots__ = ()
    _origin: Origin

    @property
    def name(self) -> str:
        """The stored name, or the file's without its extension. Empty where there is none."""
        return self._origin.name

    @property
    def source(self) -> str:
        """The outermost file."""
        return self._origin.source

    @property
    def member(self) -> str:
        """The `/`-joined path inside `source`. Empty for a loose file."""
        return self._origin.member
