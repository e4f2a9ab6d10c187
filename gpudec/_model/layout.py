"""Where a texture's parts lie in its bytes. Textures with equal headers share one Layout."""

from enum import IntEnum
from typing import NamedTuple

from gpudec._model.pixel_format import PixelFormat

YIQ_TABLE_SIZE = 80


class Level(NamedTuple):
    offset: int
    width: int
    height: int
    swizzled: bool = False


class Lookup(IntEnum):
    """How an index finds its colour. shaders/job.glsl has the same numbers."""

    PLAIN = 1
    CSM1 = 2  # stored with bits 3 and 4 of the index exchanged
    YIQ = 3


class Table(NamedTuple):
    """A palette, or a YIQ table, which stands for a palette of 256 opaque colours."""

    lookup: Lookup
    entry: PixelFormat
    entries: int
    offset: int

    @property
    def end(self) -> int:
        return self.offset + (YIQ_TABLE_SIZE if self.lookup is Lookup.YIQ else self.entry.size_of(self.entries))


class Layout(NamedTuple):
    container: str
    texel: PixelFormat
    levels: tuple[Level, ...]
    table: Table | None  # None also where the palette is in another file
    stated: tuple[tuple[str, int | str], ...] = ()

    def end_of(self, level: Level) -> int:
        return level.offset + self.texel.size_of(level.width * level.height)
