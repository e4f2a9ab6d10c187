"""What goes into a batch, and where. No OpenGL here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpudec._gpu import glsl
from gpudec._gpu.buffers import Limits
from gpudec._model.layout import Layout, Table
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha, Texture

JOB = glsl.record("job.glsl", "Job")
_GLSL = glsl.constants("job.glsl", "unpack.glsl")
TILE_TEXELS = _GLSL["TILE_TEXELS"]
QUAD_BYTES = 16
_STRIP_ROWS = 128  # a whole number of pages in every GS mode, so a strip is contiguous in the file


class Template(NamedTuple):
    """A texture's jobs as if it were alone in its batch. Textures with equal headers share one."""

    jobs: bytes
    lead: bytes  # aligns the first level to a word, as .3df headers have any length
    end: int  # of the texture's bytes that are needed
    tail: bytes
    palette_tail: bytes
    stored_size: int
    output_size: int
    tiles: int
    outputs: tuple[tuple[int, tuple[int, int, int]], ...]  # each level's byte offset and shape


class Request(NamedTuple):
    texture: Texture
    alpha: Alpha  # as applied
    template: Template

    def fits(self, limits: Limits) -> bool:
        template = self.template
        size = max(template.stored_size, template.output_size)
        return size <= limits.storage_bytes and template.tiles <= limits.work_groups


def request(texture: Texture, alpha: Alpha, level_count: int) -> Request:
    lookup = texture._lookup()
    external = texture._given_palette is not None
    return Request(texture, alpha, _template(texture._layout, level_count, lookup and lookup[0], external, alpha))


def strips(whole: Request) -> Iterator[tuple[int, int, Request]]:
    """A texture too large for the device, as (level, top row, a texture of just those rows)."""
    texture = whole.texture
    layout = texture._layout
    headers = texture._data[: layout.levels[0].offset]
    for number, level in enumerate(layout.levels[: len(whole.template.outputs)]):
        for top in range(0, level.height, _STRIP_ROWS):
            strip = level._replace(offset=len(headers), height=min(_STRIP_ROWS, level.height - top))
            start = level.offset + layout.texel.size_of(top * level.width)
            data = headers + texture._data[start : start + layout.end_of(strip) - strip.offset]
            piece = replace(texture, _layout=layout._replace(levels=(strip,)), _data=data)
            yield number, top, request(piece, whole.alpha, 1)


class Batch:
    """Textures for one upload and one dispatch."""

    def __init__(self, limits: Limits, budget: int) -> None:
        self.requests: list[Request] = []
        self.output_size = 0
        self.tiles = 0
        self._size = 0
        self._most_bytes = min(budget, limits.storage_bytes)
        self._most_tiles = limits.work_groups

    def add(self, request: Request) -> bool:
        """False if there is no room. An empty batch takes anything."""
        template = request.template
        size = self._size + max(template.stored_size, template.output_size, len(template.jobs))
        if self.requests and (size > self._most_bytes or self.tiles + template.tiles > self._most_tiles):
            return False
        self.requests.append(request)
        self._size = size
        self.output_size += template.output_size
        self.tiles += template.tiles
        return True

    def stored(self) -> list[bytes | memoryview]:
        """The files' own bytes, with only padding between them."""
        parts: list[bytes | memoryview] = []
        for texture, _, template in self.requests:
            parts += template.lead, memoryview(texture._data)[: template.end], template.tail
            if texture._given_palette is not None:
                parts += texture._given_palette._data, template.palette_tail
        return parts

    def tables(self) -> tuple[NDArray[np.void], NDArray[np.uint32]]:
        """The jobs, and each tile's job."""
        templates = [request.template for request in self.requests]
        jobs = np.frombuffer(bytearray().join([template.jobs for template in templates]), JOB)
        levels = [len(template.outputs) for template in templates]
        starts = np.repeat(_starts(np.array([template.stored_size for template in templates])), levels)
        jobs["source"] += starts
        jobs["table"] += starts
        jobs["target"] = _starts((jobs["texel_count"] + 3) // 4)
        tiles = (jobs["texel_count"] + TILE_TEXELS - 1) // TILE_TEXELS
        jobs["first_tile"] = _starts(tiles)
        return jobs, np.repeat(np.arange(len(jobs), dtype=np.uint32), tiles)


def _starts(sizes: NDArray[np.integer]) -> NDArray[np.uint32]:
    starts: NDArray[np.uint32] = (np.cumsum(sizes) - sizes).astype(np.uint32)
    return starts


@lru_cache(maxsize=4096)
def _template(layout: Layout, level_count: int, table: Table | None, external: bool, alpha: Alpha) -> Template:
    levels = layout.levels[:level_count]
    lead, end = -levels[0].offset % 4, layout.end_of(levels[-1])
    tail = -(lead + end) % 4
    stored_size, palette_tail = lead + end + tail, 0

    jobs = np.zeros(len(levels), JOB)
    jobs["source"] = [lead + level.offset for level in levels]
    jobs["width"] = [level.width for level in levels]
    jobs["texel_count"] = texel_counts = [level.width * level.height for level in levels]
    jobs["texel_format"], jobs["texel_fields"] = _describe(layout.texel)
    jobs["flags"] = [_GLSL["SWIZZLED"] * level.swizzled for level in levels]
    if table is not None:
        jobs["table"] = table.offset + (stored_size if external else lead)
        jobs["entry_format"], jobs["entry_fields"] = _describe(table.entry)
        jobs["entry_count"] = table.entries
        jobs["flags"] |= _GLSL[f"LOOKUP_{table.lookup.name}"]
        if external:
            palette_tail = -table.end % 4
            stored_size += table.end + palette_tail
    if alpha == "opaque":
        jobs["flags"] |= _GLSL["FORCE_OPAQUE"]
    elif alpha == "scaled" and (layout.texel if table is None else table.entry).has_gs_alpha:
        jobs["flags"] |= _GLSL["SCALE_ALPHA"]

    outputs, output_size = [], 0
    for level, count in zip(levels, texel_counts, strict=True):
        outputs.append((output_size, (level.height, level.width, 4)))
        output_size += -(-count // 4) * QUAD_BYTES
    tiles = sum(-(-count // TILE_TEXELS) for count in texel_counts)
    return Template(
        jobs.tobytes(), bytes(lead), end, bytes(tail), bytes(palette_tail), stored_size, output_size, tiles,
        tuple(outputs),
    )  # fmt: skip


def _describe(packed: PixelFormat) -> tuple[int, int]:
    """The format word of unpack.glsl, and the field bytes of colour.glsl."""
    fields = bytes(field.shift * 9 + field.bits for field in packed.channels)
    big_endian = _GLSL["FORMAT_BIG_ENDIAN"] * (packed.byte_order == "big")
    return packed.bits | big_endian, int.from_bytes(fields, "little")
