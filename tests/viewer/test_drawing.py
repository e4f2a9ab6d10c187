"""What the viewer draws, without a display."""

import os

import numpy as np
import pytest
from builders import build
from support import EXAMPLES, GPUDEC, picture, run, tree, write_tree
from viewer.driver import share

import gpudec
from gpudec._viewer.draw import residency
from gpudec._viewer.model import keys

RED, GREEN, BLUE, ORANGE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (240, 120, 8)
CHAIN = build.flat_chain(RED, GREEN, BLUE)


def test_actual_size_is_exact(view):
    data = build.svr(0x6B, 8, 128, 128, 2)
    shown = view({"a.svr": data}, "a.svr")
    shown.press("a", "a", "a")
    for level, key in enumerate(("up", "down")):
        image = shown.press(key, "z")
        x, y, width, height = map(int, shown.state.placed_levels()[0][1])
        expected = gpudec.decode(gpudec.load(data), level=level, alpha="opaque")
        assert np.array_equal(image[y : y + height, x : x + width], expected)


def test_stored_levels_show_in_every_mode(view):
    shown = view({"a.svr": CHAIN}, "a.svr")
    assert [shown.middle(key) for key in ("up", "down", "down")] == [RED, GREEN, BLUE]
    chain = shown.press("m")
    assert share(chain, RED) > share(chain, GREEN) > share(chain, BLUE) > 0
    plane = shown.press("p")[:, int(shown.state.stage.centre[0]), :3]
    assert share(plane, RED) and share(plane, BLUE)
    assert ((plane[:, 0] > 80) & (plane[:, 1] > 80) & (plane[:, 2] == 0)).any()  # a blend of two levels
    assert not share(shown.press("v"), BLUE)


def test_channels_tiling_and_filtering(view):
    shown = view({"a.svr": build.flat_chain(ORANGE), "b.svr": build.svr(0x60, 10, 4, 4)})
    assert [shown.middle("enter", key)[0] for key in "12340"] == [240, 120, 8, 255, 240]
    assert share(shown.picture(), ORANGE) < share(shown.press("r"), ORANGE)
    colours = [len(np.unique(shown.press(key)[200:400, 200:400].reshape(-1, 4), axis=0)) for key in ("right", "l")]
    assert colours[0] <= 16 < colours[1]


def test_auto_alpha_is_noted(view):
    shown = view({"a.3df": build.glide("argb8888", body=bytes([0, *ORANGE]) * 64)}, "a.3df")
    note = (255, 196, 92)
    assert shown.middle() == ORANGE and share(shown.picture(), note)
    assert shown.middle("a", "b") == (0, 0, 0) and not share(shown.picture(), note)


def test_a_palette_switch_shows_in_the_next_frame(view):
    files = {"a.svr": build.svr(0x62), "a.svp": build.flat_palette(RED), "a2.svp": build.flat_palette(GREEN)}
    shown = view(files, "a.svr")
    assert shown.middle() == RED
    keys.press(shown.state, "]")
    assert shown.viewer.update() and shown.viewer.is_loaded
    assert shown.viewer.residency.opened.gl.read()[:3] == bytes(GREEN)
    assert not shown.viewer.update()


def test_a_broken_file_is_a_marked_tile_until_it_is_mended(view, tmp_path):
    shown = view({"a.svr": CHAIN[:100], "b.svr": build.flat_chain(GREEN)})
    assert share(shown.picture(), (56, 28, 32)) > 0.02 and share(shown.picture(), GREEN) > 0.02
    assert share(shown.press("enter"), GREEN) == 0
    (tmp_path / "in/a.svr").write_bytes(CHAIN)
    shown.until(lambda image: share(image, RED) > 0.2)
    os.unlink(tmp_path / "in/a.svr")
    shown.until(lambda image: not share(image, RED))


def test_a_changed_palette_is_reloaded(view, tmp_path):
    shown = view({"a.svr": build.svr(0x62), "a.svp": build.flat_palette(RED)}, "a.svr")
    (tmp_path / "in/a.svp").write_bytes(build.flat_palette(BLUE) + b"\0")
    shown.until(lambda image: share(image, BLUE) > 0.2)


def test_a_dropped_folder_is_added_and_selected(view, tmp_path):
    shown = view({"a.svr": CHAIN})
    shown.viewer.drop([str(write_tree(tmp_path / "他 の", {"b.svr": build.flat_chain(BLUE)}))])
    image = shown.picture()
    assert min(share(image, RED), share(image, BLUE)) > 0.03 and shown.state.entry.title == "b"


def test_export_never_overwrites(view, tmp_path):
    shown = view({"a.svr": CHAIN})
    shown.press("ctrl+s")
    shown.press("ctrl+s")
    assert tree(tmp_path / "out") == ["a.png", "a~2.png"]
    assert share(picture(tmp_path / "out/a.png"), RED) == 1


def test_only_what_is_seen_is_decoded_and_kept(view, monkeypatch):
    monkeypatch.setattr(residency, "THUMBNAIL_BYTES", 60 * 16 * 16 * 4)
    shown = view({"a.svm": build.svm(*[("t", build.pvrt())] * 1000)})
    assert len(shown.viewer.residency.thumbnails) == len(shown.state.on_screen) < 30
    for _ in range(10):
        shown.press("page_down")
    assert len(shown.viewer.residency.thumbnails) == 60


def screenshot(folder, env):
    result = run(*GPUDEC, "view", EXAMPLES, "--screenshot", folder / "s.png", env={"DISPLAY": None, **env})
    assert (result.returncode, result.stderr) == (0, "")
    return picture(folder / "s.png")


@pytest.fixture(scope="module")
def through_egl(needs_gl, tmp_path_factory):
    return screenshot(tmp_path_factory.mktemp("egl"), {"GPUDEC_GL": "egl"})


@pytest.mark.parametrize(
    "env", [{"GPUDEC_GL": "osmesa"}, {"MESA_GL_VERSION_OVERRIDE": "3.3"}, {"MESA_GL_VERSION_OVERRIDE": "4.1"}], ids=str
)
@pytest.mark.posix("EGL and OSMesa")
def test_screenshots_are_alike_on_every_context(through_egl, tmp_path, env):
    first, second = through_egl, screenshot(tmp_path, env)
    assert first.shape == (800, 1280, 4) and len(np.unique(first[..., 0])) > 200
    assert np.abs(first.astype(int) - second).mean() < 0.5  # a hardware EGL device rounds in its own way


@pytest.mark.parametrize("size", ["1x1", "200x120"])
def test_a_screenshot_of_an_empty_folder(needs_gl, tmp_path, size):
    result = run(*GPUDEC, "view", tmp_path, "--screenshot", tmp_path / "s.png", "--size", size)
    assert (result.returncode, result.stderr) == (1, "gpudec: error: no texture found\n")
    assert "{1}x{0}".format(*picture(tmp_path / "s.png").shape) == size


@pytest.mark.posix("a system without a display")
def test_without_a_display():
    result = run(*GPUDEC, "view", EXAMPLES, env={"DISPLAY": None, "WAYLAND_DISPLAY": None, "XDG_SESSION_TYPE": None})
    assert result.returncode == 3 and result.stderr.count("\n") == 1 and "--screenshot" in result.stderr
