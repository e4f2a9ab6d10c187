"""Keys and mouse against the viewer's state. No GL here."""

import pytest
from builders import build, consoles, pack
from support import random_textures, write_tree

import gpudec
from gpudec._scan.selection import Selection
from gpudec._viewer.model import facts, keys
from gpudec._viewer.model.entry import make_entry
from gpudec._viewer.model.geometry import Screen
from gpudec._viewer.model.pointer import Pointer
from gpudec._viewer.model.state import State


def state_of(folder, files, screen=(800, 600)):
    state = State(Screen(*screen))
    state.catalogue.add(map(make_entry, Selection([str(write_tree(folder, files))]).everything()))
    return state


def press(state, *names):
    for name in names:
        keys.press(state, name)


@pytest.fixture
def state(tmp_path):
    files = {f"ps2/{number:02}.svr": build.svr(0x6D, 9, 64, 64, 3) for number in range(60)}
    return state_of(tmp_path, {**files, "voodoo/顔.3df": build.glide("yiq", 16)})


def test_arrows_move_the_selection_and_keep_it_on_screen(state):
    press(state, "left", "up")
    assert state.selected == 0
    press(state, "right", "down")
    assert state.selected == 1 + state.grid.columns
    press(state, "end", "right")
    assert state.entry.title == "顔" and state.entry in state.on_screen and len(state.on_screen) < 30
    press(state, "home")
    assert (state.selected, state.scroll) == (0, 0)


@pytest.mark.parametrize(("text", "count"), [("顔", 1), ("PS2/", 60), ("yiq", 1), ("64x64 07", 1), ("none", 0)])
def test_the_filter(state, text, count):
    state.set_filter(text)
    assert len(state.catalogue.shown) == count
    press(state, "escape")
    assert len(state.catalogue.shown) == 61


def titles(entries):
    return [entry.title for entry in entries]


def test_orders_and_duplicates(tmp_path):
    large = build.svr(0x60, 9, 32, 32)
    state = state_of(tmp_path, {"a/z.svr": build.svr(), "b/Y.svr": large, "c/x.3df": build.glide(), "d/w.svr": large})
    orders = []
    for _ in range(4):
        press(state, "o")
        orders.append("".join(titles(state.catalogue.shown)))
    assert orders == ["wxYz", "Ywzx", "Ywzx", "zYxw"]
    press(state, "d")
    assert [state.catalogue.copies[entry.content] for entry in state.catalogue.shown] == [1, 2, 1]
    state.arrange(folder="d/")
    assert titles(state.catalogue.shown) == ["w"]


def test_the_tree_counts_and_leaves_out_the_wrappers_of_one_texture(tmp_path):
    stage = build.svm(("a", build.pvrt()), ("b", build.pvrt()))
    disc = pack.iso(("P.AFS", pack.afs(("stage.svm", stage), ("one.bin", b"junk" * 9 + build.svr()))))
    state = state_of(tmp_path, {"eu/game.iso": disc, "loose.svr": build.svr()})
    rows = [(row.node.name, row.node.count) for row in state.catalogue.tree.rows]
    assert rows == [("Everything", 4), ("eu", 3), ("game.iso", 3), ("P.AFS", 3), ("stage.svm", 2)]


def test_selecting_several(state):
    pointer = Pointer(state)
    for time, (index, modifiers) in enumerate(
        [(1, {}), (3, {"shift": True}), (2, {"ctrl": True}), (5, {"ctrl": True})]
    ):
        pointer.move(state.grid.thumbnail(index, 0).centre)
        pointer.press(time, **modifiers)
    assert titles(state.picked) == ["01", "03", "05"]
    press(state, "ctrl+c")
    assert state.copied.splitlines() == [entry.source for entry in state.picked]
    press(state, "left", "shift+left")
    assert titles(state.picked) == ["03", "04"]
    press(state, "ctrl+a")
    assert len(state.picked) == 61


def test_opening_and_levels(state):
    press(state, "enter", "down", "down", "down")
    assert state.opened and state.level == 2
    press(state, "right")
    assert (state.selected, state.level) == (1, 0)
    press(state, "m")
    assert [level for level, _ in state.placed_levels()] == [0, 1, 2]
    press(state, "t")
    assert not state.opened


