"""A replacement is stretched over what the game declared, which may be less than the texture, or more."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from gpudec._core.arrays import Rgba


class Area(NamedTuple):
    """In the texels of one level. It may reach past the right and the bottom."""

    x: int
    y: int
    width: int
    height: int
    level_width: int
    level_height: int

    @property
    def is_padded(self) -> bool:
        return self.x + self.width > self.level_width or self.y + self.height > self.level_height


def shaped(rgba: Rgba, area: Area, dump: Rgba | None = None) -> Rgba:
    """At the picture's own scale. It is padded with the dump, as the game may draw that part, or else with its edge."""
    top, height = _scaled(area.y, area.height, rgba.shape[0] / area.level_height)
    left, width = _scaled(area.x, area.width, rgba.shape[1] / area.level_width)
    top, left = min(top, rgba.shape[0] - 1), min(left, rgba.shape[1] - 1)
    part = rgba[top : top + height, left : left + width]
    if part.shape[:2] == (height, width):
        return part
    if dump is None:
        return np.pad(part, ((0, height - part.shape[0]), (0, width - part.shape[1]), (0, 0)), "edge")
    canvas = np.array(Image.fromarray(dump).resize((width, height), Image.Resampling.NEAREST))
    canvas[: part.shape[0], : part.shape[1]] = part
    return canvas


def _scaled(start: int, length: int, scale: float) -> tuple[int, int]:
    return round(start * scale), max(round((start + length) * scale) - round(start * scale), 1)
