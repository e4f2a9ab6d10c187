"""GL textures whose mip levels are the file's own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gpudec._model.errors import BackendError

if TYPE_CHECKING:
    import moderngl

    from gpudec._model.texture import Bytes


def allocate(context: "moderngl.Context", width: int, height: int, level_count: int) -> "moderngl.Texture":
    if max(width, height) > (limit := context.info["GL_MAX_TEXTURE_SIZE"]):
        raise BackendError(f"{width}x{height} is past the device's limit of {limit} texels a side")
    texture = context.texture((width, height), 4)
    # Allocates the levels, ends the chain where the file does, and sets a trilinear filter.
    texture.build_mipmaps(0, level_count - 1)
    return texture


def from_arrays(context: "moderngl.Context", levels: Sequence["Bytes"]) -> "moderngl.Texture":
    height, width, _ = levels[0].shape
    texture = allocate(context, width, height, len(levels))
    for number, level in enumerate(levels):
        texture.write(level, level=number)
    return texture
