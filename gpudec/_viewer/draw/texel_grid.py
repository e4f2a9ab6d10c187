"""Far in, draws the lines between texels, and in each its index or stored value."""

import math
from functools import lru_cache

from gpudec._consoles.colours import as_colours
from gpudec._consoles.decode import codec_for, decode_level, texture_indices
from gpudec._core.arrays import Rgba, Values
from gpudec._core.texture import TextureRecord
from gpudec._viewer.draw.canvas import TINY, Canvas, Ink
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import State

_LEAST_SIDE = 24  # points
_LINE = 0x50808080


def draw(state: State, canvas: Canvas, texture: TextureRecord, number: int, rect: Rect) -> None:
    level, stage, px = texture.level(number), state.stage, state.screen.px
    width, height = rect.width / level.width, rect.height / level.height
    if min(width, height) < px(_LEAST_SIDE) or state.camera.fitting:
        return
    columns = _in_sight(stage.x - rect.x, stage.width, width, level.width)
    rows = _in_sight(stage.y - rect.y, stage.height, height, level.height)
    if not (columns and rows):
        return
    seen = Rect(rect.x + columns[0] * width, rect.y + rows[0] * height, len(columns) * width, len(rows) * height)
    for x in columns:
        canvas.fill(seen.adjusted(x=round(rect.x + x * width), width=px(1)), _LINE)
    for y in rows:
        canvas.fill(seen.adjusted(y=round(rect.y + y * height), height=px(1)), _LINE)

    values, spelling, rgba = values_of(texture, number)  # type: ignore[arg-type]  # mypy takes a record for unhashable
    if canvas.width_of(format(0, spelling).zfill(3), TINY) + px(2) > width:
        return
    for y in rows:
        for x in columns:
            red, green, blue, alpha = rgba[y, x].tolist()
            is_light = (2 * red + 5 * green + blue) * alpha > 8 * 140 * 255
            texel = Rect(rect.x + x * width, rect.y + y * height, width, height)
            canvas.text(texel, format(values[y, x], spelling), Ink.WELL if is_light else Ink.TEXT, TINY, align=0.5)


@lru_cache(maxsize=4)
def values_of(texture: TextureRecord, number: int) -> tuple[Values, str, Rgba]:
    """What to write in each texel, how, and on which colour. In a compressed block, that is its RRGGBB."""
    format, rgba = texture.layout.format, decode_level(texture, number, "auto")
    if format.palette_size:
        return texture_indices(texture, number), "d", rgba
    if format.block_width * format.block_height > 1:
        return (as_colours(rgba).byteswap() >> 8).astype("<u4"), "06X", rgba
    return codec_for(format.console).read_values(texture, texture.level(number)), f"0{format.block_bits // 4}X", rgba


def _in_sight(start: float, length: float, side: float, count: int) -> range:
    return range(max(math.floor(start / side), 0), min(math.ceil((start + length) / side), count))
