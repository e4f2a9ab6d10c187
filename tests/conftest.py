import os
import re
from typing import NamedTuple

import moderngl
import pytest
from support import WINDOWS, unavailable

import gpudec
from gpudec._cli.main import main
from gpudec._gpu.tuning import Tuning

KINDS = ["native"] if WINDOWS else ["egl", "osmesa"]
GL_KINDS = [*KINDS, "card"]


def pytest_runtest_setup(item):
    for mark in item.iter_markers("posix") if WINDOWS else ():
        pytest.skip(f"needs {mark.args[0]}")
    if item.get_closest_marker("windows") and not WINDOWS:
        pytest.skip("only for Windows")


@pytest.fixture(scope="session", autouse=True)
def _folders_of_its_own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUDEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GPUDEC_CONFIG", str(tmp_path_factory.mktemp("config")))
        yield


def open_decoder(kind):
    """`card` is the first kind, with the kernels and the readback that a graphics card gets, whatever the renderer."""
    if kind == "numpy":
        return gpudec.Decoder("cpu")
    with pytest.MonkeyPatch.context() as patch:
        if kind == "card":
            kind = KINDS[0]
            patch.setattr("gpudec._gpu.passes.tuning_for", lambda device: Tuning())
        patch.setenv("GPUDEC_GL", kind)
        try:
            decoder = gpudec.Decoder("gpu")
        except gpudec.BackendError as error:
            unavailable(str(error))
    assert decoder.backend == "gpu"
    assert decoder._backend.gpu.device.kind == kind
    device = decoder._backend.gpu.device
    with device.current():
        assert re.search(
            os.environ.get("GPUDEC_RENDERER", ""), f"{device.renderer} {device.context.info['GL_VERSION']}"
        )
    return decoder


@pytest.fixture(scope="session", params=GL_KINDS)
def gpu(request):
    with open_decoder(request.param) as decoder:
        yield decoder


@pytest.fixture(scope="session", params=["numpy", *GL_KINDS])
def decoder(request):
    with open_decoder(request.param) as decoder:
        yield decoder


@pytest.fixture(scope="session")
def needs_gl():
    open_decoder(KINDS[0]).close()


@pytest.fixture
def miscompile(needs_gl, monkeypatch):
    """From then on, this process's driver takes one piece of a shader's source for another."""

    def spoil(right, wrong):
        def compile_shader(context, source, original=moderngl.Context.compute_shader):
            return original(context, source.replace(right, wrong))

        monkeypatch.setattr(moderngl.Context, "compute_shader", compile_shader)

    return spoil


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Result(status, *capsys.readouterr())

    return run
