"""Between a level's 16-bit values and its picture, for the formats that a codebook may hold too."""

from gpudec._consoles.colours import as_rgba, colours_of, nearest_values
from gpudec._consoles.dreamcast import yuv
from gpudec._consoles.dreamcast.formats import RGB565, YUV422
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba, Values
from gpudec._core.format import Format


def decode_texels(format: Format, values: Values, alpha: Alpha) -> Rgba:
    """The last axis runs along a row."""
    format = _for_width(format, values.shape[-1])
    return yuv.decode_pairs(values) if format == YUV422 else as_rgba(colours_of(format, values, alpha))


def encode_texels(format: Format, rgba: Rgba, alpha: Alpha) -> Values:
    format = _for_width(format, rgba.shape[-2])
    return yuv.encode_pairs(rgba) if format == YUV422 else nearest_values(format, rgba, alpha)


def _for_width(format: Format, width: int) -> Format:
    """A 1x1 level of YUV422 has no partner."""
    return RGB565 if format == YUV422 and width == 1 else format
