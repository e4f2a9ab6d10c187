"""Trusts no driver, as some miscompile integer code: a kernel must match numpy on noise before it is used."""

import random
from collections.abc import Iterator

import numpy as np

from gpudec._consoles.decode import codec_for, decode_level, texture_clut
from gpudec._consoles.registry import CONSOLES
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes
from gpudec._core.format import Format, packed_format
from gpudec._core.layout import Clut, Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.palette import GREY_ENTRY, RGBA_ENTRY
from gpudec._core.texture import TextureRecord
from gpudec._gpu.kernels import ClutKernel, Kernel, TexelKernel, texel_kernel
from gpudec._gpu.passes import DecodePasses
from gpudec._gpu.plan import CLUT_BYTES, Batch, Plan, template_for
from gpudec._gpu.readback import Staging

PLAIN_INDEX = packed_format("index", "", "little", "i8")  # of no console
_ALPHA_MODES: tuple[Alpha, ...] = ("scaled", "raw", "opaque")
_PLAIN_CLUT = Clut(RGBA_ENTRY, 256, 0, CLUT_BYTES)


class KernelChecker:
    """Its context must be current. A check overwrites the passes' buffers, so it comes before a batch is loaded."""

    def __init__(self, passes: DecodePasses, staging: Staging) -> None:
        self._passes = passes
        self._staging = staging
        self._trusted: set[Kernel] = set()

    def check_kernels_of(self, plan: Plan) -> None:
        for dispatch in plan.dispatches:
            self.check(dispatch.kernel)

    def check(self, kernel: Kernel) -> None:
        if kernel in self._trusted:
            return
        is_right = self._expands_cluts(kernel) if isinstance(kernel, ClutKernel) else self._decodes_texels(kernel)
        if not is_right:
            raise self._passes.device.wrong_result(kernel.name)
        self._trusted.add(kernel)

    def _expands_cluts(self, kernel: ClutKernel) -> bool:
        cluts = [clut for clut in _sample_cluts(kernel.format) if clut.order == kernel.order]
        batch, plan = self._load([Layout("sample", PLAIN_INDEX, (Level(0, 1, 1, 1),), clut) for clut in cluts])
        self._passes.run(plan, ClutKernel)
        expanded = self._staging.read(self._passes.cluts.buffer, plan.clut_count * CLUT_BYTES)
        return np.array_equal(expanded, _cluts_by_numpy(batch))

    def _decodes_texels(self, kernel: TexelKernel) -> bool:
        """numpy supplies the CLUTs, so that no other kernel is needed."""
        layouts = [layout for layout in _sample_layouts(kernel.format) if _kernel_of(layout) == kernel]
        has_cluts = kernel.format.index_field.bits > 0
        batch, plan = self._load([layout.with_clut(_PLAIN_CLUT if has_cluts else None) for layout in layouts])
        if has_cluts:
            self._passes.cluts.buffer.write(_cluts_by_numpy(batch))
        self._passes.texels.reserve(plan.output_size)
        self._passes.run(plan, TexelKernel)
        results = batch.cut_into_levels(self._staging.read(self._passes.texels.buffer, plan.output_size))
        return all(np.array_equal(levels[0], decode_level(texture, 0, alpha)) for texture, levels, alpha in results)

    def _load(self, layouts: list[Layout]) -> tuple[Batch, Plan]:
        """Each in every alpha mode, with other noise."""
        assert layouts, "a console's codec must have a sample for each of its kernels"
        batch, noise = Batch(self._passes.limits, self._passes.limits.storage_bytes), random.Random(0)
        for layout in layouts:
            size = max(layout.levels[0].end, layout.clut.end if layout.clut else 0)
            for alpha in _ALPHA_MODES:
                texture = TextureRecord(Origin(""), layout, noise.randbytes(size))
                batch.add(texture, alpha, template_for(texture, alpha, False))
        plan = batch.plan()
        self._passes.load(plan, batch.stored_parts())
        return batch, plan


def every_kernel() -> Iterator[Kernel]:
    """That any texture can need to be decoded."""
    entries = [RGBA_ENTRY, GREY_ENTRY, *(entry for console in CONSOLES.values() for entry in console.palette_entries)]
    for entry in entries:
        yield from dict.fromkeys(ClutKernel(entry, clut.order) for clut in _sample_cluts(entry))
    for console in CONSOLES.values():
        for format in console.formats:
            yield from dict.fromkeys(map(_kernel_of, _sample_layouts(format)))


def _sample_cluts(entry: Format) -> list[Clut]:
    return codec_for(entry.console).sample_cluts(entry)


def _sample_layouts(format: Format) -> list[Layout]:
    return codec_for(format.console).sample_layouts(format)


def _kernel_of(layout: Layout) -> TexelKernel:
    return texel_kernel(layout.format, layout.levels[0])


def _cluts_by_numpy(batch: Batch) -> Bytes:
    cluts = map(texture_clut, batch.textures, batch.alphas)
    return np.concatenate([clut[:256] for clut in cluts if clut is not None]).view(np.uint8)
