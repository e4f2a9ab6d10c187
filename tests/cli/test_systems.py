"""What differs between Windows and the rest. These run on both."""

import io
import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import moderngl
import psutil
import pytest
from builders import build, pack
from PIL import Image
from support import GPUDEC, run, write_tree

import gpudec
from gpudec._core import fs


def test_a_closed_pipe_is_no_traceback(tmp_path):
    write_tree(tmp_path, {"many.svm": build.svm(*[("x", build.pvrt(0x60, 8, 1, 1))] * 5000)})
    with subprocess.Popen([*GPUDEC, "info", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_redirected_output_is_utf_8(tmp_path):
    write_tree(tmp_path, {"顔.svr": build.svr(), "壊.svr": build.svr()[:50]})
    result = run(*GPUDEC, "info", tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert "顔.svr" in result.stdout and "壊.svr" in result.stderr


@pytest.mark.parametrize("has_worked", [False, True], ids=["as it starts", "later"])
def test_a_worker_that_dies_is_reported(tmp_path, has_worked):
    source = write_tree(tmp_path, {"a.bin": pack.padded(build.svr(0x6C, 9, 64, 64)) * 6000}) / "a.bin"
    command = [*GPUDEC, "export", source, "-o", tmp_path / "out", "--jobs=2", "--compression=small"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        workers = []
        while process.poll() is None and (not workers or (has_worked and not any(tmp_path.glob("out/*/*.png")))):
            time.sleep(0.005)
            with suppress(psutil.Error):
                workers = [
                    each
                    for each in psutil.Process(process.pid).children()
                    if "_core.processes.workers" in str(each.cmdline())
                ]
        os.kill(workers[-1].pid, signal.SIGTERM)
        try:
            assert "a worker process died" in process.communicate(timeout=60)[1] and process.returncode == 1
        finally:
            process.kill()


def test_extended_paths():
    assert fs.extended("C:\\a") == fs.extended("\\\\?\\C:\\a") == "\\\\?\\C:\\a"
    assert fs.extended("\\\\server\\share") == "\\\\?\\UNC\\server\\share"


def test_paths_over_260_characters(cli, tmp_path):
    deep = os.path.join(tmp_path, *["a long name for a folder " + "x" * 40] * 5)
    os.makedirs(fs.long(os.path.join(deep, "in")))
    with open(fs.long(os.path.join(deep, "in", "p.afs")), "wb") as file:
        file.write(pack.afs(("a.svr", build.svr())))
    source, out, new = (os.path.join(deep, name) for name in ("in", "out", "new"))
    assert "1 file written" in cli("export", source, "-o", out).out
    assert "1 existing kept" in cli("export", source, "-o", out).out
    Image.new("RGB", (16, 16)).save(fs.long(os.path.join(out, "p.afs", "a.png")))
    assert "1 file written" in cli("import", out, "-o", new).out
    assert json.loads(cli("info", new, "--json").out)["source"] == os.path.join(new, "p.afs")


@pytest.mark.windows
def test_the_callers_context_stays_current(needs_gl):
    context = moderngl.create_context(330, standalone=True)
    buffer = context.buffer(b"mine")
    with gpudec.Decoder("gpu") as decoder:
        assert buffer.read() == b"mine"
        decoder.decode(gpudec.load(build.svr()))
        assert buffer.read() == b"mine"
    assert buffer.read() == b"mine"
    context.release()


def test_input_from_a_pipe_has_a_limit(monkeypatch):
    class Endless(io.RawIOBase):
        def read(self, count):
            return bytes(count)

    monkeypatch.setattr("gpudec._core.disk.MAX_PIPED", 4 << 20)
    with pytest.raises(gpudec.UnsupportedError, match="limit of 4 MiB"):
        gpudec.load(Endless())
