"""Draws the raw explorer: the picture, and a panel of controls and guesses."""

import os

from slimgui import imgui

from gpudec._core.text import label, printable
from gpudec._files.raw import entry_formats_by_name, formats_by_name
from gpudec._scan.raw import parse_number
from gpudec._viewer.draw import menus, texture_view
from gpudec._viewer.draw.canvas import Canvas
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.explorer.pictures import ExplorerPictures
from gpudec._viewer.model import facts
from gpudec._viewer.model.explorer import Explorer
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import State

_LABEL_WIDTH = 62  # points
_GUESSES_ACROSS = 3


def draw(
    state: State, explorer: Explorer, canvas: Canvas, widgets: Widgets, pictures: Pictures, uploaded: ExplorerPictures
) -> None:
    with canvas.clipped(state.stage):
        if uploaded.main:
            for level, rect in state.placed_levels():
                pictures.level(uploaded.main, level, rect)
            texture_view.marks(state, canvas, explorer.texture)
        texture_view.notes(state, canvas, [printable(problem) for problem in explorer.problems])
    if state.screen.panel.width:
        with widgets.panel("explorer", state.screen.panel):
            _texel_controls(explorer, widgets)
            _clut_controls(explorer, widgets)
            _guesses(explorer, widgets, uploaded)
    with widgets.bar("explorer bar", state.screen.top_bar):
        widgets.action("Back", "escape")
        widgets.action("Copy command", "ctrl+c")
        widgets.action("Copy Python", "y")
        widgets.action("Copy Surface", "u")
        widgets.action("Save as PNG", "ctrl+s")
        widgets.action("Fit", "f")
        widgets.action("1:1", "z")
        menus.view_menu(state, widgets)
        hovered = state.texel_under_cursor()
        about = dict(facts.about_texel(explorer.texture, facts.inspect(explorer.texture, *hovered))) if hovered else {}
        where = f"{hovered[1]}, {hovered[2]}: {about['Stored']} at {about['Offset']}" if hovered else ""
        widgets.caption(where or label(os.path.basename(explorer.data.source), explorer.data.member))


def _texel_controls(explorer: Explorer, widgets: Widgets) -> None:
    layout = explorer.layout
    widgets.heading("TEXELS")
    for name, shown, keys in (
        ("offset", hex(layout.offset), ("up", "down")),
        ("width", str(layout.width), ("left", "right")),
        ("height", str(layout.height), (";", "'")),
    ):
        if (number := _number_field(widgets, name.title(), name, shown, keys)) is not None:
            explorer.change(**{name: number})
    widgets.label("", _LABEL_WIDTH)
    widgets.action("Narrower", "ctrl+left")
    widgets.action("Wider", "ctrl+right", is_last=True)
    widgets.label("Format", _LABEL_WIDTH)
    if format := widgets.choice("format", layout.format, list(formats_by_name()), "d"):
        explorer.change(format=format)
    widgets.label("Swizzle", _LABEL_WIDTH)
    if swizzle := widgets.choice("swizzle", layout.swizzle, explorer.swizzles, "s"):
        explorer.change(swizzle=swizzle)


def _clut_controls(explorer: Explorer, widgets: Widgets) -> None:
    clut = explorer.clut
    widgets.heading("CLUT")
    imgui.begin_disabled(not explorer.palette_size)
    files = {"None: grey": "", "This file": None} | {
        printable(os.path.basename(file)): file for file in explorer.clut_files
    }
    in_use = clut.file if explorer.uses_clut else ""
    shown = next((name for name, file in files.items() if file == in_use), "")
    widgets.label("File", _LABEL_WIDTH)
    if name := widgets.choice("clut file", shown, list(files), "c"):
        if files[name] == "":
            explorer.drop_clut()
        else:
            explorer.change_clut(file=files[name])
    if (offset := _number_field(widgets, "Offset", "clut offset", hex(clut.offset), ("[", "]"))) is not None:
        explorer.change_clut(offset=offset)
    widgets.label("Format", _LABEL_WIDTH)
    if format := widgets.choice("clut format", clut.format, list(entry_formats_by_name()), "e"):
        explorer.change_clut(format=format)
    widgets.label("Order", _LABEL_WIDTH)
    if order := widgets.choice("clut order", clut.order, explorer.clut_orders, "o"):
        explorer.change_clut(order=order)
    imgui.end_disabled()


def _number_field(widgets: Widgets, title: str, name: str, shown: str, keys: tuple[str, str]) -> int | None:
    """With a button for each of two keys."""
    widgets.label(title, _LABEL_WIDTH)
    text = widgets.field(name, shown, width=-widgets.px(62))
    widgets.action(f"-##{name}", keys[0], width=24)
    widgets.action(f"+##{name}", keys[1], width=24, is_last=True)
    return None if text is None else parse_number(text)


def _guesses(explorer: Explorer, widgets: Widgets, uploaded: ExplorerPictures) -> None:
    widgets.heading("GUESSES")
    side = imgui.get_content_region_avail()[0] // _GUESSES_ACROSS - widgets.px(8)
    for number, (layout, thumbnail) in enumerate(zip(explorer.guesses, uploaded.guesses, strict=False)):
        if number % _GUESSES_ACROSS:
            imgui.same_line()
        tip = f"{layout.format} {layout.width}x{layout.height}, swizzle {layout.swizzle}  (N: the next)"
        if widgets.picture_button(f"guess {number}", thumbnail, Rect(0, 0, side, side), tip, layout == explorer.layout):
            explorer.take_guess(layout)
    widgets.action("Guess from this offset", "g", is_last=True)
