"""Pictures, as editors save them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpudec._model.errors import CorruptError, Error, PictureError, UnknownFormatError, file_error
from gpudec._model.texture import Texture


class Picture(NamedTuple):
    rgba: NDArray[np.uint8]
    indices: NDArray[np.uint8] | None = None
    palette: NDArray[np.uint8] | None = None
    has_alpha: bool = True


def of_array(array: ArrayLike, texture: Texture) -> Picture:
    rgba = np.asarray(array)
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] != 4:
        raise PictureError(f"expected a (height, width, 4) array of uint8, not {rgba.shape} of {rgba.dtype}")
    _check_size((rgba.shape[1], rgba.shape[0]), texture, None)
    return Picture(np.ascontiguousarray(rgba))


def read(path: str, texture: Texture) -> Picture:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(path) as image:
            _check_size(image.size, texture, path)
            if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
                values = np.asarray(image)
                grey = (values >> 8).astype(np.uint8)
                alpha = np.where(values == image.info.get("transparency", -1), 0, 255).astype(np.uint8)
                return Picture(np.dstack([grey, grey, grey, alpha]), has_alpha=image.has_transparency_data)
            picture = Picture(np.asarray(image.convert("RGBA")), has_alpha=image.has_transparency_data)
            if image.mode != "P":
                return picture
            image.apply_transparency()
            palette = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
            return picture._replace(indices=np.asarray(image), palette=palette)
    except Error:
        raise
    except UnidentifiedImageError:
        raise UnknownFormatError("not a picture that Pillow reads; save it as PNG", path) from None
    except Exception as error:  # Pillow's plugins raise many kinds
        if isinstance(error, OSError) and error.errno:
            raise file_error(error, path, "read it") from None
        raise CorruptError(f"cannot read the picture: {error}", path) from None


def _check_size(size: tuple[int, int], texture: Texture, path: str | None) -> None:
    if size != (texture.width, texture.height):
        raise PictureError(
            f"the picture is {size[0]}x{size[1]}, and the texture {texture.width}x{texture.height}", path
        )
