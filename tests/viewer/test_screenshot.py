"""A dropped or pasted screenshot, and the viewer's use of the cache."""

import json

import numpy as np
import pytest
from builders import build, pack
from builders.paintings import as_texture, painting, screenshot
from PIL import ImageGrab
from support import write_tree

from gpudec._scan.selection import Selection
from gpudec._viewer.events import LEFT
from gpudec._viewer.work import searcher

FILES = {f"{number}.svr": as_texture(painting(number)).to_bytes() for number in range(10)}


def titles(shown):
    return [entry.title for entry in shown.state.catalogue.shown]


def in_picture(shown, x, y):
    place = shown.state.screenshot_place
    return place.x + x * place.width / 320, place.y + y * place.height / 240


def test_outlines_clicks_and_boxes(view, tmp_path):
    shown = view(FILES)
    screenshot(painting(3), painting(7)).save(tmp_path / "seen.png")
    shown.viewer.drop([str(tmp_path / "seen.png")])
    shown.picture()
    assert titles(shown)[:2] == ["3", "7"] and len(shown.state.screenshot.outlines) == 2
    shown.click(in_picture(shown, 250, 60))
    assert titles(shown) == ["7"]
    shown.click(in_picture(shown, 20, 20))
    assert len(titles(shown)) == 10

    for corners, expected in ((((100, 160), (220, 235)), ["3"]), (((5, 5), (100, 100)), [])):
        for corner, is_down in zip(corners, (True, False), strict=True):
            shown.point(in_picture(shown, *corner))
            shown.viewer.events.button(LEFT, is_down, 0)
        shown.picture()
        assert titles(shown) == expected
    shown.click("Close the picture")
    assert titles(shown) == list("0123456789") and shown.state.screenshot is None


def test_a_pasted_picture_that_shows_none_of_them(view, monkeypatch):
    shown = view(FILES)
    monkeypatch.setattr(ImageGrab, "grabclipboard", lambda: screenshot(painting(50), painting(51)))
    shown.press("ctrl+v")
    assert not shown.state.screenshot.outlines
    assert shown.state.screenshot.caption(is_searching=False).startswith("No texture matches")


def test_results_come_while_the_index_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(searcher, "_FIRST_RESULTS_AFTER", 0)
    monkeypatch.setattr("gpudec._find.indexing._TEXELS_IN_A_PART", 5 * 64 * 64)
    picture = np.asarray(screenshot(painting(3), painting(7)).convert("RGBA"))
    first, *_, last = searcher.search_in(picture, (0, 0), [Selection([str(write_tree(tmp_path, FILES))])], [], "cpu")
    assert (
        first.progress == (5, 10) and first.found[0].key[0].endswith("3.svr") and last.found[1].key[0].endswith("7.svr")
    )


@pytest.mark.parametrize("earlier", ["info", "view"])
def test_the_filter_knows_emulators_names_whoever_made_the_list(view, cli, tmp_path, earlier):
    files = {"game.afs": pack.afs(*((f"t{n}.svr", build.svr(0x60, 9, 8, 8, seed=n)) for n in range(520)))}
    source = write_tree(tmp_path / "game", files) / "game.afs"
    assert cli(earlier, source, *["--screenshot", tmp_path / "x.png"] * (earlier == "view")).status == 0
    shown = view(None, cache="on")
    shown.viewer.drop([str(source)])
    shown.picture()
    shown.state.set_filter(json.loads(cli("info", f"{source}::t300.svr", "--json").out)["pcsx2"][0])
    assert titles(shown) == ["t300"] and len(shown.state.catalogue.entries) == 520