def test_the_wheel_zooms_at_the_cursor_and_a_drag_pans(state):
    pointer = Pointer(state)
    press(state, "enter")
    fitted = state.placed_levels()
    pointer.move((203, 251))
    texel = state.texel_under_cursor()
    pointer.wheel(6)
    assert state.placed_levels()[0][1].width == pytest.approx(4 * fitted[0][1].width)
    assert state.texel_under_cursor() == texel
    pointer.press(0)
    pointer.move((400, 100))
    assert state.texel_under_cursor() == texel
    press(state, "z")
    assert state.placed_levels()[0][1].width == 64
    press(state, "f")
    assert state.placed_levels() == fitted


@pytest.mark.parametrize(("pause", "opened"), [(0.2, True), (2, False)])
def test_a_double_click_opens(state, pause, opened):
    pointer = Pointer(state)
    pointer.move(state.grid.thumbnail(2, 0).centre)
    for time in (10, 10 + pause):
        pointer.press(time)
        pointer.release()
    assert (state.selected, state.opened) == (2, opened)


def test_palettes_cycle_likeliest_first(tmp_path):
    names = ["b/kit", "b/kit_away", "b/aaa", "a/zzz"]
    files = {f"{name}.svp": build.svp(16, seed=name) for name in names}
    state = state_of(tmp_path, {**files, "b/kit.svr": build.svr(0x62), "b/kit_8bit.svp": build.svp(256)})
    seen = []
    for _ in range(5):
        seen.append(state.palette_of(state.texture).origin.name)
        press(state, "]")
    assert seen == ["kit", "kit_away", "aaa", "zzz", "kit"]
    press(state, "[", "[")
    assert state.palette_of(state.texture).origin.name == "zzz"


def test_embedded_palettes_cycle(tmp_path):
    state = state_of(tmp_path, {"a.tm2": consoles.tim2(consoles.tim2_picture(4, cluts=3))})
    texture, seen = gpudec.load(tmp_path / "a.tm2"), []
    for _ in range(4):
        seen.append(gpudec.Palette(state.coloured(texture._record).palette))
        press(state, "]")
    assert seen == [*texture.palettes, texture.palette]


@pytest.mark.parametrize("screen", [(1, 1), (90, 70), (3000, 2000, 2.0)])
@pytest.mark.parametrize("files", [{}, {"a.svr": build.svr()[:50]}, {"a.svr": build.svr(0x62)}], ids=len)
def test_no_key_fails_on_an_odd_screen_or_catalogue(tmp_path, screen, files):
    state = state_of(tmp_path, files, screen)
    for binding in keys.BINDINGS:
        for key in binding.keys:
            state.opened, state.help, state.typing = binding.where == "Texture", False, False
            press(state, key)
            assert state.selected == state.level == 0 and state.camera.zoom > 0


def snapshot(state):
    return repr({**vars(state), "catalogue": state.catalogue.arrangement})


@pytest.mark.parametrize(
    ("where", "key"),
    [
        (where, key)
        for binding in keys.BINDINGS
        for where in (("Grid", "Texture") if binding.where == "Anywhere" else (binding.where,))
        for key in binding.keys
        if where != "Explorer"
    ],
)
def test_every_key_changes_something_in_every_view(tmp_path, where, key):
    files = {f"{number:02}.svr": build.svr(0x63, 9, 64, 64, 3) for number in range(60)}
    state = state_of(tmp_path, {**files, "a.svp": build.svp(16), "b.svp": build.svp(16, seed=1)})
    # Away from every end and default, so that each key has something to do.
    state.set_filter("svr")
    state.choose(30)
    state.opened, state.level, state.look.channel = where == "Texture", 1, 1 if key == "0" else 0
    state.camera.zoom_at((0, 0), state.stage, 3)
    state.settle()
    before = snapshot(state)
    press(state, key)
    assert snapshot(state) != before


def test_thumbnails_grow_and_shrink_within_bounds(state):
    sides = []
    for key in "+=+-----":
        press(state, key)
        sides.append(state.grid.side)
    assert sides == [192, 256, 256, 192, 128, 96, 64, 64]


def test_the_inspector_agrees_with_the_decoder_and_the_file():
    for texture in random_textures(3, 400):
        number = max(texture.level_count - 1 - texture.width % 3, 0)
        raw, scaled = (gpudec.decode(texture, level=number, alpha=alpha) for alpha in ("raw", "scaled"))
        y, x = raw.shape[0] * 2 // 3, raw.shape[1] * 3 // 5
        texel = facts.inspect(texture._record, number, x, y)
        assert (texel.raw, texel.scaled) == (raw[y, x].tolist(), scaled[y, x].tolist())
        if texture.format in ("psmt8", "p8", "dc_pal8", "gx_c8"):
            assert texture.to_bytes()[texel.distance] == texel.palette_index == texture.indices(number)[y, x]
