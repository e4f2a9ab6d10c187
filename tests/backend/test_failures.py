"""Drivers that crash or fail."""

import json
import os
import subprocess
import sys
import time
from functools import cache, partial

import pytest
from support import EXAMPLES, GPUDEC, assert_matches_numpy, random_textures, run

import gpudec
from gpudec._backend import diagnosis
from gpudec._backend.speed import Speeds
from gpudec._gpu import device
from gpudec._gpu.contexts import trial
from gpudec._gpu.decoder import GpuDecoder
from gpudec._gpu.raw_gl import RawGl
from gpudec._gpu.tuning import Tuning


@pytest.mark.posix("Mesa's own loaders")
@pytest.mark.parametrize("driver", ["d3d12", "zink"])
def test_a_driver_setting_that_crashes_osmesa(driver, tmp_path):
    env = {"GALLIUM_DRIVER": driver, "GPUDEC_RENDERER": None}
    doctor = run(*GPUDEC, "doctor", "--json", env=env)
    assert doctor.returncode == 0 and json.loads(doctor.stdout)["backend"]
    assert run(*GPUDEC, "verify", EXAMPLES, env={**env, "GPUDEC_GL": "osmesa"}).returncode in (0, 3)


@pytest.mark.parametrize("stage", [0, 1])
def test_a_driver_that_crashes_in_its_trial_is_never_loaded(cli, monkeypatch, stage):
    def crashing(*_, original=trial.first_to_crash):
        return original(*[int] * stage, partial(os._exit, 139))

    monkeypatch.setattr(trial, "first_to_crash", crashing)
    monkeypatch.setattr(device, "_stage_of_crash", cache(device._stage_of_crash.__wrapped__))
    doctor = json.loads(cli("doctor", "--json").out)
    assert doctor["backend"] == "cpu" and all("crashed" in each["problem"] for each in doctor["devices"])


# Runs until its marker is removed, or else removes it after 20 seconds.
HELPER = """
import pathlib, sys, time
marker = pathlib.Path(sys.argv[1])
for _ in range(200):
    if not marker.exists():
        break
    time.sleep(0.1)
marker.unlink(missing_ok=True)
"""


def test_a_trial_does_not_wait_for_a_helper_that_the_driver_leaves_running(tmp_path):
    marker = tmp_path / "running"
    marker.touch()
    start_helper = partial(subprocess.Popen, [sys.executable, "-c", HELPER, str(marker)], close_fds=False)
    assert trial.first_to_crash(start_helper, partial(os._exit, 139)) == 1
    assert marker.exists()
    marker.unlink()


def test_a_trial_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(trial, "_PATIENCE", 5)
    assert trial.first_to_crash(int, partial(time.sleep, 600)) == 1
    assert trial.first_to_crash(int, int) is None


@pytest.mark.posix("softpipe")
def test_softpipe_decodes_its_first_batch(needs_gl):
    env = {"GALLIUM_DRIVER": "softpipe", "MESA_GL_VERSION_OVERRIDE": "4.3", "MESA_GLSL_VERSION_OVERRIDE": "430"}
    result = run(*GPUDEC, "verify", EXAMPLES / "ps2/gem.svr", env={**env, "GPUDEC_GL": "osmesa"})
    assert "all identical on numpy and softpipe" in result.stdout, result.stderr


@pytest.fixture
def failing_reads(needs_gl, monkeypatch):
    """The shaders measure faster, and from the second batch on, no buffer can be read."""
    calls = []

    def read(gl, buffer, address, size, original=RawGl.read):
        calls.append(buffer)
        original(gl, buffer, address, size if len(calls) == 1 else 1 << 40)

    monkeypatch.setattr(RawGl, "read", read)
    monkeypatch.setattr("gpudec._backend.speed.measure_speeds", lambda *_: Speeds(1, 2))
    monkeypatch.setattr("gpudec._gpu.decoder.BATCH_BUDGET", 1 << 16)
    monkeypatch.setattr("gpudec._gpu.passes.tuning_for", lambda device: Tuning())


TEXTURES = [each for each in random_textures(1, 60) if not each.needs_palette]


@pytest.mark.filterwarnings("always")
@pytest.mark.parametrize("work", ["decode", "find"])
def test_auto_goes_on_with_numpy_after_one_warning(failing_reads, work):
    with pytest.warns(RuntimeWarning, match="GL_INVALID_VALUE") as warnings, gpudec.Decoder() as decoder:
        assert decoder.backend == "gpu"
        if work == "find":
            assert decoder.find(gpudec.decode(TEXTURES[-1]), TEXTURES)[0].texture is TEXTURES[-1]
        decoded = list(decoder.decode_many(iter(TEXTURES)))
        assert decoder.backend == "cpu"
    assert len(warnings) == 1 and [each.texture for each in decoded] == TEXTURES
    for each in decoded:
        assert_matches_numpy(each)


def test_gpu_never_falls_back(failing_reads):
    with gpudec.Decoder("gpu") as decoder, pytest.raises(gpudec.BackendError, match="GL_INVALID_VALUE"):
        list(decoder.decode_many(TEXTURES))


@pytest.mark.filterwarnings("always")
def test_the_command_line_gives_the_warning_as_a_line(cli, needs_gl, monkeypatch):
    def fail(*_):
        raise gpudec.BackendError("it broke")

    monkeypatch.setattr(GpuDecoder, "dispatch", fail)
    result = cli("doctor")
    assert result.status == 0 and result.err == "gpudec: warning: the shaders failed, so numpy takes over: it broke\n"


@pytest.mark.parametrize(
    ("platform", "renderers", "advice"),
    [
        ("win32", ["Intel(R) Iris(R) Xe Graphics"], "High performance"),
        ("win32", ["AMD Radeon(TM) Graphics"], "High performance"),
        ("win32", ["NVIDIA GeForce RTX 4060 Laptop GPU"], None),
        ("linux", ["Mesa Intel(R) UHD Graphics 620", "NVIDIA GeForce MX150"], "--device 1"),
        ("linux", ["Mesa Intel(R) UHD Graphics 620"], None),
    ],
)
def test_advice_for_two_gpus(monkeypatch, platform, renderers, advice):
    devices = [diagnosis.DeviceFacts(number, "", name, software=False) for number, name in enumerate(renderers)]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        given = diagnosis._advice(devices)
    assert advice in given if advice else given is None
