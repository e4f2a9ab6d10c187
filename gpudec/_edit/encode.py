"""A texture with another picture in it. Only texels and an embedded palette ever change."""

import math
from collections.abc import Sequence

import numpy as np

from gpudec._consoles.decode import codec_for, decode_level, decode_texture
from gpudec._consoles.registry import applied_alpha
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba, Values
from gpudec._core.texture import TextureRecord
from gpudec._edit.clut import ClutEditor
from gpudec._edit.ghosts import commonest_look_alikes
from gpudec._edit.mips import remake_levels
from gpudec._edit.picture import Picture


def encode_picture(texture: TextureRecord, picture: Picture, alpha: Alpha, *, keep_palette: bool) -> TextureRecord:
    """`alpha` is the mode that the picture was decoded with."""
    encoder = _Encoder(texture, picture, applied_alpha(texture, alpha))
    new = encoder.encode_indexed(keep_palette) if texture.layout.format.index_field.bits else encoder.encode_direct()
    flag = texture.layout.alpha_flag
    if flag is None or new.data == texture.data or _is_opaque(new) or not _is_opaque(texture):
        return new
    return new.with_data(new.data[:flag] + b"\1" + new.data[flag + 1 :])


def _is_opaque(texture: TextureRecord) -> bool:
    return bool(decode_level(texture, 0, "scaled")[..., 3].min() == 255)


def psnr(texture: TextureRecord, picture: Picture, alpha: Alpha) -> float:
    """Of level 0 against the picture, in dB. Infinite if they are equal."""
    difference = decode_level(texture, 0, alpha).astype(np.int32) - picture.rgba
    error = float(np.square(difference[..., : _shown_channels(alpha)]).mean())
    return 10 * math.log10(255**2 / error) if error else math.inf


class _Encoder:
    def __init__(self, texture: TextureRecord, picture: Picture, alpha: Alpha) -> None:
        self._texture = texture
        self._picture = picture
        self._format = texture.layout.format
        self._codec = codec_for(self._format.console)
        self._channels = _shown_channels(alpha)
        # Where the picture does not show alpha, the work is done with the stored alpha put back.
        self._hides_alpha = alpha == "opaque"
        self._alpha: Alpha = "raw" if self._hides_alpha else alpha
        is_equal = decode_level(texture, 0, alpha) == picture.rgba
        self._is_untouched = is_equal[..., : self._channels].all(axis=-1)

    def encode_direct(self) -> TextureRecord:
        if self._is_untouched.all():
            return self._texture
        levels = self._levels_for(self._picture.rgba)
        data = bytearray(self._texture.data)
        self._codec.encode_levels(data, self._texture, levels, self._is_untouched, self._alpha)
        return self._texture.with_data(bytes(data))

    def encode_indexed(self, keep_palette: bool) -> TextureRecord:
        clut = ClutEditor(self._texture, self._alpha, self._channels, keep=keep_palette)
        indices, palette = self._picture.indices, self._picture.palette
        if indices is not None and palette is not None and self._format.is_only_an_index:
            if clut.agrees_with(indices, self._picture.rgba):
                if np.array_equal(indices, self._old_values()):
                    return self._texture
                return self._with_indices(indices, clut)
            if not self._is_untouched.all() and clut.adopt(indices, palette):
                return self._with_indices(indices, clut)
        if self._is_untouched.all():
            return self._texture

        levels = self._levels_for(self._picture.rgba)
        clut.choose_colours(_as_the_clut_sees(levels, clut))
        values = self._find_in_clut(levels, clut)
        if self._texture.bank_count > 1 and self._format.is_only_an_index:
            commonest = commonest_look_alikes(self._texture, self._alpha)
            values = [commonest[level] for level in values]
        if not clut.has_changed:
            values[0] = self._keep_untouched(values[0])
        return self._with_values(values, clut)

    def _with_indices(self, indices: Values, clut: ClutEditor) -> TextureRecord:
        """Level 0 is the picture's own indices."""
        lower_levels = self._levels_for(clut.rgba[indices])[1:]
        return self._with_values([indices, *self._find_in_clut(lower_levels, clut)], clut)

    def _find_in_clut(self, levels: Sequence[Rgba], clut: ClutEditor) -> list[Values]:
        """Each texel's index, with its alpha where the format keeps that beside it."""
        return [
            self._codec.nearest_values(self._format, level, self._alpha) | clut.find_indices(seen)
            for level, seen in zip(levels, _as_the_clut_sees(levels, clut), strict=True)
        ]

    def _levels_for(self, rgba: Rgba) -> list[Rgba]:
        stored_levels = self._texture.layout.levels
        if not self._hides_alpha:
            return remake_levels(rgba, stored_levels)
        levels = remake_levels(_opaque(rgba), stored_levels)
        alpha_is_the_colour = self._format.alpha.bits and self._format.alpha == self._format.channels[0]
        if not alpha_is_the_colour:
            for level, stored in zip(levels, decode_texture(self._texture, "raw").levels, strict=True):
                level[..., 3] = stored[..., 3]
        return levels

    def _old_values(self) -> Values:
        return self._codec.read_values(self._texture, self._texture.level(0))

    def _keep_untouched(self, values: Values) -> Values:
        """Several stored values may show as one colour."""
        return np.where(self._is_untouched, self._old_values(), values)

    def _with_values(self, values: Sequence[Values], clut: ClutEditor | None = None) -> TextureRecord:
        data = bytearray(clut.written_into(self._texture.data) if clut and clut.has_changed else self._texture.data)
        for level, level_values in zip(self._texture.layout.levels, values, strict=True):
            self._codec.write_values(data, self._format, level, level_values)
        return self._texture.with_data(bytes(data))


def _as_the_clut_sees(levels: Sequence[Rgba], clut: ClutEditor) -> Sequence[Rgba]:
    """If its entries have no alpha, any that the picture has is the texel's own."""
    return levels if clut.has_alpha else [_opaque(level) for level in levels]


def _shown_channels(alpha: Alpha) -> int:
    return 3 if alpha == "opaque" else 4


def _opaque(rgba: Rgba) -> Rgba:
    return rgba | np.array([0, 0, 0, 255], np.uint8)
