from typing import NamedTuple

import pytest
from support import unavailable

import gpudec
from gpudec._cli import main


def open_decoder(kind):
    if kind == "numpy":
        return gpudec.Decoder("cpu")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUDEC_GL", kind)
        try:
            decoder = gpudec.Decoder("gpu")
        except gpudec.BackendError as error:
            unavailable(str(error))
    assert decoder.backend == "gpu"
    assert decoder._backend.device().kind == kind
    return decoder


@pytest.fixture(scope="session", params=["egl", "osmesa"])
def gpu(request):
    with open_decoder(request.param) as decoder:
        yield decoder


@pytest.fixture(scope="session", params=["numpy", "egl", "osmesa"])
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
