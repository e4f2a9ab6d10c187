"""Whole textures through numpy, each by its own console's codec."""

from functools import cache
from pkgutil import resolve_name

import numpy as np

from gpudec._consoles.codec import Codec
from gpudec._consoles.colours import as_rgba
from gpudec._consoles.registry import CONSOLES, applied_alpha
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Colours, Rgba
from gpudec._core.layout import Clut
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import DecodedRecord, TextureRecord


@cache
def codec_for(console: str) -> Codec:
    kind: type[Codec] = resolve_name(CONSOLES[console].codec) if console else Codec
    return kind()


def decode_texture(texture: TextureRecord, alpha: Alpha, *, mips: bool = True) -> DecodedRecord:
    alpha = applied_alpha(texture, alpha)
    codec, clut = codec_for(texture.layout.format.console), texture_clut(texture, alpha)
    levels = texture.layout.levels if mips else texture.layout.levels[:1]
    return DecodedRecord(texture, tuple([codec.decode_level(texture, level, clut, alpha) for level in levels]), alpha)


def decode_level(texture: TextureRecord, number: int, alpha: Alpha) -> Rgba:
    level, alpha = texture.level(number), applied_alpha(texture, alpha)
    return codec_for(texture.layout.format.console).decode_level(texture, level, texture_clut(texture, alpha), alpha)


def texture_clut(texture: TextureRecord, alpha: Alpha) -> Colours | None:
    """The colours that its indices stand for."""
    in_use = texture.clut_in_use()
    if in_use is None:
        return None
    clut, data = in_use
    return clut_colours(clut, data, alpha)


def texture_palette(texture: TextureRecord, alpha: Alpha) -> Rgba:
    """Of one that has a palette: a colour for each index."""
    clut = texture_clut(texture, alpha)
    assert clut is not None
    return as_rgba(clut)[: texture.palette_size]


def clut_colours(clut: Clut, data: bytes, alpha: Alpha) -> Colours:
    # A palette may be of another console than the texture that it colours.
    return codec_for(clut.entry.console).read_clut(clut, data, alpha)


def texture_indices(texture: TextureRecord, number: int) -> Bytes:
    values = codec_for(texture.layout.format.console).read_values(texture, texture.level(number))
    return values.astype(np.uint8)  # an index is the lowest field


def palette_rgba(palette: PaletteRecord) -> Rgba:
    """In index order, with scaled alpha."""
    return as_rgba(clut_colours(palette.clut, palette.data, "scaled")[: palette.clut.entry_count].copy())
