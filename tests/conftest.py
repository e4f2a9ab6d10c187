from typing import NamedTuple

import pytest
from support import unavailable

import gpudec
from gpudec._cli.main import main
from gpudec._gpu.tuning import Tuning

GL_KINDS = ["egl", "osmesa", "card"]


def open_decoder(kind):
    """`card` is EGL with the kernels and the readback that a graphics card gets, whatever the renderer."""
    if kind == "numpy":
        return gpudec.Decoder("cpu")
    with pytest.MonkeyPatch.context() as patch:
        if kind == "card":
            kind = "egl"
            for module in ("decoder", "prs"):
                patch.setattr(f"gpudec._gpu.{module}.tuning_for", lambda device: Tuning())
        patch.setenv("GPUDEC_GL", kind)
        try:
            decoder = gpudec.Decoder("gpu")
        except gpudec.BackendError as error:
            unavailable(str(error))
        decoder._backend.gpu.open_expander()
    assert decoder.backend == "gpu"
    assert decoder._backend.gpu.device.kind == kind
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
    open_decoder("egl").close()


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
