"""The real window, under Xvfb, driven by xdotool."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from builders import build, pack
from PIL import ImageGrab
from support import GPUDEC, paint, picture, run, tree, write_tree

import gpudec

pytestmark = pytest.mark.posix("Xvfb and xdotool")

RED, GREEN, BLUE, YELLOW, CYAN = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (0, 255, 255)
FILES = {
    "a.svr": build.flat_chain(RED, GREEN),
    "b.svr": build.svr(0x62),
    "b.svp": build.flat_palette(BLUE),
    "b2.svp": build.flat_palette(YELLOW),
    "c.svr": build.flat_chain(CYAN),
    "d.svr": build.svr()[:60],
}


class Window:
    def __init__(self, display, process):
        self.display, self.process = display, process

    def do(self, *command):
        return run("xdotool", *command, env={"DISPLAY": self.display}, check=True).stdout

    def box(self, colour):
        """Left, top, width and height of a colour's solid area, or None."""
        found = (np.asarray(ImageGrab.grab(xdisplay=self.display))[..., :3] == colour).all(axis=-1)
        rows, columns = (np.flatnonzero(found.sum(axis=axis) >= 62) for axis in (1, 0))
        return (columns[0], rows[0], len(columns), len(rows)) if len(rows) and len(columns) else None

    def until(self, holds):
        deadline = time.monotonic() + 30
        while not (result := holds()):
            assert time.monotonic() < deadline and self.process.poll() is None
            time.sleep(0.02)
        return result

    def shows(self, colour, least=1, most=10_000):
        return self.until(lambda: (box := self.box(colour)) and least <= box[2] <= most and box)


@pytest.fixture
def files():
    return FILES


@pytest.fixture(params=[None, "3.3"], ids=["compute", "gl33"])
def window(request, display, files, tmp_path):
    env = {**os.environ, "DISPLAY": display, "PYGLFW_LIBRARY_VARIANT": "x11", "XDG_SESSION_TYPE": "x11"}
    env |= {"MESA_GL_VERSION_OVERRIDE": request.param} if request.param else {}
    command = [*GPUDEC, "view", write_tree(tmp_path / "in", files), "--size", "800x600", "-o", tmp_path]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            window = Window(display, process)
            window.shows(CYAN)
            window.id = window.do("search", "--name", "gpudec").split()[0]
            window.do("mousemove", 5, 300, "windowfocus", "--sync", window.id)
            yield window
            window.do("key", "ctrl+q")
            assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)
        finally:
            process.kill()


def test_keys(window, tmp_path):
    window.do("key", "Return")
    window.shows(RED, least=300)
    window.do("key", "Down")
    window.shows(GREEN, least=300)
    window.do("key", "Right")
    window.shows(BLUE, least=300)
    window.do("key", "bracketright", "ctrl+s")
    window.shows(YELLOW, least=300)
    window.until((tmp_path / "b.png").exists)
    assert tuple(picture(tmp_path / "b.png")[0, 0, :3]) == YELLOW
    window.do("key", "End", "Escape", "ctrl+f", "type", "c.svr")
    window.until(lambda: window.box(CYAN) and not window.box(RED))
    window.do("key", "Return", "z")
    window.shows(CYAN, least=64, most=64)
    window.do("key", "question")
    window.until(lambda: not window.box(CYAN))


PACK = pack.afs(
    ("chain.svr", build.svr(0x63, 9, 64, 64, 2, body=bytes(2048) + b"\x11" * 512)),
    ("chain.svp", build.svp(16, body=bytes([*RED, 128, *GREEN, 128]) * 8)),
    ("other.svp", build.flat_palette(BLUE)),
    *[(f"{name}.svr", build.svr(seed=name)) for name in "xyz"],
)


@pytest.mark.parametrize("files", [{"a.svr": FILES["c.svr"], "pack.afs": PACK}])
def test_a_whole_job_with_the_mouse_alone(window, view, files, cli, tmp_path):
    twin = view(files)  # the same viewer without a window, which knows where the controls are

    def click(where, times=1):
        x, y = twin.viewer.widgets.places[where].centre if isinstance(where, str) else where
        window.do("mousemove", int(x), int(y), "click", "--repeat", times, "--delay", 30, 1)
        twin.click(where, times=times)

    click("tree: pack.afs/")
    window.until(lambda: not window.box(CYAN))
    click(twin.state.grid.thumbnail(0, 0).centre, times=2)
    window.shows(RED, least=300)
    click("next level")
    window.shows(GREEN, least=300)
    click("next palette")
    window.shows(BLUE, least=300)
    click("Back")
    window.shows(BLUE, most=128)
    for index in (1, 3):
        click(twin.state.grid.tick_box(index, 0).centre)
    click("Export")
    window.until(lambda: len(list(tmp_path.glob("pack.afs/*.png"))) == 3)
    assert tree(tmp_path / "pack.afs") == ["chain.png", "x.png", "z.png"]
    assert tuple(picture(tmp_path / "pack.afs/chain.png")[0, 0, :3]) == BLUE

    edited = paint(tmp_path / "pack.afs/z.png")
    result = window.until(lambda: (tried := cli("import", tmp_path, "-o", tmp_path / "new")).status == 0 and tried)
    assert "1 edited texture" in result.out
    assert np.array_equal(gpudec.decode(gpudec.load(tmp_path / "new/pack.afs", member="z.svr")), edited)


def test_a_refresh_draws_without_the_event_loop(display):
    """As Windows needs while the window is being resized."""
    program = """if True:
        import glfw
        from gpudec._cli.main import main
        from gpudec._viewer.viewer import Viewer

        def resize_for_a_while(timeout):
            Viewer.draw = lambda *_: print("drawn")
            glfw.set_window_refresh_callback(glfw.get_current_context(), None)(None)
            raise SystemExit

        glfw.wait_events_timeout = resize_for_a_while
        main(["view"])
    """
    result = run(sys.executable, "-c", program, env={"DISPLAY": display, "PYGLFW_LIBRARY_VARIANT": "x11"})
    assert result.stdout == "drawn\n", result.stderr


def test_mouse_and_resizing(window):
    x, y, _, _ = window.shows(CYAN)
    window.do("mousemove", x + 20, y + 20, "click", "--repeat", 2, "--delay", 30, 1)
    window.shows(CYAN, least=300)
    window.do("key", "z")
    x, y, _, _ = window.shows(CYAN, most=64)
    window.do("mousemove", x, y, "click", "--repeat", 3, "--delay", 10, 4)
    window.until(lambda: window.box(CYAN) == (x, y, 128, 128))
    window.do("mousedown", 1, "mousemove", x - 50, y - 30, "mouseup", 1)
    window.until(lambda: window.box(CYAN) == (x - 50, y - 30, 128, 128))
    window.do("key", "f", "windowsize", window.id, 1000, 800)
    window.shows(CYAN, least=600)
