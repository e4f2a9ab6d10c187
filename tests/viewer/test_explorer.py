"""The explorer for raw data."""

import shlex

import numpy as np
import pytest
from builders import build
from support import picture

import gpudec
from gpudec._viewer.explorer import pictures as explorer_pictures
from gpudec._viewer.model import keys

RAMP = np.add.outer(np.arange(64), np.arange(128)).astype(np.uint8).tobytes()
NOISE = build.noise(1 << 17)
ONE_SURFACE = """
class Any(plugin.TextureFile):
    name = "ANY"
    recognises = lambda *_: True
    textures = lambda *_: [SURFACE]
plugin.register(Any())
"""


def on_the_device(shown):
    return shown.viewer.explorer_pictures.main.read()


def expected(shown):
    return gpudec.decode(eval(shown.state.explorer.python())).tobytes()


def test_an_unknown_file_opens_on_its_best_guess(view):
    shown = view({"a.bin": RAMP}, "a.bin")
    explorer = shown.state.explorer
    assert explorer.layout[:3] == (128, 64, "psmt8") and on_the_device(shown)[::4] == RAMP
    shown.click("guess 2")
    assert explorer.layout == explorer.guesses[2]
    shown.click("Back")
    assert shown.state.view == "Grid"


def test_every_control_changes_the_picture_with_no_new_upload(view, cli, tmp_path, monkeypatch):
    shown = view({"a.bin": NOISE, "a.pal": build.noise(2048, 1)}, "a.bin")
    explorer = shown.state.explorer
    shown.click("format", "format: psmt8", "swizzle", "swizzle: none", "clut file", "clut file: This file")
    for field, text in (("width", "64"), ("height", "32"), ("offset", "0x25")):
        shown.click(field)
        shown.press("ctrl+a", *text, "enter")
    assert explorer.layout == (64, 32, "psmt8", 0x25, "none")
    steps = [
        ("+##offset",), ("-##height",), ("Wider", "swizzle", "swizzle: ct32"), ("clut file", "clut file: a.pal"),
        ("+##clut offset",), ("clut format", "clut format: psmct16"), ("clut order", "clut order: csm1-ct32"),
    ]  # fmt: skip
    for controls in steps:
        before = on_the_device(shown)
        shown.click(*controls)
        assert before != on_the_device(shown) == expected(shown), controls
    assert shown.viewer.explorer_pictures.uploads == 1

    monkeypatch.chdir(tmp_path)
    shown.click("Copy command")
    assert cli(*shlex.split(shown.state.copied.replace("\\", "/"))[1:]).status == 0
    assert picture("texture.png").tobytes() == on_the_device(shown)

    shown.click("Copy Surface")
    assert "without the CLUT" in shown.state.notice and "clut" not in shown.state.copied
    explorer.change_clut(file=None)
    shown.click("Copy Surface")
    source = f"from gpudec import plugin\n{ONE_SURFACE.replace('SURFACE', shown.state.copied)}"
    (tmp_path / "mine.py").write_text(source)
    assert cli("export", explorer.file, "-o", "out", "--plugin=mine.py").status == 0
    assert picture("out/a.png").tobytes() == on_the_device(shown)


def test_every_key_changes_something(view):
    shown = view({"a.bin": NOISE, "a.pal": NOISE}, "a.bin")
    explorer = shown.state.explorer
    for key in [key for binding in keys.BINDINGS if binding.where == "Explorer" for key in binding.keys]:
        explorer.change(width=64, height=64, format="psmt8", offset=5000, swizzle="none")
        explorer.change_clut(file=None, offset=5000, format="psmct32", order="linear")
        before = explorer.command(), shown.state.copied
        shown.press(key)
        assert (explorer.command(), shown.state.copied) != before, key


def test_a_large_file_goes_up_a_window_at_a_time(view, monkeypatch):
    monkeypatch.setattr(explorer_pictures, "WINDOW", 1 << 15)
    shown = view({"a.bin": NOISE}, "a.bin")
    shown.state.explorer.change(width=32, height=32, format="psmct16", swizzle="ct32", offset=1)
    for _ in range(50):
        shown.press("page_down")
        assert on_the_device(shown) == expected(shown)
    assert 3 < shown.viewer.explorer_pictures.uploads < 10


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"height": 65}, "128 bytes past the end"), ({"width": 100, "swizzle": "ct32"}, "96x64")],
    ids=str,
)
def test_it_shows_what_there_is(view, change, problem):
    shown = view({"a.bin": RAMP}, "a.bin")
    shown.state.explorer.change(**change)
    shown.picture()
    assert problem in shown.state.explorer.problems[0] and on_the_device(shown)[:4000:4] == RAMP[:1000]


def test_any_format_at_any_size_keeps_it_open(view):
    shown = view({"a.bin": b"tiny"}, "a.bin")
    shown.state.explorer.change(width=5, height=3, format="dc_argb1555")
    for _ in range(60):
        shown.press("d", "s", "c", "e")
    assert shown.state.view == "Explorer"


@pytest.mark.filterwarnings("always")
def test_numpy_takes_over_from_a_kernel_that_fails(view, miscompile):
    shown = view({"a.bin": NOISE}, "a.bin")
    miscompile("(3u * a + 5u * b) >> 3", "(3u * a + 5u * b) >> 2")
    with pytest.warns(RuntimeWarning, match="numpy takes over"):
        shown.state.explorer.change(width=64, height=64, format="gx_cmpr", swizzle="none")
        shown.picture()
    assert on_the_device(shown) == expected(shown)
