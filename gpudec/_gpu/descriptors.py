"""Reduces a decoded batch to descriptors on the device, so that no texel is read back."""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gpudec._core.descriptor import CELLS, Descriptor, describe, texels_in_cells
from gpudec._core.format import divide_up
from gpudec._gpu import glsl
from gpudec._gpu.buffers import StorageBuffer
from gpudec._gpu.kernels import compile_shader
from gpudec._gpu.passes import DecodePasses
from gpudec._gpu.readback import Staging

_SUMS, _JOBS = 0, 1  # storage-buffer bindings; the texels stay at theirs
_TEXELS_IN_A_JOB = 1 << 18
_SUMS_SIZE = CELLS * CELLS * 4 * 4
_SAMPLE_SIZES = ((700, 403), (64, 32), (5, 3))  # the first takes two jobs


class DecodedLevel(NamedTuple):
    first_texel: int
    width: int
    height: int


class Describer:
    """Its context must be current."""

    def __init__(self, passes: DecodePasses, staging: Staging) -> None:
        self._passes = passes
        self._staging = staging
        self._shader = compile_shader(passes.device, glsl.source("describe.comp"), "descriptors")
        self._jobs = StorageBuffer(passes.device.context, _JOBS)
        self._sums = StorageBuffer(passes.device.context, _SUMS)
        self._is_trusted = False

    def check(self) -> None:
        """Against numpy, once. It overwrites the texels."""
        for width, height in () if self._is_trusted else _SAMPLE_SIZES:
            noise = np.frombuffer(random.Random(0).randbytes(width * height * 4), np.uint8).reshape(height, width, 4)
            self._passes.texels.fill(noise)
            if not np.array_equal(self.describe([DecodedLevel(0, width, height)])[0], describe(noise)):
                raise self._passes.device.wrong_result("descriptors")
        self._is_trusted = True

    def describe(self, levels: Iterable[DecodedLevel]) -> Descriptor:
        """Of levels that the texel kernels have just written."""
        jobs: list[tuple[int, ...]] = []
        first_jobs, counts = [], []
        for first_texel, width, height in levels:
            first_jobs.append(len(jobs))
            counts.append(texels_in_cells(width, height))
            share_count = divide_up(width * height, _TEXELS_IN_A_JOB)
            for share in range(share_count):
                jobs.append((first_texel, width, height, share, share_count))

        self._jobs.fill(np.array(jobs, glsl.record_type("describe.comp", "DescribeJob")))
        self._sums.reserve(len(jobs) * _SUMS_SIZE)
        self._shader.run(len(jobs))
        self._passes.device.context.memory_barrier()
        sums = self._staging.read(self._sums.buffer, len(jobs) * _SUMS_SIZE).view("<u4").reshape(-1, CELLS, CELLS, 4)
        if len(jobs) > len(first_jobs):
            sums = np.add.reduceat(sums, first_jobs, dtype=np.uint64)
        means: Descriptor = sums / np.array(counts)
        return means

    def release(self) -> None:
        self._shader.release()
        self._jobs.release()
        self._sums.release()
