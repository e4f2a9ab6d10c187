"""Pictures, as editors save them."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpudec._core import fs
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Rgba
from gpudec._core.errors import CorruptError, Error, NoArrayError, PictureError, UnknownFormatError, file_error
from gpudec._core.texture import TextureRecord
from gpudec._families.registry import emulator_for

# A paint program's own files are not among them.
PICTURE_SUFFIXES = (".png", ".dds", ".ktx2", ".bmp", ".gif", ".jpeg", ".jpg", ".tga", ".tif", ".tiff", ".webp")


class Picture(NamedTuple):
    rgba: Rgba
    indices: Bytes | None = None  # with the palette, where the file is indexed
    palette: Rgba | None = None
    has_alpha: bool = True


def picture_from_array(array: ArrayLike, texture: TextureRecord | None = None) -> Picture:
    rgba = np.asarray(array)
    if rgba.dtype.kind in "USO":
        advice = "for a file, pass np.asarray(PIL.Image.open(path).convert('RGBA'))"
        raise NoArrayError(f"expected a (height, width, 4) array of uint8, not {type(array).__name__}: {advice}")
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] != 4 or not rgba.size:
        raise PictureError(f"expected a (height, width, 4) array of uint8, not {rgba.shape} of {rgba.dtype}")
    _check_size((rgba.shape[1], rgba.shape[0]), texture, None)
    return Picture(np.ascontiguousarray(rgba))


def read_picture(path: str, texture: TextureRecord | None = None) -> Picture:
    """If it is for a texture, it must have that size."""
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(fs.long(path)) as image:
            _check_size(image.size, texture, path)
            has_alpha = image.has_transparency_data
            if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
                values = np.asarray(image)
                grey = (values >> 8).astype(np.uint8)
                alpha = np.where(values == image.info.get("transparency", -1), 0, 255).astype(np.uint8)
                return Picture(np.dstack([grey, grey, grey, alpha]), has_alpha=has_alpha)
            rgba = np.asarray(image.convert("RGBA"))
            if image.mode != "P":
                return Picture(rgba, has_alpha=has_alpha)
            image.apply_transparency()
            palette = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
            return Picture(rgba, np.asarray(image), palette, has_alpha)
    except Error:
        raise
    except UnidentifiedImageError:
        raise UnknownFormatError("not a picture that Pillow reads; save it as PNG", path) from None
    except Exception as error:  # Pillow's plugins raise many kinds
        if isinstance(error, OSError) and error.errno:
            raise file_error(error, path, "read it") from None
        raise CorruptError(f"cannot read the picture: {error}", path) from None


def any_picture(picture: "str | os.PathLike[str] | ArrayLike") -> Picture:
    """From a path, a Pillow image, or an array with or without alpha."""
    from PIL import Image

    if isinstance(picture, str | os.PathLike):
        return read_picture(os.fspath(picture))
    array = np.asarray(picture.convert("RGBA") if isinstance(picture, Image.Image) else picture)
    if array.ndim == 3 and array.shape[2] == 3:
        array = np.dstack([array, np.full(array.shape[:2], 255, np.uint8)])
    return picture_from_array(array)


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


def _check_size(size: tuple[int, int], texture: TextureRecord | None, path: str | None) -> None:
    if texture and size != (texture.width, texture.height):
        raise PictureError(
            f"the picture is {size[0]}x{size[1]}, and the texture {texture.width}x{texture.height}", path
        )
