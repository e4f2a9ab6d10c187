"""Outputs under a kill, a second run, and a system that is slow to let go of a file."""

import os
import shutil
import subprocess
import sys

import pytest
from builders import build, pack
from support import paint, tree, write_tree

import gpudec
from gpudec._core.processes import workers
from gpudec._core.processes.locks import LOCK_FILE

# It stops once its copy is written, and before that gets its name.
PAUSING = """
import sys
from gpudec._cli.main import main
from gpudec._edit.copy import Patch
Patch._read_back = lambda *_: (print("written", flush=True), sys.stdin.readline())
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(params=["import", "replace"])
def command(request, cli, tmp_path):
    source = write_tree(tmp_path, {"a.iso": pack.iso(("A", build.svr()))}) / "a.iso"
    cli("export", source, "-o", tmp_path / "out")
    paint(tmp_path / "out/a.iso/A.png")
    if request.param == "import":
        return ["import", str(shutil.copytree(tmp_path / "out", tmp_path / "other")), "-o", str(tmp_path / "new")]
    return ["replace", str(source), str(tmp_path / "out/a.iso/A.png"), "-o", str(tmp_path / "new/a.iso")]


def paused(command):
    process = subprocess.Popen([sys.executable, "-c", PAUSING, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline().strip() == b"written"
    return process


@pytest.mark.parametrize("name", ["a.iso", "another.iso"])
def test_the_next_run_removes_what_a_killed_one_left(cli, tmp_path, command, name):
    with paused(command) as process:
        process.kill()
    old = write_tree(tmp_path / "new", {".gpudec-12-34.part": b"of an earlier release"}) / ".gpudec-12-34.part"
    os.utime(old, (0, 0))
    assert len(list((tmp_path / "new").iterdir())) == 2
    assert cli("replace", tmp_path / "a.iso", tmp_path / "out/a.iso/A.png", "-o", tmp_path / "new" / name).status == 0
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]


def test_a_second_run_with_the_same_output_is_refused(cli, tmp_path, command):
    with paused(command) as process:
        second = cli("import", tmp_path / "out", "-o", tmp_path / "new", "--overwrite")
        beside = cli("replace", tmp_path / "a.iso", tmp_path / "out/a.iso/A.png", "-o", tmp_path / "new/b.iso")
        process.communicate(b"\n")
    assert (second.status, beside.status, process.returncode) == (1, 0, 0)
    assert "another gpudec is writing it" in second.err and tree(tmp_path / "new") == ["a.iso", "b.iso"]


def test_a_rename_that_is_refused_for_a_moment_is_tried_again(cli, tmp_path, command, monkeypatch):
    tried = []

    def replace(old, new, original=os.replace):
        tried.append(new)
        if tried.count(new) < 3:
            raise PermissionError(13, "The process cannot access the file")
        original(old, new)

    monkeypatch.setattr(os, "replace", replace)
    assert cli(*command).status == cli("export", tmp_path / "new", "-o", tmp_path / "again").status == 0
    assert len(tried) == 6


def test_a_lock_file_that_a_power_cut_left_blocks_nothing(cli, tmp_path, command):
    for folder in ("out", "other"):
        write_tree(tmp_path / folder, {LOCK_FILE: b""})
    assert cli(*command).status == cli("export", tmp_path / "a.iso", "-o", tmp_path / "out").status == 0


def test_more_workers_than_the_system_waits_for_at_once(tmp_path, monkeypatch):
    def wait(pipes, timeout=None, original=workers.wait):
        assert len(pipes) <= 2
        return original(pipes, timeout)

    monkeypatch.setattr(workers, "wait", wait)
    monkeypatch.setattr(workers, "_MOST_HANDLES", 2)
    source = write_tree(tmp_path, {"a.bin": pack.padded(build.svr()) * 3000}) / "a.bin"
    assert gpudec.export(source, tmp_path / "out", jobs=3, backend="cpu").written == 3000
