"""GL textures whose mip levels are the file's own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gpudec._core.arrays import Rgba
from gpudec._core.errors import BackendError
from gpudec._gpu.plan import LevelOutput
from gpudec._gpu.raw_gl import PIXEL_UNPACK_BUFFER, RawGl

if TYPE_CHECKING:
    import moderngl


def allocate(context: "moderngl.Context", width: int, height: int, level_count: int) -> "moderngl.Texture":
    texture = context.texture((width, height), 4)
    # Allocates the levels, ends the chain where the file does, and sets a trilinear filter.
    texture.build_mipmaps(0, level_count - 1)
    return texture


def from_arrays(context: "moderngl.Context", levels: Sequence[Rgba]) -> "moderngl.Texture":
    height, width, _ = levels[0].shape
    texture = allocate(context, width, height, len(levels))
    for number, level in enumerate(levels):
        texture.write(level, level=number)
    return texture


def from_buffer(
    context: "moderngl.Context", gl: RawGl, buffer: "moderngl.Buffer", start: int, levels: Sequence[LevelOutput]
) -> "moderngl.Texture":
    """The levels are copied on the device. moderngl could fill a texture only from a buffer's start."""
    height, width, _ = levels[0].shape
    texture = context.texture((width, height), 4)
    texture.use(context.default_texture_unit)
    if len(levels) > 1:
        # Only build_mipmaps tells moderngl how many levels there are. For a single texel it has nothing to draw.
        gl.define_level(0, 1, 1, 0)
    texture.build_mipmaps(0, len(levels) - 1)
    gl.bind_buffer(PIXEL_UNPACK_BUFFER, buffer.glo)
    try:
        for number, (offset, (height, width, _)) in enumerate(levels):
            gl.define_level(number, width, height, start + offset)
    finally:
        gl.bind_buffer(PIXEL_UNPACK_BUFFER, 0)
    return texture


def check_size(context: "moderngl.Context", width: int, height: int) -> None:
    limit = context.info["GL_MAX_TEXTURE_SIZE"]
    if max(width, height) > limit:
        raise BackendError(f"{width}x{height} is past the device's limit of {limit} texels a side")
