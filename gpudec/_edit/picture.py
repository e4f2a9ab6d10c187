"""A picture that is to go into a texture, and what editors do to one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpudec._consoles.registry import emulator_for
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Rgba
from gpudec._core.errors import NoArrayError, PictureError
from gpudec._core.texture import TextureRecord


class Picture(NamedTuple):
    rgba: Rgba
    indices: Bytes | None = None  # with the palette, where the file is indexed
    palette: Rgba | None = None
    has_alpha: bool = True

    def upside_down(self) -> "Picture":
        indices = None if self.indices is None else self.indices[::-1].copy()
        return self._replace(rgba=self.rgba[::-1].copy(), indices=indices)


def picture_from_array(array: ArrayLike, texture: TextureRecord | None = None) -> Picture:
    rgba = np.asarray(array)
    if rgba.dtype.kind in "USO":
        advice = "for a file, pass np.asarray(PIL.Image.open(path).convert('RGBA'))"
        raise NoArrayError(f"expected a (height, width, 4) array of uint8, not {type(array).__name__}: {advice}")
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] != 4 or not rgba.size:
        raise PictureError(f"expected a (height, width, 4) array of uint8, not {rgba.shape} of {rgba.dtype}")
    check_size((rgba.shape[1], rgba.shape[0]), texture, None)
    return Picture(np.ascontiguousarray(rgba))


def with_full_alpha(picture: Picture, texture: TextureRecord, alpha: Alpha) -> Picture:
    """Raw alpha of one bit is 255 here, and 0x80 in a picture for an emulator that keeps the PS2's range."""
    emulator = emulator_for(texture)
    if alpha != "raw" or emulator is None or texture.or_grey().has_scalable_alpha:
        return picture
    opaque = emulator.opaque_alpha
    if opaque == 0xFF or picture.rgba[..., 3].max() > opaque:
        return picture

    def widened(rgba: Rgba) -> Rgba:
        result = rgba.copy()
        result[..., 3] = np.minimum(rgba[..., 3].astype(np.uint16) * 255 // opaque, 255)
        return result

    return Picture(
        widened(picture.rgba), picture.indices, None if picture.palette is None else widened(picture.palette)
    )


def restore_hidden_colours(picture: Picture, original: Rgba) -> Picture:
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


def check_size(size: tuple[int, int], texture: TextureRecord | None, path: str | None) -> None:
    if texture and size != (texture.width, texture.height):
        raise PictureError(
            f"the picture is {size[0]}x{size[1]}, and the texture {texture.width}x{texture.height}", path
        )
