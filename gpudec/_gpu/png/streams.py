"""From textures to a zlib stream for each level, in as many batches as that takes. No OpenGL here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol, TypeAlias

from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes
from gpudec._core.texture import TextureRecord
from gpudec._gpu.buffers import Limits
from gpudec._gpu.plan import StoredPart, Template, strips, template_for, too_large
from gpudec._gpu.png.plan import BATCH_TEXELS, PngBatch, PngPlan

ZlibStream: TypeAlias = bytes | memoryview

_ADLER_MODULUS = 65521
_HEADER_SIZE, _END_SIZE = 2, 6  # of a stream: zlib's header; and an empty last block, and the Adler-32


class Request(NamedTuple):
    texture: TextureRecord
    alpha: Alpha  # as applied
    mips: bool = False
    as_indices: bool = False
    is_flipped: bool = False


class Deflated(NamedTuple):
    """A batch's streams."""

    data: Bytes
    extents: list[tuple[int, int]]  # the start and end of each


class Deflater(Protocol):
    @property
    def limits(self) -> Limits: ...

    def deflate_batch(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> Deflated: ...


def deflate(requests: Iterable[Request], device: Deflater) -> Iterator[Sequence[ZlibStream]]:
    """For each request, the unfiltered rows of each of its levels. Asking for the next may overwrite them."""
    limits = device.limits
    planned = ((request, template_for(request.texture, request.alpha, request.mips)) for request in requests)
    for is_whole, alike in groupby(planned, lambda pair: _goes_whole(pair[0], pair[1], limits)):
        if is_whole:
            yield from _deflate_whole(alike, device)
        else:
            yield from (_deflate_in_strips(request, device) for request, _ in alike)


def _goes_whole(request: Request, template: Template, limits: Limits) -> bool:
    if template.footprint * 8 <= min(limits.storage_bytes, BATCH_TEXELS):  # the commonest, and quick to tell
        return True
    return template.output_size <= BATCH_TEXELS * 4 and _fits(request, template, limits)


def _fits(request: Request, template: Template, limits: Limits) -> bool:
    alone = PngBatch(limits)
    alone.add(request.texture, request.alpha, template, as_indices=request.as_indices, is_flipped=request.is_flipped)
    return alone.fits


def _deflate_whole(requests: Iterable[tuple[Request, Template]], device: Deflater) -> Iterator[list[memoryview]]:
    for batch in _batches(requests, device.limits):
        data, extents = device.deflate_batch(batch.plan(), batch.decoding.stored_parts())
        view, first = data.data, 0
        streams = [view[start:end] for start, end in extents]
        for template in batch.decoding.templates:
            yield streams[first : first + len(template.outputs)]
            first += len(template.outputs)


def _batches(requests: Iterable[tuple[Request, Template]], limits: Limits) -> Iterator[PngBatch]:
    batch = PngBatch(limits)
    for (texture, alpha, _, as_indices, is_flipped), template in requests:
        if not batch.add(texture, alpha, template, as_indices=as_indices, is_flipped=is_flipped):
            yield batch
            batch = PngBatch(limits)
            batch.add(texture, alpha, template, as_indices=as_indices, is_flipped=is_flipped)
    if batch.decoding.textures:
        yield batch


def _deflate_in_strips(request: Request, device: Deflater) -> list[ZlibStream]:
    texture, alpha, mips, as_indices, is_flipped = request
    places: list[tuple[int, int]] = []  # each strip's level, and the size of its rows

    def strip_requests() -> Iterator[tuple[Request, Template]]:
        for number, _, strip in strips(texture, mips):
            own, template = Request(strip, alpha, False, as_indices, is_flipped), template_for(strip, alpha, False)
            if not _fits(own, template, device.limits):
                raise too_large(strip)
            places.append((number, strip.height * (1 + strip.width * (1 if as_indices else 4))))
            yield own, template

    streams = [memoryview(bytes(stream)) for (stream,) in _deflate_whole(strip_requests(), device)]
    levels: dict[int, list[tuple[memoryview, int]]] = {}
    for (number, size), stream in zip(places, streams, strict=True):
        levels.setdefault(number, []).append((stream, size))
    return [_joined(parts[::-1] if is_flipped else parts) for parts in levels.values()]


def _joined(parts: Sequence[tuple[memoryview, int]]) -> bytes:
    """Each is a stream, and the size that it expands to. Before its last block, it ends on a whole byte."""
    a, b = 1, 0
    for stream, size in parts:
        own_b, own_a = divmod(int.from_bytes(stream[-4:], "big"), 1 << 16)
        a, b = (a + own_a - 1) % _ADLER_MODULUS, (b + own_b + size * (a - 1)) % _ADLER_MODULUS
    first, _ = parts[0]
    blocks = [stream[_HEADER_SIZE:-_END_SIZE] for stream, _ in parts]
    return b"".join([first[:_HEADER_SIZE], *blocks, first[-_END_SIZE:-4], (b << 16 | a).to_bytes(4, "big")])
