"""Reduces a decoded batch to descriptors on the device, so that no texel is read back."""

import numpy as np

from gpudec._core.descriptor import CELLS, Descriptor, texels_in_cells
from gpudec._core.format import divide_up
from gpudec._gpu import glsl
from gpudec._gpu.buffers import StorageBuffer
from gpudec._gpu.device import Device
from gpudec._gpu.kernels import compile_shader
from gpudec._gpu.plan import Batch
from gpudec._gpu.readback import StagedReadback

_SUMS, _JOBS = 0, 1  # storage-buffer bindings; the texels stay at theirs
_TEXELS_IN_A_JOB = 1 << 18
_SUMS_SIZE = CELLS * CELLS * 4 * 4


class Describer:
    """Its context must be current."""

    def __init__(self, device: Device) -> None:
        self._context = device.context
        self._shader = compile_shader(device, glsl.source("describe.comp"), "descriptors")
        self._jobs = StorageBuffer(device.context, _JOBS)
        self._readback = StagedReadback(device, _SUMS)

    def describe(self, batch: Batch) -> Descriptor:
        """Of each texture's level 0, which the texel kernels have just written."""
        jobs: list[tuple[int, ...]] = []
        first_jobs, counts, first_texel = [], [], 0
        for template in batch.templates:
            height, width, _ = template.outputs[0].shape
            first_jobs.append(len(jobs))
            counts.append(texels_in_cells(width, height))
            turn_count = divide_up(width * height, _TEXELS_IN_A_JOB)
            for turn in range(turn_count):
                jobs.append((first_texel, width, height, turn, turn_count))
            first_texel += template.output_size // 4

        self._jobs.fill(np.array(jobs, glsl.record_type("describe.comp", "DescribeJob")))
        self._readback.bind_output(len(jobs) * _SUMS_SIZE)
        self._shader.run(len(jobs))
        self._context.memory_barrier()
        sums = self._readback.finish(self._readback.start()).view("<u4").reshape(-1, CELLS, CELLS, 4)
        if len(jobs) > len(first_jobs):
            sums = np.add.reduceat(sums, first_jobs, dtype=np.uint64)
        means: Descriptor = sums / np.array(counts)
        return means

    def release(self) -> None:
        self._shader.release()
        self._jobs.release()
        self._readback.release()
