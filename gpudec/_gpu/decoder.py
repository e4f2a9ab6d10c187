"""Runs decode.comp over batches, into arrays or into GL textures."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from gpudec._gpu import glsl, plan, textures
from gpudec._gpu.buffers import Limits, StorageBuffer
from gpudec._gpu.device import Device
from gpudec._gpu.plan import Batch, Request
from gpudec._model.errors import BackendError
from gpudec._model.texture import Decoded

if TYPE_CHECKING:
    import moderngl

BATCH_BUDGET = 16 << 20


def compile_kernel(device: Device, name: str) -> "moderngl.ComputeShader":
    try:
        return device.context.compute_shader(glsl.source(name))
    except Exception as error:  # moderngl.Error, which cannot be named without importing moderngl
        raise BackendError(f"{device.renderer} cannot compile {name}: {' '.join(str(error).split())}") from None


class GpuDecoder:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.budget = BATCH_BUDGET
        with device.current():
            self.limits = Limits.of(device.context)
            self._kernel = compile_kernel(device, "decode.comp")
            self._buffers = [StorageBuffer(device.context, binding) for binding in range(4)]
            self._stored, self._jobs, self._tiles, self._rgba = self._buffers
            self._level = device.context.buffer(reserve=16, dynamic=True)

    def decode(self, requests: Iterable[Request]) -> Iterator[Decoded]:
        for batch in self._batches(requests):
            if batch.requests[0].fits(self.limits):
                yield from self._read_back(batch)
            else:
                yield self._decode_in_strips(batch.requests[0])

    def upload(self, requests: Iterable[Request]) -> list["moderngl.Texture"]:
        uploaded = []
        for batch in self._batches(requests):
            with self.device.current():
                targets = [
                    textures.allocate(self.device.context, texture.width, texture.height, len(template.outputs))
                    for texture, _, template in batch.requests
                ]
                if batch.requests[0].fits(self.limits):
                    self._fill_textures(batch, targets)
                else:
                    for number, top, strip in plan.strips(batch.requests[0]):
                        self.run(self._alone(strip))
                        self._copy_level(0, strip.template.outputs[0][1], targets[0], number, top)
                self.device.check()
            uploaded += targets
        return uploaded

    def run(self, batch: Batch) -> None:
        jobs, job_of_tile = batch.tables()
        self._stored.fill_joined(batch.stored())
        self._jobs.fill(jobs)
        self._tiles.fill(job_of_tile)
        self._rgba.reserve(batch.output_size)
        self.dispatch(batch)

    def dispatch(self, batch: Batch) -> None:
        self._kernel.run(batch.tiles)
        self.device.context.memory_barrier()

    def release(self) -> None:
        with self.device.current():
            self._kernel.release()
            self._level.release()
            for buffer in self._buffers:
                buffer.release()

    def _batches(self, requests: Iterable[Request]) -> Iterator[Batch]:
        """If `requests` raises, what came before is decoded first."""
        batch = Batch(self.limits, self.budget)
        try:
            for request in requests:
                if not batch.add(request):
                    yield batch
                    batch = self._alone(request)
        except Exception:
            if batch.requests:
                yield batch
            raise
        if batch.requests:
            yield batch

    def _alone(self, request: Request) -> Batch:
        batch = Batch(self.limits, self.budget)
        batch.add(request)
        return batch

    def _read_back(self, batch: Batch) -> list[Decoded]:
        rgba = np.empty(batch.output_size, np.uint8)  # new each time: the caller keeps views of it
        with self.device.current():
            self.run(batch)
            self._rgba.buffer.read_into(rgba, size=batch.output_size)
            self.device.check()
        decoded, start = [], 0
        for texture, alpha, template in batch.requests:
            levels = [np.ndarray(shape, np.uint8, rgba, start + offset) for offset, shape in template.outputs]
            decoded.append(Decoded(texture, tuple(levels), alpha))
            start += template.output_size
        return decoded

    def _decode_in_strips(self, whole: Request) -> Decoded:
        levels = tuple(np.empty(shape, np.uint8) for _, shape in whole.template.outputs)
        for number, top, strip in plan.strips(whole):
            rows = self._read_back(self._alone(strip))[0].levels[0]
            levels[number][top : top + len(rows)] = rows
        return Decoded(whole.texture, levels, whole.alpha)

    def _fill_textures(self, batch: Batch, targets: list["moderngl.Texture"]) -> None:
        self.run(batch)
        start = 0
        for request, target in zip(batch.requests, targets, strict=True):
            for number, (offset, shape) in enumerate(request.template.outputs):
                self._copy_level(start + offset, shape, target, number, 0)
            start += request.template.output_size

    def _copy_level(
        self, start: int, shape: tuple[int, int, int], target: "moderngl.Texture", number: int, top: int
    ) -> None:
        """On the device, through a second buffer: moderngl fills a texture only from a buffer's start."""
        height, width, _ = shape
        size = width * height * 4
        if size > self._level.size:
            self._level.orphan(size)
        self.device.context.copy_buffer(self._level, self._rgba.buffer, size, read_offset=start)
        target.write(self._level, viewport=(0, top, width, height), level=number)
