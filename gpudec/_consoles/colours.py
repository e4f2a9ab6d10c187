"""Between stored values and colours, by a format's bit fields. It looks up tables where the shaders do arithmetic."""

from functools import cache

import numpy as np

from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Colours, Rgba, Values
from gpudec._core.format import Format

RGBA_WORD = np.dtype("<u4")
RGB_BITS = np.uint32(0x00FFFFFF)
ALPHA_BITS = np.uint32(0xFF000000)
_LUMA = np.array([77, 150, 29])  # of 256, so a grey stays itself


def as_rgba(colours: Colours) -> Rgba:
    return colours[..., None].view(np.uint8)


def as_colours(rgba: Rgba) -> Colours:
    return np.ascontiguousarray(rgba).view(RGBA_WORD)[..., 0]


def colours_of(format: Format, values: Values, alpha: Alpha) -> Colours:
    """Channels that the format lacks are 0, but for alpha, which is then 255."""
    if format.block_bits <= 16:
        return _every_colour(format, alpha == "opaque").take(values, mode="wrap")
    colours: Colours = values.astype(RGBA_WORD)
    rgba = as_rgba(colours)
    if format.alpha.bits and not format.alpha.shift:  # the wide formats differ only in where red and alpha are
        colours.byteswap(inplace=True)
    elif format.channels[0].shift:
        rgba[..., 0], rgba[..., 2] = rgba[..., 2], rgba[..., 0].copy()
    if alpha == "opaque" or not format.alpha.bits:
        colours |= ALPHA_BITS
    elif alpha == "scaled" and format.opaque_alpha != 0xFF:
        rgba[..., 3] = _scaled_alpha(format.opaque_alpha).take(rgba[..., 3], mode="clip")
    return colours


def intensity_of(rgba: Rgba) -> Bytes:
    return np.asarray((rgba[..., :3] @ _LUMA + 128) >> 8, np.uint8)


def nearest_values(format: Format, rgba: Rgba, alpha: Alpha) -> Colours:
    """The stored values that come nearest to the colours. An index field stays 0."""
    red, green, blue, opacity = np.moveaxis(rgba, -1, 0)
    red_field, green_field, _, alpha_field = format.channels
    if red_field.bits and red_field == green_field:  # one field is an intensity, and perhaps the alpha too
        is_alpha = red_field == alpha_field and (opacity < 255).any()
        red = opacity if is_alpha else intensity_of(rgba)
    alpha_scale = format.opaque_alpha if alpha == "scaled" else 0xFF

    values = np.zeros(rgba.shape[:-1], np.uint32)
    filled = set()
    planes, scales = (red, green, blue, opacity), (0xFF, 0xFF, 0xFF, alpha_scale)
    for field, plane, scale in zip(format.channels, planes, scales, strict=True):
        if field.bits and field not in filled:
            values |= _nearest_codes(field.bits, scale)[plane] << field.shift
            filled.add(field)
    return values


@cache
def widened(bits: int) -> Bytes:
    """Every value of a field, its bits repeated to fill a byte."""
    spellings = (f"{value:0{bits}b}" * 8 for value in range(1 << bits))
    return np.array([int(spelling[:8], 2) for spelling in spellings], np.uint8)


@cache
def _every_colour(format: Format, is_opaque: bool) -> Colours:
    values = np.arange(1 << format.block_bits)
    rgba = np.zeros((len(values), 4), np.uint8)
    for channel, field in enumerate(format.channels):
        if field.bits:
            rgba[:, channel] = widened(field.bits)[values >> field.shift & field.mask]
    if is_opaque or not format.alpha.bits:
        rgba[:, 3] = 255
    return as_colours(rgba)


@cache
def _scaled_alpha(opaque: int) -> Bytes:
    return np.minimum(255, np.arange(256) * 255 // opaque).astype(np.uint8)


@cache
def _nearest_codes(bits: int, full_scale: int) -> Colours:
    """For each byte, the value of a field that decodes nearest to it."""
    decoded = _scaled_alpha(full_scale)[widened(bits)]
    codes: Colours = np.abs(np.arange(256)[:, None] - decoded).argmin(axis=1).astype(np.uint32)
    return codes
