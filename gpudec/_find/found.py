"""What a search by picture gives. It needs no numpy."""

from typing import NamedTuple

from gpudec._core.texture import TextureRecord

CLOSE = 0.04  # the greatest distance of a match


class Region(NamedTuple):
    """Of the picture, in pixels from its top left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height


class Found(NamedTuple):
    distance: float
    position: int  # among the textures that were searched
    texture: TextureRecord
    region: Region

    @property
    def is_match(self) -> bool:
        return self.distance <= CLOSE
