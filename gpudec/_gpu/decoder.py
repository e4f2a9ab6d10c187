"""Runs the decoding kernels over batches, into arrays or into GL textures."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from gpudec._consoles.registry import applied_alpha
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.descriptor import Descriptor, describe
from gpudec._core.texture import DecodedRecord, TextureRecord
from gpudec._gpu import textures as gl_textures
from gpudec._gpu.check import KernelChecker
from gpudec._gpu.descriptors import DecodedLevel, Describer
from gpudec._gpu.device import Device
from gpudec._gpu.kernels import ClutKernel, TexelKernel
from gpudec._gpu.passes import STORED, TEXELS, DecodePasses
from gpudec._gpu.plan import Batch, Plan, StoredPart, strips, template_for, too_large
from gpudec._gpu.png.check import deflates_rightly
from gpudec._gpu.png.passes import PngPasses
from gpudec._gpu.png.plan import Mode, PngPlan
from gpudec._gpu.png.streams import Deflated
from gpudec._gpu.raw_gl import RawGl
from gpudec._gpu.readback import Staging, Transfer, open_readback
from gpudec._gpu.window import FileWindow

if TYPE_CHECKING:
    import moderngl

BATCH_BUDGET = 30 << 20  # glibc's malloc reuses blocks under 32 MiB, and maps larger ones afresh each time


class GpuDecoder:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.budget = BATCH_BUDGET
        self._describer: Describer | None = None
        self._png: PngPasses | None = None
        self._trusted_modes: set[tuple[Mode, bool]] = set()
        with device.current():
            self.passes = DecodePasses(device)
            self.limits = self.passes.limits
            self.staging = Staging(device, self.passes.tuning)
            self.checker = KernelChecker(self.passes, self.staging)
            self.readback = open_readback(device, self.passes.tuning, TEXELS, self.staging)
            self._gl = RawGl(device.context)

    def decode(self, textures: Iterable[TextureRecord], alpha: Alpha, mips: bool) -> Iterator[DecodedRecord]:
        """A batch is read back only once the next has been started, so that the device and the host work at once."""
        under_way: deque[tuple[Batch, Transfer]] = deque()
        batches = self._batches(textures, alpha, mips)
        try:
            while True:
                try:
                    batch = next(batches, None)
                except Exception:  # of the caller's iterator: what came before it is still theirs
                    while under_way:
                        yield from self._finish(*under_way.popleft())
                    raise
                fits = batch is not None and batch.templates[0].fits(self.limits)
                if batch and fits:
                    under_way.append((batch, self._start(batch)))
                while len(under_way) > (1 if fits else 0):
                    yield from self._finish(*under_way.popleft())
                if batch is None:
                    return
                if not fits:
                    yield self._decode_in_strips(batch, mips)
        finally:
            for _, transfer in under_way:
                self.readback.abandon(transfer)

    def upload(self, textures: Iterable[TextureRecord], alpha: Alpha, mips: bool) -> list["moderngl.Texture"]:
        uploaded: list[moderngl.Texture] = []
        try:
            for batch in self._batches(textures, alpha, mips):
                with self.device.current():
                    if batch.templates[0].fits(self.limits):
                        uploaded += self._upload_batch(batch)
                    else:
                        uploaded.append(self._upload_in_strips(batch, mips))
                    self.device.check()
        except BaseException:
            with self.device.current():
                for texture in uploaded:
                    texture.release()
            raise
        return uploaded

    def upload_from(self, window: FileWindow, texture: TextureRecord, alpha: Alpha) -> "moderngl.Texture":
        """For a texture of one level whose bytes are in the window already."""
        batch = self._batch_of(texture, applied_alpha(texture, alpha))
        plan, template = batch.plan(), batch.templates[0]
        with self.device.current():
            self.checker.check_kernels_of(plan)
            window.adopt(plan, texture, template.lead)
            window.buffer.bind_to_storage_buffer(STORED)
            self.passes.load_jobs(plan)
            self.passes.texels.reserve(plan.output_size)
            self.dispatch(plan)
            output = self.passes.texels.buffer
            uploaded = gl_textures.from_buffer(self.device.context, self._gl, output, 0, template.outputs)
            self.device.check()
        return uploaded

    def describe(self, textures: Iterable[TextureRecord]) -> Iterator[Descriptor]:
        """A stack of descriptors for each batch."""
        for batch in self._batches(textures, "auto", False):
            if not batch.templates[0].fits(self.limits):
                yield describe(self._decode_in_strips(batch, False).levels[0])[None]
                continue
            with self.device.current():
                describer = self.checked_describer()
                self._run_for_textures(batch)
                descriptors = describer.describe(_first_levels(batch))
                self.device.check()
            yield descriptors

    def deflate_batch(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> Deflated:
        with self.device.current():
            modes = [mode for mode in Mode if plan.band_counts[mode]]
            passes = self.checked_png_passes(modes, is_flipped=plan.is_flipped)
            deflated = passes.deflate_batch(plan, stored_parts)
            self.device.check()
        return deflated

    def checked_png_passes(self, modes: Iterable[Mode], *, is_flipped: bool) -> PngPasses:
        self._png = self._png or PngPasses(self.passes, self.staging, self.checker)
        for mode in modes:
            is_trusted = (mode, is_flipped) in self._trusted_modes
            if not is_trusted and not deflates_rightly(mode, self._png, is_flipped=is_flipped):
                raise self.device.wrong_result("PNG streams")
            self._trusted_modes.add((mode, is_flipped))
        return self._png

    def checked_describer(self) -> Describer:
        self._describer = self._describer or Describer(self.passes, self.staging)
        self._describer.check()
        return self._describer

    def load_batch(self, batch: Batch) -> Plan:
        plan = batch.plan()
        self.checker.check_kernels_of(plan)
        self.passes.load(plan, batch.stored_parts())
        return plan

    def dispatch(self, plan: Plan) -> None:
        self.passes.run(plan, ClutKernel)
        self.passes.run(plan, TexelKernel)

    def release(self) -> None:
        with self.device.current():
            self.readback.release()
            if self._describer:
                self._describer.release()
            if self._png:
                self._png.release()
            self.passes.release()
            self.staging.release()

    def _batches(self, textures: Iterable[TextureRecord], alpha: Alpha, mips: bool) -> Iterator[Batch]:
        """A texture past the device's limits is alone in its batch. An error comes after the textures before it."""
        batch = Batch(self.limits, self.budget)
        try:
            for texture in textures:
                applied = applied_alpha(texture, alpha)
                template = template_for(texture, applied, mips)
                if not batch.add(texture, applied, template):
                    yield batch
                    batch = Batch(self.limits, self.budget)
                    batch.add(texture, applied, template)
        except Exception:
            if batch.textures:
                yield batch
            raise
        if batch.textures:
            yield batch

    def _start(self, batch: Batch) -> Transfer:
        with self.device.current():
            plan = self.load_batch(batch)
            self.readback.bind_output(plan.output_size)
            self.dispatch(plan)
            self.device.check()
            return self.readback.start()

    def _finish(self, batch: Batch, transfer: Transfer) -> list[DecodedRecord]:
        with self.device.current():
            output = self.readback.finish(transfer)
            self.device.check()
        return batch.cut_into_levels(output)

    def _decode_in_strips(self, batch: Batch, mips: bool) -> DecodedRecord:
        texture, alpha, template = batch.textures[0], batch.alphas[0], batch.templates[0]
        levels = tuple(np.empty(output.shape, np.uint8) for output in template.outputs)
        for number, top, strip in strips(texture, mips):
            alone = self._batch_of(strip, alpha)
            rows: Rgba = self._finish(alone, self._start(alone))[0].levels[0]
            levels[number][top : top + len(rows)] = rows
        return DecodedRecord(texture, levels, alpha)

    def _batch_of(self, strip: TextureRecord, alpha: Alpha) -> Batch:
        batch = Batch(self.limits, self.budget)
        template = template_for(strip, alpha, False)
        if not template.fits(self.limits):
            raise too_large(strip)
        batch.add(strip, alpha, template)
        return batch

    def _run_for_textures(self, batch: Batch) -> "moderngl.Buffer":
        plan = self.load_batch(batch)
        self.passes.texels.reserve(plan.output_size)
        self.dispatch(plan)
        return self.passes.texels.buffer

    def _upload_batch(self, batch: Batch) -> Iterator["moderngl.Texture"]:
        output, start = self._run_for_textures(batch), 0
        for template in batch.templates:
            yield gl_textures.from_buffer(self.device.context, self._gl, output, start, template.outputs)
            start += template.output_size

    def _upload_in_strips(self, batch: Batch, mips: bool) -> "moderngl.Texture":
        texture, level_count = batch.textures[0], len(batch.templates[0].outputs)
        target = gl_textures.allocate(self.device.context, texture.width, texture.height, level_count)
        for number, top, strip in strips(texture, mips):
            output = self._run_for_textures(self._batch_of(strip, batch.alphas[0]))
            target.write(output, viewport=(0, top, strip.width, strip.height), level=number)
        return target


def _first_levels(batch: Batch) -> Iterator[DecodedLevel]:
    first_texel = 0
    for template in batch.templates:
        height, width, _ = template.outputs[0].shape
        yield DecodedLevel(first_texel, width, height)
        first_texel += template.output_size // 4
