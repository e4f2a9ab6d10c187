"""From an empty window to a copy, a patch and a pack, with the mouse alone. And what a crash does.

Scripts stand in for the system's dialog and for the paint program.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from support import ROOT, run, tree, write_tree

pytestmark = pytest.mark.posix("Xvfb and xdotool")

# The launcher, which also writes down after each frame where its controls are.
WATCHED = """if True:
    import json, os, sys
    from gpudec._cli import launcher
    from gpudec._viewer.viewer import Viewer

    def update(self, original=Viewer.update):
        has_changed, state = original(self), self.state
        if os.path.exists("crash"):
            os.remove("crash")
            os.abort() if sys.argv[1:] else 1 / 0
        places = {name: place.centre for name, place in self.widgets.places.items()}
        places |= {state.catalogue.shown[n].title: state.grid.thumbnail(n, 0).centre for n in state.grid.visible(0)}
        facts = {"is_idle": self.is_loaded and not (has_changed or self.events.is_busy), "cursor": state.cursor}
        facts |= {"places": places, "edited": len(state.edited), "stage": state.job and state.job.stage}
        facts |= {"size": state.screen[:2], "folder": state.export_folder, "warnings": list(state.warnings)}
        with open("next.json", "w") as file:
            json.dump(facts | {"shown": [entry.title for entry in state.catalogue.shown]}, file)
        os.replace("next.json", "facts.json")
        return has_changed

    Viewer.update = update
    sys.exit(launcher.main())
"""
DIALOG = '#!/bin/sh\necho "$@" >> asked\ncat answer\n'
PAINT = f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(ROOT / "tests")!r})
from support import paint
paint(sys.argv[1])
"""


class Window:
    def __init__(self, folder, environment, process):
        self._folder, self._environment, self.process = folder, environment, process

    def until(self, holds):
        deadline = time.monotonic() + 60
        while True:
            with suppress(FileNotFoundError):
                if holds(facts := json.loads((self._folder / "facts.json").read_text())):
                    return facts
            assert time.monotonic() < deadline and self.process.poll() is None
            time.sleep(0.02)

    def do(self, *command):
        return run("xdotool", *command, env=self._environment, check=True).stdout

    def click(self, *names, answer=None):
        (self._folder / "answer").write_text(str(answer), "utf-8")
        for name in names:
            x, y = map(
                int, self.until(lambda facts, name=name: facts["is_idle"] and name in facts["places"])["places"][name]
            )
            # The pointer moves on by a pixel, which tells that the click has been taken.
            self.do("mousemove", x, y, "click", 1, "mousemove", x + 1, y)
            if name != "Quit":
                self.until(lambda facts, x=x, y=y: facts["cursor"] == [x + 1, y] and facts["is_idle"])


@pytest.fixture
def start(display, tmp_path):
    programs = write_tree(
        tmp_path / "bin", dict.fromkeys(("yad", "zenity"), DIALOG.encode()) | {"krita": PAINT.encode()}
    )
    for program in programs.iterdir():
        program.chmod(0o755)
    environment = {"DISPLAY": display, "PYGLFW_LIBRARY_VARIANT": "x11", "XDG_SESSION_TYPE": "x11"}
    environment |= {"PATH": f"{programs}:{os.environ['PATH']}", "GPUDEC_CONFIG": str(tmp_path / "config")}

    @contextmanager
    def started(*arguments):
        (tmp_path / "facts.json").unlink(missing_ok=True)
        command = [sys.executable, "-c", WATCHED, *arguments]
        with subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                yield Window(tmp_path, environment, process)
            finally:
                process.kill()

    return started


def test_with_the_mouse_alone(start, cli, tmp_path):
    game = shutil.copytree(ROOT / "examples/game", tmp_path / "ゲーム 1")
    pictures = tmp_path / "my pictures"
    jobs = {
        "Save modded copy…": ["import"],
        "Make patch…": ["import", "--patch"],
        "Make texture pack…": ["pack", "--for=pcsx2"],
    }
    with start("--size=900x700") as window:
        window.click("Open a file…", answer=game / "game.iso")
        window.click("File", "Choose the export folder…", answer=pictures)
        window.click("File", "Open files…", answer=game / "seen.jpg")
        assert set(window.until(lambda facts: facts["is_idle"])["shown"][:2]) == {"cobbles", "planks"}
        window.click("planks", "Edit")
        window.until(lambda facts: facts["edited"] == 1)
        assert tree(pictures) == ["game.iso/STAGE/PARK.SVM/planks.png"]
        for number, (title, command) in enumerate(jobs.items()):
            made, expected = tmp_path / f"made{number}", tmp_path / f"expected{number}"
            window.click("Mod", title, "Write to", answer=made)
            assert not made.exists()
            window.click("Write")
            window.until(lambda facts: facts["stage"] == "done")
            window.click("Close")
            assert cli(command[0], pictures, "-o", expected, *command[1:]).status == 0
            assert tree(made) == tree(expected) != []
            assert all((made / name).read_bytes() == (expected / name).read_bytes() for name in tree(made))
        window.click("File", "Quit")
        assert (window.process.communicate(timeout=30)[1], window.process.returncode) == ("", 0)

    with start() as window:
        window.click("recent 0")
        facts = window.until(lambda facts: facts["edited"] == 1)
        assert (facts["size"], facts["folder"]) == ([900, 700], str(pictures))


def test_a_crash_leaves_a_message_and_a_log(start, tmp_path):
    log = tmp_path / "config/crash.log"
    with start() as window:
        window.until(lambda facts: facts["is_idle"])
        write_tree(tmp_path, {"crash": b"", "answer": b""})
        assert window.process.wait(30) == 1 and "Traceback" not in window.process.stderr.read()
    assert "crash.log" in (tmp_path / "asked").read_text() and "ZeroDivisionError" in log.read_text()

    with start("--size=800x600") as window:
        window.until(lambda facts: facts["is_idle"])
        write_tree(tmp_path, {"crash": b""})
        assert window.process.wait(30) < 0
    with start() as window:
        assert "crashed the last time" in window.until(lambda facts: facts["warnings"])["warnings"][0]
    assert "Aborted" in log.read_text()
