"""Kernels, each specialised from the shared GLSL for one format and one order, and compiled on first use."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from gpudec._core.errors import BackendError
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Level, TexelOrder
from gpudec._gpu import glsl
from gpudec._gpu.device import Device
from gpudec._gpu.tuning import CLUT_BLOCKS, FIRST_CLUT_BLOCK, Tuning

if TYPE_CHECKING:
    import moderngl


class TexelKernel(NamedTuple):
    format: Format
    order: TexelOrder
    is_ragged: bool = False  # the rows are not whole quads, or not all that is stored, so it stores texel by texel

    @property
    def name(self) -> str:
        return f"{self.format.name} texels ({self.order.name}{', ragged' if self.is_ragged else ''})"

    def source(self, tuning: Tuning) -> str:
        defines = _format_defines(self.format) | _tuning_defines(tuning)
        defines["DECODE_TILE"] = f"decode_{self.order.name}"
        defines[f"ORDER_{self.order.name.upper()}"] = 1
        defines["RAGGED"] = int(self.is_ragged)
        defines["TILE_WIDTH"] = f"{self.order.tile_width}u"
        defines["TILE_HEIGHT"] = f"{self.order.tile_height}u"
        return glsl.source("texels.comp", defines, self.format.console)


class ClutKernel(NamedTuple):
    format: Format
    order: str

    @property
    def name(self) -> str:
        return f"{self.format.name} palettes ({self.order})"

    def source(self, tuning: Tuning) -> str:
        defines = _format_defines(self.format) | _tuning_defines(tuning)
        defines["CLUT_COLOUR"] = f"clut_{self.order}"
        return glsl.source("cluts.comp", defines, self.format.console)


Kernel: TypeAlias = TexelKernel | ClutKernel


def texel_kernel(format: Format, level: Level) -> TexelKernel:
    is_ragged = level.stored_width > 0 or (level.order != ROWS and level.width % 4 != 0)
    return TexelKernel(format, level.order, is_ragged)


def _format_defines(format: Format) -> dict[str, int | str]:
    defines: dict[str, int | str] = {
        f"FORMAT_{format.name.upper()}": 1,
        "BITS": min(format.block_bits, 32),
        "BLOCK_WIDTH": format.block_width,
        "BIG_ENDIAN": int(format.byte_order == "big"),
        "INDEX_BITS": format.index_field.bits,
        "SCALES_ALPHA": int(format.opaque_alpha != 0xFF),
    }
    for channel, field in zip(("RED", "GREEN", "BLUE", "ALPHA"), format.channels, strict=True):
        defines[f"{channel}_SHIFT"] = field.shift
        defines[f"{channel}_BITS"] = field.bits
    return defines


def _tuning_defines(tuning: Tuning) -> dict[str, int | str]:
    return {
        "GROUP_SIZE": tuning.group_size,
        "WIDE_STORES": int(tuning.wide_stores),
        "CLUTS_AS_UNIFORMS": int(tuning.cluts_as_uniforms),
        "FIRST_CLUT_BLOCK": FIRST_CLUT_BLOCK,
        "CLUT_BLOCKS": CLUT_BLOCKS,
    }


def compile_shader(device: Device, source: str, purpose: str) -> "moderngl.ComputeShader":
    import moderngl

    try:
        return device.context.compute_shader(source)
    except moderngl.Error as error:
        log = " ".join(str(error).split())
        raise BackendError(f"{device.renderer} cannot compile the shader for {purpose}: {log}") from None
