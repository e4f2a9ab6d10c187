"""What goes into a batch, and where. No OpenGL here."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes
from gpudec._core.errors import BackendError, located
from gpudec._core.format import Format, divide_up, round_up
from gpudec._core.layout import ROWS, Clut, Layout, Level
from gpudec._core.texture import DecodedRecord, TextureRecord
from gpudec._gpu import glsl
from gpudec._gpu.buffers import Limits
from gpudec._gpu.kernels import ClutKernel, Kernel, texel_kernel

DECODE_JOB = glsl.record_type("common/job.glsl", "DecodeJob")
CLUT_BYTES = 256 * 4  # once expanded
QUAD_BYTES = 16
READ_AHEAD = 80  # a kernel may read this many bytes past the last level
_MOST_TEXELS_AT_ONCE = 32  # and write the rest of this many texels past a level's end
_STRIP_ROWS = 128  # a whole number of bands in every order, so that a strip is contiguous in the file

# Batches sort their jobs by kernel, for which they need a number. CLUT kernels have negative ones, so they run first.
_KERNEL_NUMBERS: dict[Kernel, int] = {}
_KERNELS_BY_NUMBER: dict[int, Kernel] = {}
_NUMBERING = threading.Lock()  # each thread may have a Decoder


StoredPart: TypeAlias = tuple[bytes | memoryview, int]  # a file's own bytes, and their offset in the buffer


class LevelOutput(NamedTuple):
    offset: int  # in bytes, from the texture's first
    shape: tuple[int, int, int]


class Template(NamedTuple):
    """A texture's jobs as if it were alone in its batch. Textures with equal headers share one."""

    jobs: bytes
    kernel_numbers: bytes  # an int16 for each job
    job_count: int
    lead: int  # bytes to leave free in front, so that level 0 starts on a word
    used: int  # how many of the texture's bytes go up
    stored_size: int
    output_size: int
    clut_count: int
    footprint: int  # the most that it takes of any one buffer
    outputs: tuple[LevelOutput, ...]

    def fits(self, limits: Limits) -> bool:
        largest = max(self.stored_size + READ_AHEAD, self.footprint)
        return largest <= limits.storage_bytes and self.job_count <= limits.work_groups


class Dispatch(NamedTuple):
    kernel: Kernel
    first_job: int
    job_count: int


class Plan(NamedTuple):
    jobs: NDArray[np.void]  # sorted by kernel
    dispatches: list[Dispatch]  # those for CLUTs first
    stored_size: int
    output_size: int
    clut_count: int


