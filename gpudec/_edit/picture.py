"""A picture that is to go into a texture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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


def resized(plane: Bytes, like: Rgba, *, smoothly: bool) -> Bytes:
    from PIL import Image

    method = Image.Resampling.BILINEAR if smoothly else Image.Resampling.NEAREST
    return np.asarray(Image.fromarray(plane).resize((like.shape[1], like.shape[0]), method))


def check_size(size: tuple[int, int], texture: TextureRecord | None, path: str | None, advice: str = "") -> None:
    if texture and size != (texture.width, texture.height):
        raise PictureError(
            f"the picture is {size[0]}x{size[1]}, and the texture {texture.width}x{texture.height}{advice}", path
        )
