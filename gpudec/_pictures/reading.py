"""Users' pictures, as editors save them."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from gpudec._core import fs
from gpudec._core.errors import CorruptError, Error, UnknownFormatError, UnsupportedError, file_error
from gpudec._core.processes.notices import notify
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._edit.picture import Picture, check_size, picture_from_array


def read_picture(path: str, texture: TextureRecord | None = None, *, is_flipped: bool = False) -> Picture:
    """If it is for a texture, it must have that size."""
    picture = _read_file(path, texture)
    return picture.upside_down() if is_flipped else picture


def read_edit(path: str, texture: TextureRecord, *, is_flipped: bool, may_resize: bool) -> Picture:
    picture = _read_file(
        path, None if may_resize else texture, "; to give the texture the picture's size, add --resize"
    )
    return picture.upside_down() if is_flipped else picture


def _read_file(path: str, texture: TextureRecord | None, advice: str = "") -> Picture:
    with _as_errors(path):
        with Image.open(fs.long(path)) as image:
            check_size(image.size, texture, path, advice)
            image.verify()  # decoding passes over a PNG's checksums
        with Image.open(fs.long(path)) as image:
            _check_values(image, path)
            return _as_picture(image)


@contextmanager
def _as_errors(path: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except UnidentifiedImageError:
        raise UnknownFormatError("not a picture that Pillow reads; save it as PNG", path) from None
    except Exception as error:  # Pillow's plugins raise many kinds
        if isinstance(error, OSError) and error.errno:
            raise file_error(error, path, "read it") from None
        raise CorruptError(f"cannot read the picture: {error}", path) from None


def picture_size(path: str) -> tuple[int, int]:
    with _as_errors(path), Image.open(fs.long(path)) as image:
        return image.size


def _check_values(image: Image.Image, path: str) -> None:
    if image.mode == "F" or (image.mode == "I" and image.format == "TIFF"):
        raise UnsupportedError("its values are floating-point or 32-bit, with no stated range; save it as PNG", path)
    if _is_linear(image):
        notify(f"{printable(path)}: it is in linear light, so it will look too dark; convert it to sRGB in your editor")


def _is_linear(image: Image.Image) -> bool:
    if profile := image.info.get("icc_profile"):
        return _is_linear_profile(profile, "L" if image.mode[0] in "LI" else "RGB")
    return "srgb" not in image.info and image.info.get("gamma", 0) > 0.8


@lru_cache(maxsize=8)
def _is_linear_profile(profile: bytes, mode: str) -> bool:
    """Its middle value is then a far lighter grey in sRGB: 188."""
    from PIL import ImageCms

    with suppress(ImageCms.PyCMSError, OSError):
        own, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        shown = ImageCms.profileToProfile(Image.new(mode, (1, 1), "#808080"), own, srgb, outputMode="RGB")
        return bool(np.asarray(shown).mean() > 170)
    return False


def _as_picture(image: Image.Image) -> Picture:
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


def any_picture(picture: str | os.PathLike[str] | ArrayLike) -> Picture:
    """From a path, a Pillow image, or an array with or without alpha."""
    if isinstance(picture, str | os.PathLike):
        return read_picture(os.fspath(picture))
    array = np.asarray(picture.convert("RGBA") if isinstance(picture, Image.Image) else picture)
    if array.ndim == 3 and array.shape[2] == 3:
        array = np.dstack([array, np.full(array.shape[:2], 255, np.uint8)])
    return picture_from_array(array)
