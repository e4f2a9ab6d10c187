import shutil
import subprocess

import pytest
from support import unavailable, write_tree
from viewer.driver import View

from gpudec._scan.selection import Selection
from gpudec._viewer.headless import Headless
from gpudec._viewer.viewer import Options


@pytest.fixture
def view(needs_gl, tmp_path):
    opened = []

    def open_view(files, path="", **options):
        selection = Selection([] if files is None else [str(write_tree(tmp_path / "in", files) / path)], **options)
        opened.append(Headless(Options(selection, (800, 600), folder=str(tmp_path / "out"))))
        return View(opened[0])

    yield open_view
    opened[0].__exit__()


@pytest.fixture
def display(needs_gl):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1000x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()
