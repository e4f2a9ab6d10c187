"""A stretch of a file that stays on the device, so that textures anywhere in it are decoded without an upload."""

from typing import TYPE_CHECKING

from gpudec._core.format import round_up
from gpudec._core.texture import TextureRecord
from gpudec._gpu.kernels import ClutKernel
from gpudec._gpu.plan import CLUT_BYTES, READ_AHEAD, Plan

if TYPE_CHECKING:
    import moderngl


class FileWindow:
    """`start` counts as an origin's does, and is a multiple of 4. There is room behind the bytes for a palette."""

    def __init__(self, context: "moderngl.Context", start: int, data: bytes) -> None:
        self.start = start
        self.size = len(data)
        self._palette_start = round_up(self.size, 4)
        self.buffer = context.buffer(reserve=self._palette_start + CLUT_BYTES + READ_AHEAD, dynamic=True)
        self.buffer.write(data)

    def holds(self, texture: TextureRecord) -> bool:
        return self.start <= texture.origin.start <= self.start + self.size - len(texture.data)

    def adopt(self, plan: Plan, texture: TextureRecord, lead: int) -> None:
        """Points the jobs of a texture that is alone in its plan at these bytes."""
        sources = plan.jobs["source"]
        sources[:] = sources - lead + (texture.origin.start - self.start)
        if texture.given_palette:
            assert isinstance(plan.dispatches[0].kernel, ClutKernel)
            self.buffer.write(texture.given_palette.bytes_for(texture.palette_size)[:CLUT_BYTES], self._palette_start)
            sources[0] = self._palette_start

    def release(self) -> None:
        self.buffer.release()
