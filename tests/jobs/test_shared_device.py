"""An export's one context, and what `auto` makes of it."""

import os
import signal

import numpy as np
import psutil
import pytest
from builders import build
from support import GPUDEC, manifest, picture, run, set_limit, start_export, tree, write_tree

import gpudec
from gpudec._backend import race, shared_device
from gpudec._jobs.export import coordinator, parts

SVR = build.svr(0x6C, 9, 128, 128)

# Python imports a sitecustomize in every process, so this reaches the one that has the context.
SPOILING = """
import moderngl
def compile_shader(context, source, original=moderngl.Context.compute_shader):
    return original(context, source.replace("bit(b.x, 2) << 4", "bit(b.x, 2) << 3"))
moderngl.Context.compute_shader = compile_shader
"""
CRASHING = "import moderngl, os; moderngl.ComputeShader.run = lambda *_: os._exit(9)"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("pack"), {"a.bin": SVR * 1500})


@pytest.fixture
def eager_auto(needs_gl, monkeypatch):
    """It opens the device after the first part, and goes on only once that is open."""

    def start(device, original=shared_device.DeviceProcess.start):
        original(device)
        device.wait_until_open()

    monkeypatch.setattr(coordinator, "texels_that_repay_a_device", lambda: 1)
    monkeypatch.setattr(shared_device.DeviceProcess, "start", start)
    monkeypatch.setattr(parts, "PART_LENGTH", 50)


def assert_whole(out):
    assert sorted(record["output"] for record in manifest(out)) == tree(out) and len(tree(out)) == 1500
    one_of_each = {(out / name).read_bytes(): name for name in tree(out)}
    for name in one_of_each.values():
        assert np.array_equal(picture(out / name), gpudec.decode(gpudec.load(SVR)))
    return len(one_of_each)


def with_a_driver(process):
    """Those of it and its children that have loaded OpenGL."""
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return [each for each in family if any("libEGL" in each_map.path for each_map in each.memory_maps())]


@pytest.mark.posix("signals and memory maps")
@pytest.mark.parametrize("flags", [[], ["--format=pcsx2"]])
def test_one_process_has_the_context_and_its_death_is_reported(cli, needs_gl, tmp_path, flags):
    textures = b"".join(build.svr(0x6C, 9, 64, 64, seed=seed) for seed in range(6000))
    source, out = write_tree(tmp_path / "in", {"a.bin": textures}), tmp_path / "out"
    process = start_export(source, out, "--jobs=4", "--backend=gpu", *flags, files=1)
    process.send_signal(signal.SIGSTOP)
    (owner,) = with_a_driver(process)
    owner.kill()
    process.send_signal(signal.SIGCONT)
    assert "the driver may have crashed" in process.communicate(timeout=60)[1] and process.returncode == 3
    assert cli("export", source, "-o", out, *flags).status == 0 and len(tree(out)) == 6000


def test_a_device_that_does_not_open_fails_before_the_folder_is_made(source, tmp_path):
    result = run(*GPUDEC, "export", source, "-o", tmp_path / "out", "--jobs=2", "--device=none such")
    assert result.returncode == 3 and result.stderr.count("\n") == 1 and not (tmp_path / "out").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_auto_tries_both_paths(cli, eager_auto, source, tmp_path, jobs):
    result = cli("export", source, "-o", tmp_path, "--jobs", jobs)
    assert result.err == "" and " and " in result.out and "numpy" in result.out
    assert assert_whole(tmp_path) == 2


def test_auto_makes_no_context_for_a_small_export(cli, source, tmp_path, monkeypatch):
    monkeypatch.setattr(shared_device.DeviceProcess, "start", None)
    assert cli("export", source, "-o", tmp_path, "--jobs=2").out.endswith(" on numpy\n")


def test_auto_is_silent_where_there_is_no_device(cli, source, tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "texels_that_repay_a_device", lambda: 1)
    monkeypatch.setenv("GPUDEC_GL", "none such")
    for jobs in (1, 2):
        result = cli("export", source, "-o", tmp_path / str(jobs), "--jobs", jobs)
        assert (result.status, result.err) == (0, "") and result.out.endswith(" on numpy\n")


@pytest.mark.filterwarnings("always")
@pytest.mark.parametrize("fault", [SPOILING, CRASHING], ids=["a wrong kernel", "a crash"])
def test_auto_goes_on_with_numpy_after_one_warning(cli, eager_auto, source, tmp_path, monkeypatch, fault):
    write_tree(tmp_path / "site", {"sitecustomize.py": fault.encode()})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    result = cli("export", source, "-o", tmp_path / "out", "--jobs=2")
    assert result.status == 0 and result.err.count("\n") == 1 and "numpy takes over" in result.err
    assert result.out.endswith(" on numpy\n") and assert_whole(tmp_path / "out") == 1


@pytest.mark.parametrize("flags", ["--mips", "--format=dds --stored-mips"])
def test_batches_larger_than_the_shared_memory(cli, needs_gl, tmp_path, monkeypatch, flags):
    """The largest also goes in strips, each batch of which comes back over the one before."""
    files = {f"{n}.svr": build.svr(0x60, 9, side, side, seed=n) for n, side in enumerate((64, 2048, 3072, 1024))}
    source = write_tree(tmp_path / "in", files)
    monkeypatch.setattr(parts, "PART_LENGTH", 1)
    assert cli("export", source, "-o", tmp_path / "out", "--jobs=2", "--backend=gpu", *flags.split()).status == 0
    for name, texture in zip(tree(tmp_path / "out"), gpudec.scan(source), strict=True):
        path = tmp_path / "out" / name
        texels = picture(path).tobytes() if name.endswith(".png") else path.read_bytes()[128:]
        assert texels == gpudec.decode(texture).tobytes()


@pytest.mark.posix("resource limits")
def test_it_works_where_no_memory_can_be_shared(needs_gl, source, tmp_path):
    command = *GPUDEC, "export", source, "-o", tmp_path, "--jobs=2", "--backend=gpu"
    assert run(*command, preexec_fn=lambda: set_limit("FSIZE", 4 << 20)).returncode == 0
    assert_whole(tmp_path)


def share_on_shaders(contest, shader_seconds, host_seconds, batches=500):
    count = 0
    for _ in range(batches):
        on_shaders = contest.next_is_for_shaders()
        contest.note(shader_seconds if on_shaders else host_seconds, 1000, on_shaders=on_shaders)
        count += on_shaders
    return count / batches


def test_the_faster_path_gets_nearly_all_the_work_and_can_lose_it_again():
    contest = race.Race()
    assert 0.98 < share_on_shaders(contest, 1, 3) < 1
    assert share_on_shaders(contest, 9, 3) < 0.02
    assert share_on_shaders(contest, 1, 3) > 0.75


def test_compiling_does_not_count_against_the_shaders():
    contest = race.Race()
    contest.note(100, 1000, on_shaders=contest.next_is_for_shaders())
    assert share_on_shaders(contest, 1, 3, batches=20) == 0.95