class Batch:
    """Textures for one upload, and one dispatch of each kernel that they need."""

    def __init__(self, limits: Limits, budget: int) -> None:
        self.textures: list[TextureRecord] = []
        self.alphas: list[Alpha] = []
        self.templates: list[Template] = []
        self._bytes_left = min(budget, limits.storage_bytes - READ_AHEAD)
        self._jobs_left = min(limits.work_groups, limits.storage_bytes // DECODE_JOB.itemsize)
        self._cluts_left = limits.cluts

    def add(self, texture: TextureRecord, alpha: Alpha, template: Template) -> bool:
        """False if there is no room, and then the batch is closed. An empty one takes anything."""
        self._bytes_left -= template.footprint
        self._jobs_left -= template.job_count
        self._cluts_left -= template.clut_count
        if (self._bytes_left < 0 or self._jobs_left < 0 or self._cluts_left < 0) and self.textures:
            return False
        self.textures.append(texture)
        self.alphas.append(alpha)
        self.templates.append(template)
        return True

    def stored_parts(self) -> Iterator[StoredPart]:
        start = 0
        for texture, template in zip(self.textures, self.templates, strict=True):
            yield memoryview(texture.data)[: template.used], start + template.lead
            if texture.given_palette:
                yield texture.given_palette.bytes_for(texture.palette_size), start + template.lead + template.used
            start += template.stored_size

    def plan(self) -> Plan:
        templates = self.templates
        jobs = np.frombuffer(bytearray().join([template.jobs for template in templates]), DECODE_JOB)
        sizes = np.array([(each.stored_size, each.output_size // QUAD_BYTES, each.clut_count) for each in templates])
        ends = sizes.cumsum(axis=0)
        starts = (ends - sizes).astype(np.uint32)
        source, target, clut = starts.repeat([template.job_count for template in templates], axis=0).T
        jobs["source"] += source
        jobs["target"] += target
        jobs["clut"] += clut

        numbers = np.frombuffer(b"".join([template.kernel_numbers for template in templates]), np.int16)
        order = numbers.argsort(kind="stable")
        dispatches, first_job = [], 0
        for number, count in sorted(Counter(numbers.tolist()).items()):
            dispatches.append(Dispatch(_KERNELS_BY_NUMBER[number], first_job, count))
            first_job += count
        stored_size, quad_count, clut_count = ends[-1].tolist()
        return Plan(jobs.take(order), dispatches, stored_size + READ_AHEAD, quad_count * QUAD_BYTES, clut_count)

    def cut_into_levels(self, output: Bytes) -> list[DecodedRecord]:
        decoded, start = [], 0
        for texture, alpha, template in zip(self.textures, self.alphas, self.templates, strict=True):
            levels = [np.ndarray(shape, np.uint8, output, start + offset) for offset, shape in template.outputs]
            decoded.append(DecodedRecord(texture, tuple(levels), alpha))
            start += template.output_size
        return decoded


def template_for(texture: TextureRecord, alpha: Alpha, mips: bool) -> Template:
    """`alpha` is a mode as applied."""
    given = texture.given_palette.clut_for(texture.palette_size).at_start() if texture.given_palette else None
    return _make_template(texture.layout, given, alpha, mips)


def strips(texture: TextureRecord, mips: bool) -> Iterator[tuple[int, int, TextureRecord]]:
    """A texture too large for the device, as (level, top row, a texture of just those rows)."""
    layout = texture.layout
    clut_data = texture.data[layout.clut.offset : layout.clut.end] if layout.clut else b""
    bare_layout = Layout(layout.container, layout.format, (), layout.clut.at_start() if layout.clut else None)
    for number, level in enumerate(layout.levels if mips else layout.levels[:1]):
        if level.order.band_height is None or level.stored_width:
            yield number, 0, texture.with_layout(layout.with_levels((level,)))
            continue
        for top in range(0, level.height, _STRIP_ROWS):
            bottom = min(top + _STRIP_ROWS, level.height)
            start, end = (level.offset + _size_of_rows(layout.format, level, rows) for rows in (top, bottom))
            strip = Level(len(clut_data), end - start, level.width, bottom - top, level.order)
            data = clut_data + texture.data[start:end]
            yield number, top, texture.with_layout(bare_layout.with_levels((strip,))).with_data(data)


def too_large(strip: TextureRecord) -> BackendError:
    reason = f"{strip.width}x{strip.height} in this order is past the device's limit; use the cpu backend"
    return located(BackendError(reason), strip.origin)


def _size_of_rows(format: Format, level: Level, rows: int) -> int:
    if level.order == ROWS:
        return format.size_of(level.width, rows)
    band_height = level.order.band_height or level.height
    return level.size // divide_up(level.height, band_height) * divide_up(rows, band_height)


@lru_cache(maxsize=1024)
def _make_template(layout: Layout, given_clut: Clut | None, alpha: Alpha, mips: bool) -> Template:
    levels = layout.levels if mips else layout.levels[:1]
    clut = given_clut or layout.clut
    assert clut or not layout.format.index_field.bits, "the caller must supply a missing palette"
    _, used = layout.extent(len(levels))
    if layout.clut and not given_clut:
        used = max(used, layout.clut.end)
    lead = -levels[0].offset % 4
    stored_size = round_up(lead + used + (given_clut.end if given_clut else 0), 4)

    jobs_by_kernel: list[tuple[Kernel, NDArray[np.void]]] = []
    if clut:
        job = _blank_jobs(1, clut.entry, alpha)
        job["source"] = lead + clut.offset + (used if given_clut else 0)
        job["width"] = clut.stored_count
        jobs_by_kernel.append((ClutKernel(clut.entry, clut.order), job))
    outputs, output_size = [], 0
    for level in levels:
        corners = _tile_corners(level)
        jobs = _blank_jobs(len(corners), layout.format, alpha)
        jobs["source"], jobs["target"] = lead + level.offset, output_size // QUAD_BYTES
        jobs["width"], jobs["height"], jobs["corner"] = level.width, level.height, corners
        jobs["stored_width"] = level.stored_width or level.width
        if layout.codebook:
            jobs["codebook_distance"] = level.offset - layout.codebook.offset
            jobs["codebook_count"] = layout.codebook.entry_count
        jobs_by_kernel.append((texel_kernel(layout.format, level), jobs))
        outputs.append(LevelOutput(output_size, (level.height, level.width, 4)))
        output_size += round_up(level.width * level.height, _MOST_TEXELS_AT_ONCE) * 4

    numbers = [np.full(len(jobs), _kernel_number(kernel), np.int16) for kernel, jobs in jobs_by_kernel]
    return Template(
        jobs=b"".join(jobs.tobytes() for _, jobs in jobs_by_kernel),
        kernel_numbers=np.concatenate(numbers).tobytes(),
        job_count=sum(map(len, numbers)),
        lead=lead,
        used=used,
        stored_size=stored_size,
        output_size=output_size,
        clut_count=1 if clut else 0,
        footprint=max(stored_size, output_size, CLUT_BYTES if clut else 0),
        outputs=tuple(outputs),
    )


def _blank_jobs(count: int, format: Format, alpha: Alpha) -> NDArray[np.void]:
    jobs = np.zeros(count, DECODE_JOB)
    jobs["alpha_scale"] = 128 * 255 // format.opaque_alpha if alpha == "scaled" else 128
    jobs["forced_bits"] = 0xFF000000 if alpha == "opaque" else 0
    return jobs


def _tile_corners(level: Level) -> NDArray[np.intp]:
    if level.order == ROWS:
        return np.arange(0, level.width * level.height, ROWS.tile_width)
    x = np.arange(0, level.width, level.order.tile_width)
    y = np.arange(0, level.height, level.order.tile_height)
    return np.ravel(y[:, None] << 16 | x)


def _kernel_number(kernel: Kernel) -> int:
    with _NUMBERING:
        if kernel not in _KERNEL_NUMBERS:
            count = len(_KERNEL_NUMBERS) + 1
            number = -count if isinstance(kernel, ClutKernel) else count
            _KERNEL_NUMBERS[kernel], _KERNELS_BY_NUMBER[number] = number, kernel
        return _KERNEL_NUMBERS[kernel]
