"""What editors do to a picture when they save it, which nobody meant as an edit."""

from typing import NamedTuple

import numpy as np

from gpudec._consoles.colours import as_colours, intensity_of
from gpudec._consoles.decode import decode_level, texture_indices, texture_palette
from gpudec._consoles.registry import applied_alpha, emulator_for
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Mask, Rgba
from gpudec._core.texture import TextureRecord
from gpudec._edit.picture import Picture, resized

OLD_ALPHA_KEPT = "no alpha channel, so the texture's old alpha is kept; to change that too, save with alpha"


class Meant(NamedTuple):
    picture: Picture
    exported: Rgba  # the texture as the picture showed it before the edit
    has_old_alpha: bool  # as the texture has transparency, and the picture had no alpha at all

    @property
    def is_unedited(self) -> bool:
        return np.array_equal(self.picture.rgba, self.exported)


def as_meant(picture: Picture, texture: TextureRecord, alpha: Alpha) -> Meant:
    """`alpha` is the mode that it was exported with. For a texture pack, it may have another size."""
    shown = texture.or_grey()
    applied = applied_alpha(shown, alpha)
    exported, has_old_alpha = decode_level(shown, 0, applied), False
    picture, is_same_size = _with_full_alpha(picture, texture, alpha), picture.rgba.shape == exported.shape
    if not picture.has_alpha and applied != "opaque":
        picture, has_old_alpha = _with_old_alpha(picture, shown, exported, applied)
    elif is_same_size:
        picture = _restore_hidden_colours(picture, exported)
    if is_same_size and texture.needs_palette and _has_new_numbering(picture, shown, exported):
        picture = Picture(picture.rgba)
    return Meant(picture, exported, has_old_alpha)


def _with_old_alpha(picture: Picture, texture: TextureRecord, exported: Rgba, alpha: Alpha) -> tuple[Picture, bool]:
    """To have no alpha is not to be opaque. Also returns whether the texture has transparency of its own."""
    rgba, old = picture.rgba.copy(), exported[..., 3]
    format = texture.layout.format
    if format.alpha.bits and format.alpha == format.channels[0]:  # one field is both the intensity and the alpha
        rgba[..., 3] = intensity_of(rgba)
        return Picture(rgba), False

    is_even = bool((old == old[0, 0]).all())
    is_transparent = not is_even or decode_level(texture, 0, "scaled")[0, 0, 3] < 255
    if picture.indices is not None and picture.palette is not None and (is_even or _has_its_indices(picture, texture)):
        palette = picture.palette.copy()
        palette[:, 3] = old[0, 0] if is_even else np.resize(texture_palette(texture, alpha)[:, 3], len(palette))
        rgba[..., 3] = palette[:, 3].take(picture.indices, mode="clip")
        return Picture(rgba, picture.indices, palette), bool(is_transparent)

    rgba[..., 3] = resized(np.ascontiguousarray(old), rgba, smoothly=True)
    is_hidden = old == 0
    if rgba.shape == exported.shape and _is_flattened(picture.rgba, is_hidden):
        rgba[is_hidden] = exported[is_hidden]
    return Picture(rgba), bool(is_transparent)


def _is_flattened(rgba: Rgba, is_hidden: Mask) -> bool:
    """Whether all that was clear has one colour, and so is the editor's background. A plain fill is not."""
    colours = as_colours(rgba)
    return len(np.unique(colours[is_hidden])) == 1 and bool((colours != colours[0, 0]).any())


def _has_its_indices(picture: Picture, texture: TextureRecord) -> bool:
    """Whether an indexed picture numbers its colours as the texture does."""
    indices = picture.indices
    if indices is None or not texture.layout.format.is_only_an_index or indices.max() >= texture.palette_size:
        return False
    has_its_colours = np.array_equal(texture_palette(texture, "raw")[indices][..., :3], picture.rgba[..., :3])
    return has_its_colours or np.array_equal(indices, texture_indices(texture, 0))


def _has_new_numbering(picture: Picture, texture: TextureRecord, exported: Rgba) -> bool:
    """An editor that makes a grey export indexed numbers the greys anew. Then its pixels are what to go by."""
    if picture.indices is None:
        return False
    same_pixels = np.count_nonzero((picture.rgba == exported).all(axis=-1))
    same_indices = np.count_nonzero(picture.indices == texture_indices(texture, 0))
    is_all_exported_greys = np.isin(as_colours(picture.rgba), as_colours(texture_palette(texture, "raw"))).all()
    return bool(same_pixels > same_indices or (is_all_exported_greys and same_indices < picture.indices.size))


def _with_full_alpha(picture: Picture, texture: TextureRecord, alpha: Alpha) -> Picture:
    """Raw alpha of one bit is 255 here, and 0x80 in a picture for an emulator that keeps the PS2's range."""
    emulator = emulator_for(texture)
    if alpha != "raw" or emulator is None or texture.or_grey().has_scalable_alpha:
        return picture
    format, opaque = texture.layout.format, emulator.opaque_alpha
    if opaque != 0xFF and not (format.alpha.bits or format.palette_size):  # then its alpha is only TEXA's
        return Picture(picture.rgba | np.array([0, 0, 0, 255], np.uint8))
    if opaque == 0xFF or picture.rgba[..., 3].max() > opaque:
        return picture

    def widened(rgba: Rgba) -> Rgba:
        result = rgba.copy()
        result[..., 3] = np.minimum(rgba[..., 3].astype(np.uint16) * 255 // opaque, 255)
        return result

    return Picture(
        widened(picture.rgba), picture.indices, None if picture.palette is None else widened(picture.palette)
    )


def _restore_hidden_colours(picture: Picture, original: Rgba) -> Picture:
    """Many editors zero the colour under alpha 0. Any other change there, such as edge bleeding, is deliberate."""
    is_hidden = (picture.rgba[..., 3] == 0) & (original[..., 3] == 0)
    is_changed = is_hidden & (picture.rgba != original).any(axis=-1)
    if not is_changed.any() or picture.rgba[is_changed].any():
        return picture
    rgba = np.where(is_changed[..., None], original, picture.rgba)
    if picture.indices is not None and picture.palette is not None:
        palette = picture.palette.copy()
        palette[picture.indices[is_changed]] = original[is_changed]
        if np.array_equal(palette[picture.indices], rgba):  # unless the editor merged the transparent entries
            return Picture(rgba, picture.indices, palette)
    return Picture(rgba)
