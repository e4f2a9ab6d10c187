"""Editing, the three jobs and their dialogs, the files that gave no texture, plug-ins and warnings."""

import os

import numpy as np
import pytest
from builders import build, own_formats, pack
from PIL import Image
from support import DATA, ROOT, paint, picture, tree, write_tree
from viewer.driver import share

import gpudec
from gpudec._viewer.draw import grid_view
from gpudec._viewer.model import keys
from gpudec._viewer.work import chooser

RED, BLUE = (255, 0, 0), (0, 0, 255)
GAME = {"game.afs": pack.afs(*((f"{name}.svr", build.svr(0x60, 9, 32, 32, seed=name)) for name in "abc"))}


def titles(shown):
    return [entry.title for entry in shown.state.catalogue.shown]


def badges(shown):
    return [[text for text, _ in grid_view.badges_of(shown.state, entry)] for entry in shown.state.catalogue.shown]


def contents(folder):
    return {name: (folder / name).read_bytes() for name in tree(folder)}


@pytest.fixture
def answer(monkeypatch):
    """Stands in for the system's next dialog."""

    def with_path(path):
        monkeypatch.setattr(chooser.Chooser, "ask", lambda self, wanted, title, then: then([str(path)]))

    return with_path


def test_replacing_reverting_and_bringing_back(view, cli, tmp_path):
    shown, exported = view(GAME), tmp_path / "out/game.afs/a.png"
    shown.press("enter")
    for name, colour in (("red.bmp", RED), ("blue.png", BLUE)):
        Image.new("RGBA" if name.endswith("png") else "RGB", (32, 32), colour).save(tmp_path / name)
        shown.viewer.drop([str(tmp_path / name)])
        shown.picture()
        assert tuple(picture(exported)[0, 0, :3]) == colour
    assert shown.middle() == BLUE and exported.read_bytes() == (tmp_path / "blue.png").read_bytes()

    shown.click("Mod", "Revert")
    assert np.array_equal(picture(exported), gpudec.decode(gpudec.load(GAME["game.afs"], member="a.svr")))
    assert not shown.state.edited and len(tree(tmp_path / "out/.gpudec-reverted")) == 2
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new")[1:] == ("0 edited textures: 0 files written\n", "")
    for colour in (BLUE, RED, BLUE):
        shown.press("ctrl+z")
        assert tuple(picture(exported)[0, 0, :3]) == colour

    shown.viewer.drop([str(write_tree(tmp_path, {"bad.png": b"?"}) / "bad.png")])
    assert shown.middle() == BLUE and "not a picture" in shown.state.notice


def test_the_filter_finds_edits_that_were_never_on_screen(view, cli, tmp_path):
    files = {f"{number:03}.svr": build.svr(seed=number) for number in range(300)}
    cli("export", write_tree(tmp_path / "in", files), "-o", tmp_path / "out")
    paint(tmp_path / "out/250.png")
    Image.fromarray(picture(tmp_path / "out/260.png")).save(tmp_path / "out/260.png")  # saved, and not edited
    shown = view({})
    shown.click("Mod", "Only the edited ones")
    shown.until(lambda _: titles(shown) == ["250"])
    shown.press("ctrl+r")
    shown.until(lambda _: titles(shown) == [])
    shown.press("escape")
    assert len(titles(shown)) == 300


def test_an_enlarged_picture_is_a_good_edit(view, cli, tmp_path):
    shown = view(GAME)
    shown.press("ctrl+e")
    Image.new("RGBA", (128, 128), RED).save(tmp_path / "out/game.afs/a.png")
    shown.until(lambda _: badges(shown)[0] == ["enlarged"])
    assert share(shown.press("enter", "e", "down", "m", "m"), RED) > 0.2
    shown.point(shown.state.stage.centre)

    shown.press("ctrl+m")
    job = shown.state.job
    assert job.choices.resize and job.headline() == "This will write 1 file." and not (tmp_path / "out-modded").exists()
    shown.click("Allow larger textures")
    assert not job.can_start and "--resize" in job.plan.errors[0]
    shown.click("Write", "Allow larger textures", "Write")
    cli("import", tmp_path / "out", "-o", tmp_path / "expected", "--resize")
    assert job.headline().startswith("Done.") and contents(tmp_path / "out-modded") == contents(tmp_path / "expected")
    shown.click("Close")
    shown.press("ctrl+m")
    assert "It replaces 1 file there" in shown.state.job.headline()


def test_a_job_never_writes_over_the_game_and_says_if_there_is_nothing_to_do(view, answer, tmp_path):
    shown = view(GAME)
    shown.press("ctrl+p")
    assert shown.state.job.headline().startswith("There is nothing new") and not (tmp_path / "out").exists()
    shown.press("enter", "escape", "ctrl+e")
    paint(tmp_path / "out/game.afs/a.png")
    answer(tmp_path / "in")
    shown.press("ctrl+m")
    shown.click("Write to", "Write")
    assert "one of the inputs" in shown.state.job.plan.errors[0] and contents(tmp_path / "in") == GAME


