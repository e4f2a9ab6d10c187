"""The two passes that decode a batch: CLUTs, then texels. Everything here needs its context to be current."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gpudec._gpu.buffers import StorageBuffer, query_limits
from gpudec._gpu.device import Device
from gpudec._gpu.kernels import ClutKernel, Kernel, TexelKernel, compile_shader
from gpudec._gpu.plan import CLUT_BYTES, Plan, StoredPart
from gpudec._gpu.tuning import CLUT_BLOCKS, CLUTS_IN_A_BLOCK, FIRST_CLUT_BLOCK, tuning_for

if TYPE_CHECKING:
    import moderngl

STORED, JOBS, TEXELS, CLUTS = range(4)  # storage-buffer bindings


class DecodePasses:
    """The caller binds the output, to `TEXELS`. `texels` is there for output that stays on the device."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.tuning = tuning_for(device)
        self.limits = query_limits(device.context, self.tuning)
        self.cluts = StorageBuffer(device.context, CLUTS)
        self.texels = StorageBuffer(device.context, TEXELS)
        self._stored = StorageBuffer(device.context, STORED)
        self._jobs = StorageBuffer(device.context, JOBS)
        self._shaders: dict[Kernel, moderngl.ComputeShader] = {}

    def load(self, plan: Plan, stored_parts: Iterable[StoredPart]) -> None:
        """Uploads the jobs, and the stored bytes straight from where they are."""
        self._stored.reserve(plan.stored_size)
        for data, offset in stored_parts:
            self._stored.buffer.write(data, offset)
        self.load_jobs(plan)

    def load_jobs(self, plan: Plan) -> None:
        self._jobs.fill(plan.jobs)
        if self.tuning.cluts_as_uniforms:
            block_size = CLUTS_IN_A_BLOCK * CLUT_BYTES
            self.cluts.reserve(CLUT_BLOCKS * block_size)
            for block in range(CLUT_BLOCKS):
                self.cluts.buffer.bind_to_uniform_block(FIRST_CLUT_BLOCK + block, block * block_size, block_size)
        else:
            self.cluts.reserve(plan.clut_count * CLUT_BYTES)

    def run(self, plan: Plan, kind: type[ClutKernel | TexelKernel]) -> None:
        """One pass. Something always reads what it writes, so a barrier follows."""
        for kernel, first_job, job_count in plan.dispatches:
            if isinstance(kernel, kind):
                shader = self._shader(kernel)
                shader["first_job"] = first_job
                shader.run(job_count)
        self.device.context.memory_barrier()

    def release(self) -> None:
        for shader in self._shaders.values():
            shader.release()
        for buffer in (self._stored, self._jobs, self.cluts, self.texels):
            buffer.release()

    def _shader(self, kernel: Kernel) -> "moderngl.ComputeShader":
        if kernel not in self._shaders:
            self._shaders[kernel] = compile_shader(self.device, kernel.source(self.tuning), kernel.name)
        return self._shaders[kernel]
