"""From stored values to colours, each held as one little-endian RGBA word."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.texels import Values, unpack
from gpudec._model.layout import Lookup, Table
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha

Colours: TypeAlias = NDArray[np.uint32]

RGBA_WORD = np.dtype("<u4")
RGB_BITS = np.uint32(0x00FFFFFF)
ALPHA_BITS = np.uint32(0xFF000000)
# CSM1 keeps 256 entries as 8x2 tiles of a 16x16 picture. The exchange is its own inverse.
CSM1_ORDER = np.arange(256).reshape(8, 2, 2, 8).swapaxes(1, 2).ravel()
SCALED_ALPHA = np.minimum(255, np.arange(256) * 255 // 128).astype(np.uint8)


def as_rgba(colours: Colours) -> NDArray[np.uint8]:
    return colours[..., None].view(np.uint8)


def widened(bits: int) -> NDArray[np.uint8]:
    """Every value of a field, its bits repeated to fill a byte."""
    return np.array([int((f"{value:0{bits}b}" * 8)[:8], 2) for value in range(1 << bits)], np.uint8)


@cache
def _every_colour(packed: PixelFormat, opaque: bool) -> Colours:
    """The colour of each value of a format of at most 16 bits. Missing channels are 0."""
    values = np.arange(1 << packed.bits)
    rgba = np.zeros((len(values), 4), np.uint8)
    for channel, field in enumerate(packed.channels):
        if field.bits:
            rgba[:, channel] = widened(field.bits)[values >> field.shift & field.mask]
    if opaque or not packed.alpha.bits:
        rgba[:, 3] = 255
    return rgba.view(RGBA_WORD).ravel()


def direct_colours(packed: PixelFormat, values: Values, alpha: Alpha) -> Colours:
    if packed.bits <= 16:
        return _every_colour(packed, alpha == "opaque").take(values, mode="wrap")
    colours: Colours = values.astype(RGBA_WORD)
    rgba = as_rgba(colours)
    if packed.channels[0].shift:  # the wide formats differ only in which end red is at
        rgba[..., 0], rgba[..., 2] = rgba[..., 2], rgba[..., 0].copy()
    if alpha == "opaque" or not packed.alpha.bits:
        colours |= ALPHA_BITS
    elif alpha == "scaled" and packed.has_gs_alpha:
        rgba[..., 3] = SCALED_ALPHA.take(rgba[..., 3], mode="clip")
    return colours


def table_colours(table: Table, data: bytes, alpha: Alpha) -> Colours:
    """A table's colours in index order: 16 of them, or 256, with transparent black past the end."""
    if table.lookup is Lookup.YIQ:
        return _yiq_colours(data, table.offset)
    colours = direct_colours(table.entry, unpack(table.entry, data, table.offset, table.entries), alpha)
    if table.entries not in (16, 256):
        colours = np.pad(colours, (0, 256 - table.entries), constant_values=ALPHA_BITS * (alpha == "opaque"))
    return colours.take(CSM1_ORDER) if table.lookup is Lookup.CSM1 else colours


def _yiq_colours(data: bytes, offset: int) -> Colours:
    words = np.frombuffer(data, ">u2", 40, offset).astype(np.int16)
    y = words[:16] & 0xFF
    i, q = (words[16:] << 7 >> 7).reshape(2, 4, 3)  # 9 bits, signed
    rgba = np.full((16, 4, 4, 4), 255, np.uint8)
    rgba[..., :3] = (y[:, None, None, None] + i[:, None] + q).clip(0, 255)
    return rgba.view(RGBA_WORD).ravel()
