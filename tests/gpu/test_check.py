"""Drivers that miscompile a kernel, made by spoiling its source."""

import json

import pytest
from builders import build
from support import EXAMPLES, assert_matches_numpy, random_textures, tree

import gpudec
from gpudec._backend.speed import Speeds
from gpudec._gpu import check, plan
from gpudec._gpu.buffers import Limits

FAULTS = {
    "swizzle": ("bit(b.x, 2) << 4", "bit(b.x, 2) << 3", "ps2/planet.svr"),
    "second page": ("a.page * uvec2(64, 32)", "a.page * uvec2(64, 16)", "ps2/planet.svr"),
    "csm1": ("(index & 0x10u) >> 1", "(index & 0x10u) >> 2", "ps2/planet.svr"),
    "alpha": ("job.alpha_scale >> 7", "job.alpha_scale >> 8", "ps2/planet.svr"),
    "opaque": ("colours | job.forced_bits", "colours", "ps2/planet.svr"),
    "yiq": ("bitfieldExtract(words, 0, 9)", "bitfieldExtract(words, 0, 10)", "glide"),
    "twiddle": ("value | value << 4", "value | value << 5", "dreamcast"),
    "cmpr": ("(3u * a + 5u * b) >> 3", "(3u * a + 5u * b) >> 2", "gamecube"),
}


def test_every_kernel_is_right_and_has_a_sample(gpu):
    batch = plan.Batch(Limits(1 << 30), 1 << 30)
    for texture in random_textures(0, 2500):
        batch.add(texture._record, "scaled", plan.template_for(texture._record, "scaled", True))
    kernels = list(check.every_kernel())
    assert {dispatch.kernel for dispatch in batch.plan().dispatches} <= set(kernels)
    decoder = gpu._backend.gpu.decoder
    with decoder.device.current():
        for kernel in kernels:
            decoder.checker.check(kernel)


@pytest.mark.parametrize("fault", FAULTS)
def test_gpu_fails_before_it_writes_a_wrong_picture(cli, miscompile, tmp_path, fault):
    right, wrong, source = FAULTS[fault]
    miscompile(right, wrong)
    result = cli("export", EXAMPLES / source, "-o", tmp_path, "--backend=gpu")
    assert result.status == 3 and "wrong in a check against numpy" in result.err and tree(tmp_path) == []


@pytest.mark.parametrize("work", ["decode", "upload"])
def test_a_kernel_that_failed_is_never_trusted(miscompile, work):
    miscompile(*FAULTS["swizzle"][:2])
    with gpudec.Decoder("gpu") as decoder:
        for _ in range(2):
            with pytest.raises(gpudec.BackendError, match=r"gets psmt8 texels \(swizzled\) wrong"):
                getattr(decoder, work)(gpudec.load(build.svr(0x6C, 9, 128, 64)))
        assert_matches_numpy(decoder.decode(gpudec.load(build.svr(0x6C, 9, 8, 8))))


def test_descriptors_are_checked(miscompile):
    miscompile("y += job.share_count", "y += 1u")
    texture = gpudec.load(build.svr())
    with gpudec.Decoder("gpu") as decoder, pytest.raises(gpudec.BackendError, match="gets descriptors wrong"):
        decoder.find(gpudec.decode(texture), [texture])


@pytest.mark.filterwarnings("always")
def test_auto_warns_once_and_goes_on_with_numpy(miscompile, monkeypatch):
    miscompile(*FAULTS["cmpr"][:2])
    monkeypatch.setattr("gpudec._backend.speed.measure_speeds", lambda *_: Speeds(1, 2))
    textures = list(gpudec.scan(EXAMPLES))
    with pytest.warns(RuntimeWarning, match="gx_cmpr texels") as warnings, gpudec.Decoder() as decoder:
        assert decoder.backend == "gpu"
        results = list(decoder.decode_many(textures))
    assert len(warnings) == 1 and len(results) == len(textures)
    for decoded in results:
        assert_matches_numpy(decoded)


@pytest.fixture
def short_benchmark(monkeypatch):
    monkeypatch.setattr("gpudec._jobs.benchmark.TEXTURE_COUNT", 40)


def test_doctors_benchmark_checks_every_kernel_and_times_each_backend(cli, needs_gl, short_benchmark):
    result = cli("doctor", "--benchmark", "--json")
    benchmark = json.loads(result.out)["benchmark"]
    assert result.status == 0 and benchmark["kernel_failures"] == []
    assert benchmark["kernels_checked"] == len(list(check.every_kernel())) + 4  # PNG's three modes, and descriptors
    cpu, gpu = benchmark["exports"]
    assert (cpu["backend"], gpu["backend"]) == ("cpu", "gpu") and cpu["seconds"] > 0 and gpu["seconds"] > 0
    assert 0 < gpu["png_bytes"] < 1.15 * cpu["png_bytes"] and gpu["png_bytes"] != cpu["png_bytes"]


def test_doctors_benchmark_names_each_wrong_kernel_and_goes_on(cli, miscompile, short_benchmark):
    miscompile(*FAULTS["cmpr"][:2])
    result = cli("doctor", "--benchmark")
    assert result.status == 3 and "please report" in result.err
    assert "gets gx_cmpr texels" in result.out and result.out.count("textures a second") == 2


def test_doctors_benchmark_needs_no_device(cli, short_benchmark):
    result = cli("doctor", "--benchmark", "--backend=cpu")
    assert result.status == 0 and "none checked" in result.out and result.out.count("textures a second") == 1
