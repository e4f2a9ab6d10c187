"""A texture with another picture in it. Only texels and an embedded palette ever change."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.decode import decode_levels
from gpudec._cpu.texels import stored_values, write_values
from gpudec._encode import mips
from gpudec._encode.fields import stored_for
from gpudec._encode.picture import Picture
from gpudec._encode.quantise import Rgba
from gpudec._encode.tables import Colours
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha, Texture


def with_picture(texture: Texture, picture: Picture, alpha: Alpha, *, keep_palette: bool) -> Texture:
    layout, applied = texture._layout, applied_alpha(texture, picture, alpha)
    texel = layout.texel
    # Where the picture does not show alpha, the work is done with the stored alpha put back.
    working: Alpha = "raw" if applied == "opaque" else applied
    channels = 3 if applied == "opaque" else 4
    is_same = (decode_levels(texture, layout.levels[:1], applied)[0] == picture.rgba)[..., :channels].all(axis=-1)
    colours = Colours(texture, working, keep=keep_palette) if texel.index.bits else None
    has_indices = bool(colours and texel.is_only_an_index and colours.matches(picture, channels))
    old = stored_values(texture, layout.levels[0])
    if np.array_equal(old, picture.indices) if has_indices and picture.indices is not None else is_same.all():
        return texture

    if colours and texel.is_only_an_index and not has_indices:
        has_indices = colours.adopt(picture, channels)
    rgba = colours.rgba[picture.indices] if colours and has_indices else picture.rgba
    pictures = _levels(texture, rgba, applied)
    values = [stored_for(texel, level, working) for level in pictures]
    if colours:
        if colours.table.entry is PixelFormat.XRGB8888:  # any alpha is the texel's own
            pictures = list(map(_opaque, pictures))
        if not has_indices:
            colours.choose(pictures, channels)
        values = [own | colours.find(level) for own, level in zip(values, pictures, strict=True)]
    if has_indices and picture.indices is not None:
        values[0] = picture.indices.astype(np.uint32)
    elif not (colours and colours.has_changed):
        values[0] = np.where(is_same, old, values[0])  # several values may show as one colour

    data = bytearray(texture._data)
    if colours and colours.has_changed:
        data[colours.table.offset : colours.table.end] = colours.stored()
    for level, level_values in zip(layout.levels, values, strict=True):
        write_values(data, texel, level, level_values)
    return replace(texture, _data=bytes(data))


def applied_alpha(texture: Texture, picture: Picture, alpha: Alpha) -> Alpha:
    """A picture without alpha is opaque, which to the GS is 0x80 and not 255."""
    return "scaled" if alpha == "raw" and not picture.has_alpha else texture._applied_alpha(alpha)


def psnr(texture: Texture, picture: Picture, applied: Alpha) -> float:
    """Of level 0 against the picture, in dB. Infinite if they are equal."""
    difference = decode_levels(texture, texture._layout.levels[:1], applied)[0].astype(np.int32) - picture.rgba
    error = float(np.square(difference[..., : 3 if applied == "opaque" else 4]).mean())
    return 10 * math.log10(255**2 / error) if error else math.inf


def _levels(texture: Texture, rgba: Rgba, applied: Alpha) -> list[Rgba]:
    levels = texture._layout.levels
    if applied != "opaque":
        return mips.remade(rgba, levels)
    pictures = mips.remade(_opaque(rgba), levels)
    if texture._layout.texel is not PixelFormat.A8:  # its alpha is its colour
        for picture, stored in zip(pictures, decode_levels(texture, levels, "raw"), strict=True):
            picture[..., 3] = stored[..., 3]
    return pictures


def _opaque(rgba: Rgba) -> NDArray[np.uint8]:
    return rgba | np.array([0, 0, 0, 255], np.uint8)
