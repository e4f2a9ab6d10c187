"""File bytes to arrays on each backend, and the kernels alone."""

import random
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import NamedTuple

import gpudec
from benchmarks import baseline
from benchmarks.harness import Bench, best_of, drain, row
from gpudec._consoles.gamecube.formats import DATA_FORMATS as GX_FORMATS
from gpudec._consoles.glide.formats import FORMATS as GLIDE_FORMATS
from gpudec._gpu.decoder import GpuDecoder
from gpudec._gpu.plan import Batch, template_for

ROUNDS = 9


def run(bench: Bench) -> None:
    files = list(bench.mix.files(bench.count(4000)))
    on_cpu = gpudec.Decoder("cpu")
    _against_baseline(bench, "numpy, bytes to arrays", on_cpu, files, 0.8)
    if not bench.renderer:
        return
    with bench.gpu() as on_gpu:
        _against_baseline(bench, "shaders, bytes to arrays", on_gpu, files, bench.on_hardware(4) or 1)
        large = [data for data in files if gpudec.load(data).width >= 256]
        if large:
            _against_baseline(bench, "shaders, 256 wide and up", on_gpu, large, bench.on_hardware(10))
        _auto(bench, on_cpu, on_gpu, files)
        _kernels(bench, on_gpu._backend.gpu.open_decoder(), files)


def _decode(decoder: gpudec.Decoder, files: list[bytes]) -> None:
    drain(decoder.decode_many(map(gpudec.load, files), mips=False))


def _against_baseline(
    bench: Bench, measure: str, decoder: gpudec.Decoder, files: list[bytes], least: float | None
) -> None:
    theirs, ours = best_of(
        bench.rounds(ROUNDS), lambda: drain(map(baseline.decode, files)), partial(_decode, decoder, files)
    )
    note = f"{ours / len(files) * 1e6:.1f} us a texture; baseline {theirs / len(files) * 1e6:.1f}"
    row(f"{measure}, against the baseline", theirs / ours, "x", note, least=least)


def _auto(bench: Bench, on_cpu: gpudec.Decoder, on_gpu: gpudec.Decoder, files: list[bytes]) -> None:
    texels = sum(texture.width * texture.height for texture in map(gpudec.load, files))
    with gpudec.Decoder() as auto:
        for _ in range(int(100e6 * min(bench.scale, 1)) // texels + 1):
            _decode(auto, files)
        chosen, *others = best_of(bench.rounds(ROUNDS), *(partial(_decode, d, files) for d in (auto, on_cpu, on_gpu)))
        row("auto after 100 million texels, against the faster", chosen / min(others), "x", auto.backend, most=1.2)


class _Rates(NamedTuple):
    bytes_a_second: float  # read and written
    texel_seconds: float
    share_of_copy: float


def _kernels(bench: Bench, gpu: GpuDecoder, files: list[bytes]) -> None:
    # On hardware, a batch must outgrow the caches for the rate to be the memory's.
    size = int(((512 << 20) if bench.has_hardware else (16 << 20)) * min(bench.scale, 1))
    mixed = _time_kernels(gpu, map(gpudec.load, files), size)
    row(
        "kernels, bytes read and written",
        mixed.bytes_a_second / 1e9,
        "GB/s",
        f"{mixed.texel_seconds * 1e9:.2f} ns a texel",
    )
    row("kernels, against a copy on the device", mixed.share_of_copy * 100, "%", least=bench.on_hardware(70))

    runs: dict[str, list[_Rates]] = {}
    for _ in range(bench.rounds(5)):
        for texture in _every_format():
            kernel = f"{texture.format} {texture._record.layout.levels[0].order.name}"
            runs.setdefault(kernel, []).append(_time_kernels(gpu, [texture], size))
    best = {name: max(rates, key=lambda each: each.bytes_a_second) for name, rates in runs.items()}
    worst = min(best, key=lambda name: best[name].share_of_copy)
    row("the same for the worst format", best[worst].share_of_copy * 100, "%", worst, least=bench.on_hardware(50))
    slowest = max(best, key=lambda name: best[name].texel_seconds)
    ratio = best[slowest].texel_seconds / best["psmt8 swizzled"].texel_seconds
    note = f"{slowest}; PSMT8 takes {best['psmt8 swizzled'].texel_seconds * 1e9:.2f} ns"
    row("time a texel of the slowest format, against PSMT8", ratio, "x", note, most=2)


def _time_kernels(gpu: GpuDecoder, textures: Iterable[gpudec.Texture], size: int) -> _Rates:
    batch = Batch(gpu.limits, size)
    for texture in cycle(textures):
        if not batch.add(texture._record, "scaled", template_for(texture._record, "scaled", False)):
            break
    context = gpu.device.context
    repeats = 1 if gpu.device.is_software else 20  # so that waiting for the device counts for little

    def repeated(work: Callable[[], object]) -> None:
        for _ in range(repeats):
            work()
        context.finish()

    with gpu.device.current():
        plan = gpu.load_batch(batch)
        gpu.readback.bind_output(plan.output_size)
        moved = plan.output_size + plan.stored_size
        source, target = context.buffer(bytes(moved // 2)), context.buffer(bytes(moved // 2))
        decoding, copying = best_of(
            3,
            partial(repeated, lambda: gpu.dispatch(plan)),
            partial(repeated, lambda: context.copy_buffer(target, source)),
        )
        gpu.device.check()
        source.release()
        target.release()
    return _Rates(moved * repeats / decoding, decoding / repeats / (plan.output_size / 4), copying / decoding)


def _every_format() -> Iterator[gpudec.Texture]:
    """Noise of 256x256."""
    noise = random.Random(0).randbytes(1024 + 256 * 256 * 4)
    for pixel_format, data_format in ((9, 0x68), (9, 0x6C), (8, 0x60), (9, 0x60), (10, 0x60)):
        body = noise[: 256 * 256 * 3] if pixel_format == 10 else noise
        yield gpudec.load(b"PVRT" + struct.pack("<IBB2xHH", len(body) + 8, pixel_format, data_format, 256, 256) + body)
    for format in GLIDE_FORMATS:
        yield gpudec.load(f"3df v1.1\n{format.name}\nlod range: 256 256\naspect ratio: 1 1\n".encode() + noise)
    pvr_kinds = [(pixel, data) for pixel in range(7) for data in (0x01, 0x03, 0x09) if (pixel, data) != (6, 0x03)]
    for pixel_format, data_format in [*pvr_kinds, (0, 0x05), (0, 0x07), (6, 0x0E)]:
        texture = gpudec.load(b"PVRT" + struct.pack("<IBB2xHH", 0, pixel_format, data_format, 256, 256) + noise)
        yield texture.with_palette(gpudec.Palette.grey(256)) if texture.needs_palette else texture
    for data_format in GX_FORMATS:
        yield gpudec.load(b"GVRT" + struct.pack(">6xBBHH", 0x28, data_format, 256, 256) + noise)
    # TIM2. A height of 252 is not made of whole GS pages, which have a kernel of their own.
    for image_type, swizzle, height in (
        (5, "ct32", 252),
        (4, "ct16", 252),
        (4, "ct32t", 256),
        (5, "psp", 256),
        (3, "psp", 256),
    ):
        header = struct.pack(
            "<4sBBH8x IIIHHxBBBHH24x", b"TIM2", 4, 0, 1, 0, 0, 1 << 18, 48, 256, 1, 3, image_type, 256, height
        )
        yield gpudec.load(header + noise).with_swizzle(swizzle)
