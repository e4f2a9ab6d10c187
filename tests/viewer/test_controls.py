"""Widgets, the search by picture, exports and edits, worked through the events that a window gives."""

import numpy as np
import pytest
from builders import build, consoles
from PIL import Image
from support import EXAMPLES, manifest, paint, picture, tree, write_tree
from viewer.driver import share

import gpudec
from gpudec._viewer.draw import grid_view, texel_grid
from gpudec._viewer.events import RIGHT
from gpudec._viewer.model import keys

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
EXAMPLE_FILES = {name: (EXAMPLES / name).read_bytes() for name in tree(EXAMPLES)}


def titles(shown):
    return [entry.title for entry in shown.state.catalogue.shown]


def badges(shown):
    return [[text for text, _ in grid_view.badges_of(shown.state, entry)] for entry in shown.state.catalogue.shown]


def test_the_filter_is_a_text_field(view):
    shown = view({"顔.svr": build.svr(), "ab.svr": build.svr(), "b.svr": build.svr()})
    shown.press("ctrl+f", *"b.", "home", "a")
    assert titles(shown) == ["ab"]
    shown.press("ctrl+a", "顔")
    assert titles(shown) == ["顔"]
    shown.press("escape", "b")
    assert len(titles(shown)) == 3 and shown.state.entry.title == "顔" and shown.state.look.background == 1
    shown.click("filter")
    shown.press(*"b.", "right", "backspace", "enter")
    assert shown.state.view == "Texture" and titles(shown) == ["ab", "b"]


def test_pasting_goes_to_the_filter(view, monkeypatch):
    shown = view({"ab.svr": build.svr(), "b.svr": build.svr()})
    monkeypatch.setattr(shown.viewer.events, "_clipboard", lambda: "a\r\n")
    shown.press("ctrl+v", "b")
    assert shown.state.catalogue.arrangement.filter == "ab"


def test_every_action_has_a_control(view):
    files = {"x/a.svr": build.svr(0x63, 9, 64, 64, 3), "a.svp": build.svp(16), "b.svp": build.svp(16, seed=1)}
    shown = view(files)
    for where, key in (("Grid", "home"), ("Texture", "enter")):
        shown.viewer.widgets.offered.clear()
        shown.press(key)
        shown.click("File", "File", "Mod", "Mod", "View", "Channels", "Background", "Alpha mode", (700, 500))
        lacking = [
            binding.label
            for binding in keys.BINDINGS
            if binding.where in (where, "Anywhere") and not shown.viewer.widgets.offered & set(binding.keys)
        ]
        assert lacking == (["Arrows", "Shift+Arrows", "[ ]"] if where == "Grid" else ["Ctrl+F"])  # clicks, or elsewhere


def test_a_tiles_menu(view, tmp_path):
    shown = view(EXAMPLE_FILES)
    shown.click("tree: ps2/", "tree: ps2/stage.svm/")
    shown.click(shown.state.grid.thumbnail(2, 0).centre, button=RIGHT)
    shown.click("Copy path")
    assert shown.state.copied == f"{tmp_path / 'in/ps2/stage.svm'}::water"
    shown.click("tree: ", "order", "order: By name")
    shown.click(shown.state.grid.thumbnail(1, 0).centre, button=RIGHT)
    shown.click("Find similar")
    assert titles(shown)[0] == "cobbles" and titles(shown) != sorted(titles(shown))
    shown.press("escape")
    assert titles(shown) == sorted(titles(shown))


def test_an_empty_window_takes_a_folder_and_then_a_picture(view, tmp_path):
    shown = view(None)
    shown.viewer.drop([str(EXAMPLES)])
    for name in ("ps2/planet.svr", "glide/lava.3df"):
        texture = gpudec.load(EXAMPLES / name)
        Image.fromarray(gpudec.decode(texture)[::-1, :, :3]).resize((99, 99)).save(tmp_path / "SEEN.JPG")
        shown.viewer.drop([str(tmp_path / "SEEN.JPG")])
        shown.picture()
        assert titles(shown)[0] == texture.name
    shown.viewer.drop([str(write_tree(tmp_path, {"bad.png": b"?"}) / "bad.png")])
    assert "not a picture" in shown.state.notice


def test_badges(view):
    files = {"a.svr": build.flat_chain(RED, RED), "b.svr": build.svr(0x62), "c.svr": build.svr()[:-9]}
    shown = view({**files, "d.svr": files["a.svr"]}, salvage=True)
    shown.click("Hide duplicates")
    assert badges(shown) == [["mips", "2 copies"], ["no palette"], ["damaged"]]


