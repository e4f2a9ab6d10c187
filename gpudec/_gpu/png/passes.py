"""Runs a planned batch from its stored bytes to its zlib streams. Everything here needs its context to be current."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from gpudec._core.arrays import Bytes
from gpudec._core.format import divide_up, round_up
from gpudec._gpu import glsl
from gpudec._gpu.buffers import Limits, StorageBuffer
from gpudec._gpu.check import KernelChecker
from gpudec._gpu.kernels import ClutKernel, TexelKernel, compile_shader
from gpudec._gpu.passes import DecodePasses
from gpudec._gpu.plan import StoredPart
from gpudec._gpu.png.codes import CODE, MODELS, code_record
from gpudec._gpu.png.plan import BAND, PICTURE, Mode, PngPlan
from gpudec._gpu.png.streams import Deflated
from gpudec._gpu.readback import Staging
from gpudec._gpu.tuning import Tuning

if TYPE_CHECKING:
    import moderngl

_PICTURES, _BANDS, _CODES, _SCRATCH, _LITERALS, _OWN = 0, 1, 4, 5, 6, 7  # bindings; each pass has a use for the last
_BANDS_AT_ONCE = 2048  # it bounds the tables' memory, and a dispatch's time: Windows resets a GPU after 2 seconds
_LITERALS_SIZE = 256 * 8  # of one CLUT
_SPARE_TEXELS_SIZE = 16

_RUN_SLOT_BITS = {Mode.FROM_COLOURS: 10, Mode.FROM_KEYS: 10, Mode.TO_INDICES: 10}
_TEXEL_SLOTS = {Mode.FROM_COLOURS: 1024, Mode.FROM_KEYS: 256, Mode.TO_INDICES: 0}


def shader_source(name: str, tuning: Tuning, mode: Mode = Mode.FROM_KEYS) -> str:
    defines = {
        "GROUP_SIZE": tuning.band_group_size if name == "bands" else tuning.group_size,
        "PRIVATE_TABLES": int(tuning.private_tables),
        "RUN_SLOT_BITS": _RUN_SLOT_BITS[mode],
        "TEXEL_SLOTS": _TEXEL_SLOTS[mode],
        mode.name: 1,
    }
    return glsl.source(f"png/{name}.comp", defines)


class PngPasses:
    def __init__(self, decoding: DecodePasses, staging: Staging, checker: KernelChecker) -> None:
        context = self._context = decoding.device.context
        self._decoding = decoding
        self._staging = staging
        self._checker = checker
        self._shaders: dict[tuple[str, Mode], moderngl.ComputeShader] = {}
        self._pictures = StorageBuffer(context, _PICTURES)
        self._bands = StorageBuffer(context, _BANDS)
        self._codes = StorageBuffer(context, _CODES)
        self._scratch = StorageBuffer(context, _SCRATCH)
        self._literals = StorageBuffer(context, _LITERALS)
        self._key_jobs = StorageBuffer(context, _OWN)
        self._tables = StorageBuffer(context, _OWN)
        self._words_taken = StorageBuffer(context, _OWN)
        self._output = StorageBuffer(context, _OWN)

    @property
    def limits(self) -> Limits:
        return self._decoding.limits

    def deflate_batch(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> Deflated:
        """Its decoding kernels are checked first. Checking these passes is left to the caller."""
        self._checker.check_kernels_of(plan.decoding)
        self._decode(plan, stored_parts)
        self._deflate_bands(plan)
        starts, ends = self._close_streams(len(plan.pictures))
        if max(ends) > plan.scratch_size:  # every stream fits its bands' room there
            raise self._decoding.device.wrong_result("PNG streams")
        data = self._join_bands(len(plan.band_pictures), round_up(max(ends), 4))
        return Deflated(data, list(zip(starts, ends, strict=True)))

    def release(self) -> None:
        for shader in self._shaders.values():
            shader.release()
        for buffer in vars(self).values():
            if isinstance(buffer, StorageBuffer):
                buffer.release()

    def _decode(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> None:
        decoding = self._decoding
        decoding.load(plan.decoding, stored_parts)
        decoding.run(plan.decoding, ClutKernel)
        self._codes.reserve(len(MODELS) * CODE.itemsize)
        for number in set(plan.pictures["code"].tolist()):
            self._codes.buffer.write(code_record(number), number * CODE.itemsize)
        self._literals.reserve(plan.decoding.clut_count * _LITERALS_SIZE)
        if len(plan.key_jobs):
            self._key_jobs.fill(plan.key_jobs)
            self._dispatch(self._shader("keys"), len(plan.key_jobs))
        decoding.texels.reserve(plan.decoding.output_size + _SPARE_TEXELS_SIZE)
        decoding.run(plan.decoding, TexelKernel)

    def _deflate_bands(self, plan: PngPlan) -> None:
        bands = np.zeros(len(plan.band_pictures), BAND)
        bands["picture"] = plan.band_pictures
        self._bands.fill(bands)
        self._pictures.fill(plan.pictures)
        if plan.is_flipped:
            self._dispatch(self._shader("flip"), len(bands))
        self._scratch.reserve(plan.scratch_size)
        tuning, end = self._decoding.tuning, 0
        for mode, mode_count in zip(Mode, plan.band_counts, strict=True):
            start, end = end, end + mode_count
            for first in range(start, end, _BANDS_AT_ONCE):
                count = min(end - first, _BANDS_AT_ONCE)
                if not tuning.private_tables:
                    slots = (1 << _RUN_SLOT_BITS[mode]) + _TEXEL_SLOTS[mode]
                    self._tables.reserve(round_up(count, tuning.band_group_size) * slots * 4)
                shader = self._shader("bands", mode)
                shader["first_band"], shader["band_count"] = first, count
                self._dispatch(shader, divide_up(count, tuning.band_group_size))

    def _close_streams(self, count: int) -> tuple[list[int], list[int]]:
        """Returns where in the output each will start, and where it will end."""
        self._words_taken.fill(bytes(4))
        shader = self._shader("close")
        shader["picture_count"] = count
        self._dispatch(shader, divide_up(count, self._decoding.tuning.group_size))
        pictures = self._staging.read(self._pictures.buffer, count * PICTURE.itemsize).view(PICTURE)
        starts = pictures["target"].astype(np.int64) * 4
        return starts.tolist(), (starts + pictures["size"]).tolist()

    def _join_bands(self, band_count: int, size: int) -> Bytes:
        self._output.reserve(size)
        self._dispatch(self._shader("join"), band_count)
        return self._staging.read(self._output.buffer, size)

    def _dispatch(self, shader: "moderngl.ComputeShader", group_count: int) -> None:
        shader.run(group_count)
        self._context.memory_barrier()

    def _shader(self, name: str, mode: Mode = Mode.FROM_KEYS) -> "moderngl.ComputeShader":
        if (name, mode) not in self._shaders:
            source = shader_source(name, self._decoding.tuning, mode)
            self._shaders[name, mode] = compile_shader(self._decoding.device, source, f"PNG ({name})")
        return self._shaders[name, mode]
