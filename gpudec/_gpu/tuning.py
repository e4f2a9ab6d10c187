"""How the kernels reach memory on a device. Every choice gives the same bytes; docs/performance.md has the reasons."""

from typing import NamedTuple

from gpudec._gpu.device import Device

# The last eight of the uniform-buffer bindings that GL 4.3 promises, as a caller is least likely to use those.
FIRST_CLUT_BLOCK, CLUT_BLOCKS = 64, 8
CLUTS_IN_A_BLOCK = 64


class Tuning(NamedTuple):
    """The defaults are for a graphics card, and need nothing beyond GL 4.3."""

    group_size: int = 64
    band_group_size: int = 32  # a batch has few bands, and small groups spread them over more of the card
    band_texels: int = 4096
    private_tables: bool = False
    cluts_as_uniforms: bool = False
    wide_stores: bool = False
    direct_readback: bool = False

    @property
    def most_cluts(self) -> int | None:
        return CLUT_BLOCKS * CLUTS_IN_A_BLOCK if self.cluts_as_uniforms else None


def tuning_for(device: Device) -> Tuning:
    if not device.renderer.startswith("llvmpipe"):
        return Tuning()
    context = device.context
    return Tuning(
        group_size=8,  # one AVX vector
        band_group_size=8,
        band_texels=8192,
        private_tables=True,
        cluts_as_uniforms=True,
        # Older Mesa, which stops at GL 4.5, is slower with them.
        wide_stores="GL_ARB_gpu_shader_int64" in context.extensions and context.version_code >= 460,
        direct_readback="GL_AMD_pinned_memory" in context.extensions,
    )
