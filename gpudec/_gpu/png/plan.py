"""What the PNG passes are to do with a batch. No OpenGL here, so any process can plan one."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpudec._core.alpha import Alpha
from gpudec._core.format import Format, divide_up
from gpudec._core.texture import TextureRecord
from gpudec._gpu import glsl
from gpudec._gpu.buffers import Limits
from gpudec._gpu.plan import Batch, LevelOutput, Plan, Template
from gpudec._gpu.png.codes import CODE, LONGEST_LITERAL, choose_code

PICTURE = glsl.record_type("png/records.glsl", "Picture")
BAND = glsl.record_type("png/records.glsl", "Band")

BATCH_TEXELS = 6 << 20
_LEAD_TEXELS = 512
_WIDEST_WITH_LEAD = 2048  # in a wider picture, the row above is out of a match's reach
_SPARE_WORDS = CODE["header"].shape[0] + 8  # in each band, for the start and the end of a stream
_MOST_BANDS = 65535


class Mode(IntEnum):
    """shaders/png/bands.comp describes them."""

    FROM_COLOURS = 0
    FROM_KEYS = 1
    TO_INDICES = 2


class PngPlan(NamedTuple):
    decoding: Plan
    pictures: NDArray[np.void]  # one for each level, in the batch's order
    band_pictures: NDArray[np.uint32]  # the bands are in order of mode
    band_counts: list[int]  # by mode
    key_jobs: NDArray[np.uint32]  # a CLUT and a code in each row
    scratch_size: int
    is_flipped: bool  # all of them


class _Pictures(NamedTuple):
    """A texture's, as if it were alone in its batch."""

    records: bytes
    level_count: int
    band_count: int
    scratch_size: int
    mode: Mode
    code: int


class PngBatch:
    def __init__(self, limits: Limits) -> None:
        self.decoding = Batch(limits, BATCH_TEXELS * 4)
        self._pictures: list[_Pictures] = []
        self._limits = limits
        self._is_flipped = False
        self._scratch_left = limits.storage_bytes
        self._bands_left = min(limits.work_groups, _MOST_BANDS)

    @property
    def fits(self) -> bool:
        """It may not if it is one large texture."""
        first = self._pictures[0]
        has_room = first.scratch_size <= self._limits.storage_bytes and first.band_count <= self._limits.work_groups
        return has_room and self.decoding.templates[0].fits(self._limits)

    def add(
        self, texture: TextureRecord, alpha: Alpha, template: Template, *, as_indices: bool, is_flipped: bool
    ) -> bool:
        """False if there is no room, and then the batch is closed. An empty one takes anything."""
        format, in_use = texture.layout.format, texture.clut_in_use()
        colours = in_use[0].entry if in_use else format
        pictures = _pictures_of(template.outputs, format, colours, as_indices, self._limits.band_texels)
        self._scratch_left -= pictures.scratch_size
        self._bands_left -= pictures.band_count
        if self._pictures and (self._scratch_left < 0 or self._bands_left < 0 or is_flipped != self._is_flipped):
            return False
        self._is_flipped = is_flipped
        if not self.decoding.add(texture, alpha, template):
            return False
        self._pictures.append(pictures)
        return True

    def plan(self) -> PngPlan:
        pictures = np.frombuffer(bytearray().join([each.records for each in self._pictures]), PICTURE)
        counts, modes, codes = np.array([(each.level_count, each.mode.value, each.code) for each in self._pictures]).T
        texel_counts, clut_counts = np.array(
            [(each.output_size // 4, each.clut_count) for each in self.decoding.templates]
        ).T
        cluts = _starts(clut_counts)
        pictures["first_texel"] += _starts(texel_counts).repeat(counts)
        pictures["clut"] = cluts.repeat(counts)

        # Neighbouring invocations run in step, so bands of one shape go together.
        picture_modes = modes.repeat(counts)
        order = np.lexsort((pictures["height"], pictures["width"], picture_modes))
        band_counts = (pictures["height"] + pictures["band_rows"] - 1) // pictures["band_rows"]
        pictures["first_band"][order] = _starts(band_counts[order])
        scratch_words = band_counts * pictures["band_words"]
        pictures["scratch"] = _starts(scratch_words)
        return PngPlan(
            self.decoding.plan(),
            pictures,
            order.astype(np.uint32).repeat(band_counts[order]),
            [int(band_counts[picture_modes == mode].sum()) for mode in Mode],
            np.column_stack([cluts, codes])[modes != Mode.FROM_COLOURS].astype(np.uint32),
            int(scratch_words.sum()) * 4,
            self._is_flipped,
        )


def _starts(sizes: NDArray[np.integer]) -> NDArray[np.uint32]:
    """Of things that lie one after another."""
    return np.asarray(sizes.cumsum() - sizes, np.uint32)


@lru_cache(maxsize=1024)
def _pictures_of(
    levels: tuple[LevelOutput, ...], format: Format, colours: Format, as_indices: bool, band_texels: int
) -> _Pictures:
    index_bits = 0 if format.alpha.bits else format.index_field.bits  # a texel with its own alpha is taken as a colour
    mode = Mode.TO_INDICES if as_indices else Mode.FROM_KEYS if index_bits else Mode.FROM_COLOURS
    code, texel_size = choose_code(colours, index_bits, as_indices=as_indices), 1 if as_indices else 4
    records = np.zeros(len(levels), PICTURE)
    band_count = scratch_words = 0
    for record, (offset, (height, width, _)) in zip(records, levels, strict=True):
        rows = min(max(band_texels // width, 1), height)
        words = divide_up(rows * (1 + width * texel_size) * LONGEST_LITERAL, 32) + _SPARE_WORDS
        record["first_texel"], record["width"], record["height"] = offset // 4, width, height
        record["code"], record["texel_size"] = code, texel_size
        record["band_rows"], record["band_words"] = rows, words
        record["lead_rows"] = divide_up(_LEAD_TEXELS, width) if width <= _WIDEST_WITH_LEAD else 0
        band_count += divide_up(height, rows)
        scratch_words += divide_up(height, rows) * words
    return _Pictures(records.tobytes(), len(levels), band_count, scratch_words * 4, mode, code)
