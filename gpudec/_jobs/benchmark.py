"""`gpudec doctor --benchmark`: checks every kernel, and times an export of made-up textures on each backend."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import cycle, islice

import numpy as np

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core import files, fs
from gpudec._core.arrays import Rgba
from gpudec._core.errors import BackendError
from gpudec._core.origin import Origin
from gpudec._core.processes.cores import CORES
from gpudec._core.text import counted
from gpudec._edit.create import Creator, texture_type
from gpudec._edit.picture import Picture
from gpudec._gpu.full_check import check_every_kernel
from gpudec._jobs.export.job import export
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.listener import Listener
from gpudec._scan.selection import Selection

TEXTURE_COUNT = 5000
_SIDES = (64,) * 5 + (128,) * 13 + (256,) * 2  # in the shares that a real disc has
_FILES_IN_A_FOLDER = 500


@dataclass
class ExportTiming:
    backend: BackendName
    seconds: float | None = None
    png_bytes: int | None = None
    problem: str | None = None

    def line(self, texture_count: int) -> str:
        if self.seconds is None or self.png_bytes is None:
            return f"  {self.backend:<4}  failed: {self.problem}"
        speed = f"{texture_count / self.seconds:,.0f} textures a second"
        return f"  {self.backend:<4}  {self.seconds:.2f} s, {speed}, {self.png_bytes / 1e6:.1f} MB of PNG"


@dataclass
class Benchmark:
    workers: int
    texture_count: int
    libraries: dict[str, str]
    driver: str | None = None
    kernels_checked: int = 0
    kernel_failures: list[str] = field(default_factory=list)
    exports: list[ExportTiming] = field(default_factory=list)

    @property
    def has_failed(self) -> bool:
        return bool(self.kernel_failures) or any(timing.problem for timing in self.exports)

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    def lines(self) -> Iterator[str]:
        yield f"With:    {', '.join(f'{name} {number}' for name, number in self.libraries.items())}"
        if self.driver:
            yield f"Driver:  {self.driver}"
            yield f"Kernels: {self.kernels_checked - len(self.kernel_failures)} of {self.kernels_checked} match numpy"
            yield from (f"  {failure}" for failure in self.kernel_failures)
        else:
            yield "Kernels: none checked, as no device is in use"
        yield f"Export:  {self.texture_count:,} textures on {counted(self.workers, 'worker')}, start-up included"
        yield from (timing.line(self.texture_count) for timing in self.exports)


def run_benchmark(backend: BackendName, selector: str | None) -> Benchmark:
    benchmark = Benchmark(CORES.count, TEXTURE_COUNT, {name: version(name) for name in ("numpy", "moderngl", "isal")})
    if backend != "cpu":
        _check_device(benchmark, selector)
    backends: list[BackendName] = ["cpu", "gpu"] if benchmark.driver else ["cpu"]
    with tempfile.TemporaryDirectory(prefix="gpudec-benchmark-") as scratch:
        source, output = os.path.join(scratch, "textures"), os.path.join(scratch, "pictures")
        _write_textures(source, TEXTURE_COUNT)
        for name in backends:
            settings = Settings(output, backend=name, device=selector if name == "gpu" else None)
            benchmark.exports.append(_time_export(source, settings))
    return benchmark


def _check_device(benchmark: Benchmark, selector: str | None) -> None:
    try:
        backend = Backend("gpu", selector)
    except BackendError:
        return  # the rest of `doctor` says why
    with backend:
        decoder = backend.gpu.open_decoder()
        with decoder.device.current():
            info = decoder.device.context.info
        benchmark.driver = f"{info['GL_VENDOR']}, {info['GL_RENDERER']}, {info['GL_VERSION']}"
        benchmark.kernels_checked, benchmark.kernel_failures = check_every_kernel(decoder)


def _time_export(source: str, settings: Settings) -> ExportTiming:
    started, listener = time.perf_counter(), Listener()
    try:
        export(Selection([source]), settings, listener)
        if listener.first_error:
            raise listener.first_error
        seconds = time.perf_counter() - started
        return ExportTiming(settings.backend, seconds, _png_bytes_in(settings.output))
    except BackendError as error:
        return ExportTiming(settings.backend, problem=str(error))
    finally:
        shutil.rmtree(fs.long(settings.output), ignore_errors=True)


def _png_bytes_in(folder: str) -> int:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(fs.getsize(path) for path in paths if path.endswith(".png"))


def _write_textures(folder: str, count: int) -> None:
    creator, rng = Creator(texture_type("svr"), "psmt8", mips=False), np.random.default_rng(0)
    textures = [creator.create(Picture(_made_up_picture(side, rng)), Origin("")).texture for side in _SIDES]
    for number, texture in enumerate(islice(cycle(textures), count)):
        files.write(os.path.join(folder, str(number // _FILES_IN_A_FOLDER), f"{number}.svr"), [texture.data])


def _made_up_picture(side: int, rng: np.random.Generator) -> Rgba:
    """Patches of colour, with grain on a third of the texels. A game's art deflates about as well."""
    palette = rng.integers(0, 256, (256, 4), np.uint8)
    palette[:, 3] = 255
    patches = rng.integers(0, 240, (side // 16, side // 16)).repeat(16, axis=0).repeat(16, axis=1)
    grain = rng.integers(0, 16, (side, side)) * (rng.random((side, side)) < 1 / 3)
    picture: Rgba = palette[patches + grain]
    return picture
