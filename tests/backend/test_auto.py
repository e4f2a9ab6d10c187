"""What `auto` chooses, with the measurements set by the test."""

import pytest
from builders import build
from support import assert_matches_numpy

import gpudec
from gpudec._backend import backend, speed
from gpudec._backend.speed import Speeds
from gpudec._core.errors import BackendError

TEXTURE = gpudec.load(build.svr(0x6C, 9, 128, 128))


@pytest.fixture
def decoded_on_shaders(needs_gl, monkeypatch):
    from gpudec._gpu.decoder import GpuDecoder

    counts = []

    def load_batch(self, batch, original=GpuDecoder.load_batch):
        counts.append(len(batch.textures))
        return original(self, batch)

    monkeypatch.setattr(GpuDecoder, "load_batch", load_batch)
    monkeypatch.setattr(backend, "TEXELS_THAT_REPAY_A_CONTEXT", 10 * 128 * 128)
    return counts


@pytest.mark.parametrize(("shaders", "name", "moved"), [(2.0, "gpu", 19), (0.5, "cpu", 0)])
def test_a_large_job_moves_to_whichever_is_faster(decoded_on_shaders, monkeypatch, shaders, name, moved):
    monkeypatch.setattr(speed, "measure_speeds", lambda *_: Speeds(1.0, shaders))
    with gpudec.Decoder() as decoder:
        results = list(decoder.decode_many([TEXTURE] * 30))
        assert sum(decoded_on_shaders) == moved and decoder.backend == name
    assert len(results) == 30
    for decoded in results:
        assert_matches_numpy(decoded)


def test_a_small_job_makes_no_context():
    with gpudec.Decoder() as decoder:
        assert len(list(decoder.decode_many([TEXTURE] * 100))) == 100
        assert decoder._backend.gpu.device is None


def test_the_choice_comes_before_100_million_texels_and_is_measured_on_the_last_work(needs_gl, monkeypatch):
    samples = []
    monkeypatch.setattr(speed, "measure_speeds", lambda _, sample, mips: samples.append(sample) or Speeds(1.0, 0.5))
    large = gpudec.load(build.svr(0x60, 10, 1000, 1000))
    monkeypatch.setattr("gpudec._consoles.codec.Codec.decode_level", lambda *_: None)
    with gpudec.Decoder() as decoder:
        list(decoder.decode_many([large] * 100))
    assert samples == [[large._record] * 4]


def test_measuring_takes_the_best_round_of_each(gpu):
    ticks = iter([0, 4, 0, 90, 0, 2, 0, 1, 0, 3, 0, 5, 0, 2, 0, 1])
    speeds = speed.measure_speeds(gpu._backend.gpu.decoder, [TEXTURE._record], False, lambda: next(ticks))
    assert speeds == (128 * 128 / 2, 128 * 128 / 1)


def test_shaders_that_fail_while_being_measured_leave_numpy(decoded_on_shaders, monkeypatch):
    def fail(*_):
        raise BackendError("cannot compile")

    monkeypatch.setattr("gpudec._gpu.passes.compile_shader", fail)
    with pytest.warns(RuntimeWarning, match="cannot compile"), gpudec.Decoder() as decoder:
        assert len(list(decoder.decode_many([TEXTURE] * 30))) == 30 and decoder.backend == "cpu"
