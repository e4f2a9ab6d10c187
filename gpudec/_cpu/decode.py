"""A whole texture through numpy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.colours import RGB_BITS, Colours, as_rgba, direct_colours, table_colours
from gpudec._cpu.texels import Values, stored_values
from gpudec._model.layout import Level
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha, Texture


def decode_levels(texture: Texture, levels: Sequence[Level], alpha: Alpha) -> tuple[NDArray[np.uint8], ...]:
    """`alpha` is a mode as applied: never `auto`."""
    texel, palette = texture._layout.texel, palette_of(texture, alpha)
    return tuple([as_rgba(colour(texel, stored_values(texture, level), palette, alpha)) for level in levels])


def palette_of(texture: Texture, alpha: Alpha) -> Colours | None:
    lookup = texture._lookup()
    return None if lookup is None else table_colours(*lookup, alpha)


def colour(texel: PixelFormat, values: Values, palette: Colours | None, alpha: Alpha) -> Colours:
    if palette is None:
        return direct_colours(texel, values, alpha)
    if not texel.alpha.bits:
        return palette.take(values, mode="wrap")
    colours = direct_colours(texel, values, alpha)
    colours |= (palette & RGB_BITS).take(values & texel.index.mask, mode="wrap")
    return colours
