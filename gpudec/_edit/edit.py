"""One texture and what replaces it."""

import math
from typing import NamedTuple

from gpudec._core.alpha import Alpha
from gpudec._core.errors import PaletteError, located
from gpudec._core.origin import Origin
from gpudec._core.text import label
from gpudec._core.texture import TextureRecord
from gpudec._edit.encode import encode_picture, picture_alpha, psnr
from gpudec._edit.picture import read_picture, restore_hidden_colours
from gpudec._families.decode import decode_level

_LEAST_GOOD_PSNR = 30


class Replacement(NamedTuple):
    """New bytes for those at an origin."""

    origin: Origin
    data: bytes
    picture: str  # that they come from
    is_change: bool


class Edit(NamedTuple):
    texture: TextureRecord  # the new one
    picture: str
    is_change: bool
    psnr: float

    @property
    def replacement(self) -> Replacement:
        return Replacement(self.texture.origin, self.texture.data, self.picture, self.is_change)

    def summary(self) -> str:
        is_exact = math.isinf(self.psnr)
        quality = "exact" if is_exact else f"PSNR {self.psnr:.1f} dB"
        if not self.is_change:
            quality = "unchanged" if is_exact else f"unchanged, {quality}"
        return f"{self._label}: {quality}"

    def loss_warning(self) -> str | None:
        if self.psnr >= _LEAST_GOOD_PSNR:
            return None
        texture = self.texture
        if texture.given_palette or texture.layout.cluts or (texture.layout.clut and not texture.palette_size):
            advice = "its colours are fixed, so paint with those that it has"
        elif texture.palette_size:
            advice = f"reduce the picture to {texture.palette_size} colours in your editor, and avoid --keep-palette"
        else:
            advice = f"{texture.layout.format.name} cannot hold these colours or this alpha, so use fewer shades"
        return f"{self._label}: much of the picture is lost (PSNR {self.psnr:.1f} dB); {advice}"

    @property
    def _label(self) -> str:
        return label(self.texture.origin.source, self.texture.origin.member)


def make_edit(texture: TextureRecord, picture_path: str, alpha: Alpha, *, keep_palette: bool) -> Edit:
    picture, original = read_picture(picture_path, texture), texture.or_grey()
    applied = picture_alpha(original, picture, alpha)
    picture = restore_hidden_colours(picture, decode_level(original, 0, applied))

    is_grey = (picture.rgba[..., :2] == picture.rgba[..., 1:3]).all()
    has_indices = picture.indices is not None and picture.indices.max() < texture.palette_size
    if texture.needs_palette and not (is_grey or has_indices):
        reason = "its palette is unknown, so the picture must be grey or indexed; or give one with --palette"
        raise located(PaletteError(reason), texture.origin)

    new = encode_picture(original, picture, alpha, keep_palette=keep_palette)
    quality = math.inf if texture.needs_palette and has_indices else psnr(new, picture, applied)
    return Edit(new, picture_path, new.data != texture.data, quality)
