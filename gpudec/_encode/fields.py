"""From colours to the nearest stored values."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.colours import SCALED_ALPHA, as_rgba, direct_colours, widened
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha

_LUMA = np.array([77, 150, 29])  # of 256, so a grey stays itself


def stored_for(packed: PixelFormat, rgba: NDArray[np.uint8], alpha: Alpha) -> NDArray[np.uint32]:
    """Fills the colour and alpha fields. An index field stays 0."""
    red, green = packed.channels[:2]
    planes = list(np.moveaxis(rgba, -1, 0))
    if red.bits and red == green:  # one field feeds several channels
        is_alpha = red == packed.alpha and (planes[3] < 255).any()
        planes[:3] = [planes[3] if is_alpha else (rgba[..., :3] @ _LUMA + 128) >> 8] * 3
    values = np.zeros(rgba.shape[:-1], np.uint32)
    for field in dict.fromkeys(field for field in packed.channels if field.bits):
        channel = packed.channels.index(field)
        is_scaled = channel == 3 and packed.has_gs_alpha and alpha == "scaled"
        values |= _nearest_codes(field.bits, is_scaled)[planes[channel]] << field.shift
    return values


def snapped(packed: PixelFormat, rgba: NDArray[np.uint8], alpha: Alpha) -> NDArray[np.uint8]:
    """The nearest colours that the format holds."""
    return as_rgba(direct_colours(packed, stored_for(packed, rgba, alpha), alpha))


@cache
def _nearest_codes(bits: int, is_scaled: bool) -> NDArray[np.uint32]:
    decoded = SCALED_ALPHA if is_scaled else widened(bits)
    codes: NDArray[np.uint32] = np.abs(np.arange(256)[:, None] - decoded).argmin(axis=1).astype(np.uint32)
    return codes