# In a worker, it halts the job at the first file that is written, and leaves that half done.
STALLING = """
import os, pathlib, shutil, time
from gpudec import plugin
from gpudec._core import files

class Nothing(plugin.Compression):
    name = "NOTHING"
    def recognises(self, head, file_name): return False
    def expand(self, data): return data

def stalling(write, which):
    def stall(*arguments):
        flag = pathlib.Path(__file__).with_name("stall")
        write(*arguments)
        if flag.exists() and os.getpid() != {pid}:
            os.truncate(arguments[which], 9)
            flag.unlink()
            time.sleep(60)
    return stall

if os.getpid() != {pid}:
    shutil.copyfile, files.write_in_place = stalling(shutil.copyfile, 1), stalling(files.write_in_place, 0)
plugin.register(Nothing())
"""


@pytest.mark.parametrize(("key", "by_quitting"), [*((f"ctrl+{each}", False) for each in "mpte"), ("ctrl+m", True)])
def test_a_job_that_is_stopped_in_the_middle_of_a_file_leaves_none(view, answer, cli, tmp_path, key, by_quitting):
    source = tmp_path / "in/a.gvr"
    source.parent.mkdir()
    noise = np.frombuffer(build.noise(4096), np.uint8).reshape(32, 32, 4)
    source.write_bytes(gpudec.Texture.from_image(noise, "gvr", None).to_bytes())
    if key != "ctrl+e":
        cli("export", source.parent, "-o", tmp_path / "out")
        paint(tmp_path / "out/a.png")
    shown = view({})
    answer(write_tree(tmp_path, {"stall.py": STALLING.format(pid=os.getpid()).encode()}) / "stall.py")
    shown.click("File", "Load a plug-in…")
    if key != "ctrl+e":
        shown.press(key)
    before = tree(tmp_path)
    (tmp_path / "stall").touch()
    keys.press(shown.state, key if key == "ctrl+e" else "enter")
    shown.draw_until(lambda: not (tmp_path / "stall").exists())
    assert tree(tmp_path) != before and shown.state.is_writing

    keys.press(shown.state, "ctrl+q")
    assert shown.state.asks_to_quit and not shown.state.wants_quit
    keys.press(shown.state, "enter" if by_quitting else "escape")
    if by_quitting:
        assert shown.state.wants_quit
        shown.viewer._actions.stop()
    else:
        shown.draw_until(lambda: "Keep working" not in shown.viewer.widgets.places)
        shown.click_at_once("Cancel the export" if key == "ctrl+e" else "Cancel")
        shown.picture()
        assert "ancelled" in (shown.state.job.headline() if shown.state.job else shown.state.notice)
    assert tree(tmp_path) == before and not list(tmp_path.rglob("*.part"))


def test_files_that_gave_no_texture_are_in_the_tree_and_open_in_the_explorer(view):
    members = ("a.svr", build.svr()), ("small.bin", b"small" * 9), ("large.bin", build.noise(5000))
    shown = view({"game.afs": pack.afs(*members), "music.wav": b"RIFF....WAVE" * 9})
    assert titles(shown) == ["a"]
    shown.click("tree: \0")
    assert [entry.caption for entry in shown.state.catalogue.shown] == [
        "unknown, 5.0 kB",
        "sound, 108 bytes",
        "unknown, 45 bytes",
    ]
    shown.click("tree: \0game.afs/")
    assert titles(shown) == ["large.bin", "small.bin"]
    shown.click(shown.state.grid.thumbnail(0, 0).centre, times=2)
    assert shown.state.view == "Explorer"


def test_a_plugin_from_the_menu_reads_what_is_open(view, answer, tmp_path):
    shown = view({"wall.tex": (ROOT / "examples/game/wall.tex").read_bytes(), "a.svr": build.svr()})
    answer(write_tree(tmp_path, {"bad.py": b"1 / 0"}) / "bad.py")
    shown.click("File", "Load a plug-in…")
    assert "does not load at line 1" in shown.state.notice and titles(shown) == ["a"]
    answer(write_tree(tmp_path, {"own.py": own_formats.PLUGIN.encode()}) / "own.py")
    shown.click("File", "Load a plug-in…")
    assert titles(shown) == ["a", "wall"] and not shown.state.catalogue.unread
    shown.press("ctrl+a", "ctrl+e")
    assert tree(tmp_path / "out") == ["a.png", "wall.png"]


def test_the_command_lines_warnings_are_listed(view, cli, tmp_path):
    files = {"game.bin": (DATA / "released/searched/game/2336.bin").read_bytes(), "grey.svr": build.svr(0x62)}
    shown = view(files)
    shown.press("ctrl+a", "ctrl+e")
    expected = cli("export", tmp_path / "in", "-o", tmp_path / "other").err.splitlines()
    assert len(expected) > 1 and {f"gpudec: warning: {each}" for each in shown.state.warnings} == set(expected)
    shown.click("Warnings", "Copy", "Clear")
    assert "EDC" in shown.state.copied and "Warnings" not in shown.viewer.widgets.places


def test_the_first_screen_opens_files_and_recent_ones(view, answer, tmp_path):
    shown = view(None)
    answer(write_tree(tmp_path / "in", GAME) / "game.afs")
    shown.click("Open a file…")
    assert titles(shown) == ["a", "b", "c"] and shown.state.recent == [str(tmp_path / "in/game.afs")]
    answer(tmp_path / "名前")
    shown.click("File", "Save as PNG to…")
    assert picture(tmp_path / "名前.png").shape == (32, 32, 4)
    shown.state.recent = [str(write_tree(tmp_path, {"d.svr": build.svr()}) / "d.svr")]
    shown.click("File", "Recent", "recent 0")
    assert titles(shown)[-1] == "d"
