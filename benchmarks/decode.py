"""File bytes to arrays on both backends, and the kernel alone."""

import random
import struct
from collections.abc import Iterable, Iterator
from itertools import cycle
from unittest.mock import patch

import gpudec
from benchmarks import baseline
from benchmarks.harness import Bench, best_of, drain, row
from gpudec._gpu import plan
from gpudec._gpu.decoder import GpuDecoder
from gpudec._model.pixel_format import PixelFormat


def run(bench: Bench) -> None:
    files = list(bench.mix.files(bench.count(4000)))
    _to_arrays("numpy, bytes to arrays", gpudec.Decoder("cpu"), files, 0.8)
    if not bench.renderer:
        return
    with bench.gpu() as decoder:
        _to_arrays("shaders, bytes to arrays", decoder, files, bench.on_hardware(4))
        if large := [data for data in files if min((texture := gpudec.load(data)).width, texture.height) >= 256]:
            _to_arrays("shaders, 256x256 and up", decoder, large, bench.on_hardware(10))
        assert decoder._backend.gpu is not None
        _kernel(bench, decoder._backend.gpu, files)
        # What no GPU can take off the host: parsing, planning, and copies in and out.
        with patch.object(GpuDecoder, "dispatch"):
            _to_arrays("the host's part alone", decoder, files, None)


def _to_arrays(measure: str, decoder: gpudec.Decoder, files: list[bytes], least: float | None) -> None:
    theirs, ours = best_of(
        5,
        lambda: drain(map(baseline.decode, files)),
        lambda: drain(decoder.decode_many(map(gpudec.load, files), mips=False)),
    )
    note = f"{ours / len(files) * 1e6:.1f} us a texture; baseline {theirs / len(files) * 1e6:.1f}"
    row(f"{measure}, against the baseline", theirs / ours, "x", note, least=least)


def _kernel(bench: Bench, gpu: GpuDecoder, files: list[bytes]) -> None:
    # On hardware, a batch must outgrow the caches for the rate to be the memory's.
    size = int(((512 << 20) if bench.has_hardware else (16 << 20)) * min(bench.scale, 1))
    rate, texels, share = _rate(gpu, map(gpudec.load, files), size)
    row("kernel, bytes read and written", rate / 1e9, "GB/s", f"{texels / 1e6:,.0f} million texels a second")
    row("kernel, against a copy on the device", share * 100, "%", least=bench.on_hardware(70))
    share, name = min((_rate(gpu, [texture], size)[2], texture.format) for texture in _every_format())
    row("the same for the slowest format", share * 100, "%", name, least=bench.on_hardware(50))


def _rate(gpu: GpuDecoder, textures: Iterable[gpudec.Texture], size: int) -> tuple[float, float, float]:
    """Bytes a second, texels a second, and the first as a share of a buffer copy's."""
    batch = plan.Batch(gpu.limits, size)
    for texture in cycle(textures):
        if not batch.add(plan.request(texture, "scaled", 1)):
            break
    moved = batch.output_size + sum(request.template.stored_size for request in batch.requests)
    context = gpu.device.context
    repeats = 20 if not gpu.device.is_software else 1  # so that waiting for the device counts for little
    with gpu.device.current():
        gpu.run(batch)
        source, target = context.buffer(bytes(moved // 2)), context.buffer(bytes(moved // 2))

        def decode() -> None:
            for _ in range(repeats):
                gpu.dispatch(batch)
            context.finish()

        def copy() -> None:
            for _ in range(repeats):
                context.copy_buffer(target, source)
            context.finish()

        decoding, copying = best_of(3, decode, copy)
        gpu.device.check()
        source.release()
        target.release()
    return moved * repeats / decoding, batch.output_size / 4 * repeats / decoding, copying / decoding


def _every_format() -> Iterator[gpudec.Texture]:
    """Noise of 256x256."""
    noise = random.Random(0).randbytes(1024 + 256 * 256 * 4)
    for pixel_format, data_format in ((9, 0x68), (9, 0x6C), (8, 0x60), (9, 0x60), (10, 0x60)):
        body = noise[: 256 * 256 * 3] if pixel_format == 10 else noise
        yield gpudec.load(b"PVRT" + struct.pack("<IBB2xHH", len(body) + 8, pixel_format, data_format, 256, 256) + body)
    for texel in PixelFormat:
        if texel.byte_order == "big" and texel is not PixelFormat.XRGB8888:
            yield gpudec.load(f"3df v1.1\n{texel.name}\nlod range: 256 256\naspect ratio: 1 1\n".encode() + noise)
