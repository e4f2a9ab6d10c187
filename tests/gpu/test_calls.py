"""What llvmpipe forgives and a graphics card does not, checked on the calls themselves."""

import ctypes
import re
import shutil
from ctypes import c_uint, c_void_p

import moderngl
import pytest
from builders import build
from support import ROOT, run, unavailable

import gpudec
from gpudec._consoles.registry import CONSOLES
from gpudec._gpu import check, glsl
from gpudec._gpu.internals import function_address
from gpudec._gpu.png import passes as png_passes
from gpudec._gpu.png.plan import Mode
from gpudec._gpu.png.streams import Request, deflate
from gpudec._gpu.raw_gl import RawGl
from gpudec._gpu.readback import StagedReadback
from gpudec._gpu.tuning import Tuning

COPY_READ_BUFFER, BUFFER_USAGE, STREAM_READ = 0x8F36, 0x8765, 0x88E1
INDEXED = build.svr(0x6C, 9, 128, 64)


@pytest.fixture
def calls(gpu, monkeypatch):
    """A letter for each dispatch (D), full barrier (B) and use of what a dispatch wrote (U)."""
    letters = []
    list(gpu._backend.describe([gpudec.load(INDEXED)._record]))  # so that its kernels have had their check

    def record(owner, name, letter):
        original = getattr(owner, name)

        def recorded(*arguments, **keywords):
            letters.append(letter if name != "memory_barrier" or len(arguments) + len(keywords) == 1 else "partial")
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, recorded)

    record(moderngl.ComputeShader, "run", "D")
    record(moderngl.Context, "memory_barrier", "B")
    for owner, name in (
        (moderngl.Context, "copy_buffer"),
        (moderngl.Context, "finish"),
        (moderngl.Buffer, "read_into"),
        (RawGl, "read"),
        (RawGl, "define_level"),
    ):
        record(owner, name, "U")
    return letters


def test_a_barrier_follows_the_cluts_and_another_the_texels(gpu, calls):
    gpu.decode(gpudec.load(INDEXED))
    assert re.fullmatch("DBDBU+", "".join(calls))
    calls.clear()
    gpu.upload(gpudec.load(INDEXED)).release()
    assert re.fullmatch("DBDBU+", "".join(calls))


def test_a_barrier_follows_the_descriptors(gpu, calls):
    list(gpu._backend.describe([gpudec.load(INDEXED)._record]))
    assert re.fullmatch("DBDBDBU+", "".join(calls))


def test_a_barrier_follows_every_png_pass(gpu, calls, monkeypatch):
    monkeypatch.setattr(png_passes, "_BANDS_AT_ONCE", 1)
    for _ in range(2):  # the first time, there is the driver's check too
        calls.clear()
        next(deflate([Request(gpudec.load(build.svr(0x6C, 9, 128, 128))._record, "scaled")], gpu._backend.gpu.decoder))
    # CLUTs, keys, texels, each band, the ends; then the join.
    passes = 4 + 128 * 128 // gpu._backend.gpu.decoder.limits.band_texels
    assert re.fullmatch(f"(DB){{{passes}}}U+DBU+", "".join(calls))


def test_results_come_through_a_buffer_that_is_placed_for_reading_and_that_no_shader_has(gpu, monkeypatch):
    bound, usages = set(), {}

    def bind(buffer, *arguments, original=moderngl.Buffer.bind_to_storage_buffer, **keywords):
        bound.add(buffer.glo)
        original(buffer, *arguments, **keywords)

    def read(gl, buffer, *arguments, original=RawGl.read):
        original(gl, buffer, *arguments)
        query = ctypes.CFUNCTYPE(None, c_uint, c_uint, c_void_p)(function_address(buffer.ctx, "glGetBufferParameteriv"))
        query(COPY_READ_BUFFER, BUFFER_USAGE, ctypes.byref(usage := c_uint()))
        usages[buffer.glo] = usage.value

    monkeypatch.setattr(moderngl.Buffer, "bind_to_storage_buffer", bind)
    monkeypatch.setattr(moderngl.Buffer, "read_into", None)
    monkeypatch.setattr(RawGl, "read", read)
    for side in (128, 2048):  # the second makes it grow
        gpu.decode(gpudec.load(build.svr(0x6C, 9, side, side)))
    assert bound and not bound & set(usages)
    is_staged = isinstance(gpu._backend.gpu.decoder.readback, StagedReadback)
    assert set(usages.values()) <= {STREAM_READ} and (usages or not is_staged)


@pytest.mark.parametrize("work", ["decode", "upload"])
def test_a_gl_error_after_a_dispatch_is_raised(gpu, monkeypatch, work):
    def run_and_fail(shader, groups, run=moderngl.ComputeShader.run):
        run(shader, groups)
        run(shader, 1, 1 << 30)  # past every device's limit

    monkeypatch.setattr(moderngl.ComputeShader, "run", run_and_fail)
    with pytest.raises(gpudec.BackendError, match="GL_INVALID_VALUE"):
        getattr(gpu, work)(gpudec.load(INDEXED))


def test_a_kernel_is_compiled_when_it_is_first_used_and_only_then(needs_gl, monkeypatch):
    sources = []

    def compile_shader(context, source, original=moderngl.Context.compute_shader):
        sources.append(source)
        return original(context, source)

    monkeypatch.setattr(moderngl.Context, "compute_shader", compile_shader)
    with gpudec.Decoder("gpu") as decoder:
        assert not sources
        for _ in range(2):
            decoder.decode(gpudec.load(INDEXED))
    assert len(sources) == 2


def every_shader():
    kernels = list(check.every_kernel())
    assert {kernel.format for kernel in kernels} >= {format for each in CONSOLES.values() for format in each.formats}
    for number, kernel in enumerate(kernels):
        yield f"{kernel.format.name}-{number}.comp", kernel.source(Tuning())
    for name in ("keys", "flip", "close", "join"):
        yield f"{name}.comp", png_passes.shader_source(name, Tuning())
    for mode in Mode:
        yield f"{mode.name}.comp", png_passes.shader_source("bands", Tuning(), mode)
    yield "describe.comp", glsl.source("describe.comp")
    for path in (ROOT / "shaders/viewer").iterdir():
        if path.suffix in (".vert", ".frag"):
            yield path.name, glsl.source(f"viewer/{path.name}")


@pytest.mark.posix("glslangValidator")
def test_the_reference_compiler_accepts_every_shader_that_a_card_gets(tmp_path):
    if not shutil.which("glslangValidator"):
        unavailable("needs glslangValidator")
    for name, source in every_shader():
        (tmp_path / name).write_text(source)
    result = run("glslangValidator", *tmp_path.iterdir())
    assert result.returncode == 0, result.stdout