def test_an_exported_selection_is_imported_with_the_palette_on_show(view, cli, tmp_path):
    files = {"a.tm2": consoles.tim2(consoles.tim2_picture(4, cluts=3)), "b.svr": build.svr(), "x/c.svr": build.svr()}
    shown = view(files)
    shown.press("]", "ctrl+a")
    shown.click(shown.state.grid.thumbnail(1, 0).centre, ctrl=True)
    shown.press("ctrl+e")
    assert tree(tmp_path / "out") == ["a.bank1.png", "x/c.png"] and len(manifest(tmp_path / "out")) == 2
    edited = paint(tmp_path / "out/a.bank1.png")
    shown.press("ctrl+e")
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new").status == 0
    new = gpudec.load(tmp_path / "new/a.tm2")
    assert np.array_equal(gpudec.decode(new.with_palette(new.palettes[1])), edited)


@pytest.mark.parametrize(
    ("key", "presses", "alpha"), [("ctrl+e", 2, "raw"), ("ctrl+s", 2, "raw"), ("ctrl+e", 3, "opaque")]
)
def test_what_is_exported_has_the_alpha_mode_on_show(view, tmp_path, key, presses, alpha):
    shown = view({"a.svr": build.svr(0x60, 9, 8, 8, body=bytes([1, 2, 3, 0x40]) * 64)})
    shown.press(*["a"] * presses)
    assert shown.state.look.alpha == alpha
    shown.press(key)
    assert (picture(tmp_path / "out/a.png") == (1, 2, 3, 0x40 if alpha == "raw" else 255)).all()


def test_edits_are_marked_shown_as_stored_and_followed(view, cli, tmp_path):
    write_tree(tmp_path / "in", {"game/a.3df": build.glide("rgb332", body=bytes(64)), "game/b.svr": build.svr()})
    cli("export", tmp_path / "in/game", "-o", tmp_path / "in/pictures")
    path = tmp_path / "in/pictures/a.png"
    original = picture(path)
    Image.new("RGB", (8, 8), (250, 3, 3)).save(path)
    shown = view({})
    assert badges(shown) == [["edited"], []]
    assert [shown.middle(key) for key in ("enter", "e")] == [(0, 0, 0), RED]
    Image.new("RGBA", (8, 8), (3, 3, 250)).save(path)
    shown.until(lambda image: share(image, BLUE) > 0.2)
    Image.new("RGB", (9, 8)).save(path)
    shown.until(lambda _: badges(shown)[0] == ["enlarged"])
    path.write_bytes(path.read_bytes()[:40])
    shown.until(lambda _: badges(shown)[0] == ["bad edit"])
    Image.fromarray(original).save(path)
    shown.until(lambda _: badges(shown)[0] == [])


def test_a_swatch_lights_its_texels(view):
    texels = bytes(32) + b"\x11" * 96
    shown = view({"a.svr": build.svr(0x62, body=texels), "a.svp": build.flat_palette(GREEN)}, "a.svr")
    x, y, width, height = map(int, shown.state.placed_levels()[0][1])
    is_lit = shown.point("first swatch")[y : y + height, x : x + width, 0] > 200
    assert is_lit[: height // 4].all() and not is_lit[height // 4 :].any()


def test_far_in_each_texel_has_its_value(view):
    shown = view({"a.svr": build.flat_chain(BLUE)}, "a.svr")
    assert share(shown.press("z", *"++++")[100:500, :400], BLUE) > 0.99
    assert (shown.press("+", "+", "+")[100:500, :400, 0] > 200).any()  # the text
    for data, text in ((build.svr(0x62, body=b"\x0c" * 128), "12"), (build.glide(body=b"\xf8\x01" * 64), "F801")):
        values, spelling, _ = texel_grid.values_of(gpudec.load(data)._record.or_grey(), 0)
        assert format(values[0, 0], spelling) == text


BANKED = {"a.pvr": consoles.pvrt(5, body=bytes(128)), "a.pvp": consoles.pvp(48, 1)}


def colour_in_bank(bank):
    return tuple(gpudec.load_palette(BANKED["a.pvp"]).colors[16 * bank, :3])


def test_the_brackets_step_through_banks_and_the_export_follows(view, tmp_path):
    shown = view(BANKED, "a.pvr", palette_bank=1)
    assert [shown.middle(*keys) for keys in ((), "]", "]", "[")] == [colour_in_bank(bank) for bank in (1, 2, 0, 2)]
    shown.press("ctrl+e")
    shown.until(lambda _: "Exported" in shown.state.notice)
    assert tree(tmp_path / "out") == ["a.bank2.png"]
    assert tuple(picture(tmp_path / "out/a.bank2.png")[0, 0, :3]) == colour_in_bank(2)


def test_all_banks_are_tiles_of_their_own(view):
    shown = view(BANKED, palette_bank="all")
    assert [entry.title for entry in shown.state.catalogue.shown] == ["a", "a.bank1", "a.bank2"]
    assert all(share(shown.picture(), colour_in_bank(bank)) > 0.01 for bank in range(3))
