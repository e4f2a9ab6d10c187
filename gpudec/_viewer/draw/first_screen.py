"""Draws the window while nothing is open."""

import os

from slimgui import imgui

from gpudec._core.text import printable
from gpudec._viewer.draw.canvas import Canvas, Ink
from gpudec._viewer.draw.widgets import Widgets, plain
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import State

_STEPS = (
    "A disc image such as an ISO, CHD, GDI or RVZ; an archive; a texture; or a folder of them.",
    "Then drop a screenshot to find its textures, click Edit to repaint one, and use the Mod menu to make a patch.",
)


def draw(state: State, canvas: Canvas, widgets: Widgets) -> None:
    body, px = state.screen.body, widgets.px
    width, height = (
        min(px(560), body.width),
        min(px(200 + 25 * len(state.recent) + 40 * bool(state.recent)), body.height),
    )
    place = Rect((body.width - width) // 2, body.y + (body.height - height) // 2, width, height)
    with widgets.bar("first screen", place, has_background=False):
        imgui.push_font(canvas.font, px(24))
        imgui.text("Drop a game here")
        imgui.pop_font()
        for step in _STEPS:
            widgets.paragraph(step, Ink.FAINT)
        imgui.dummy((0, px(6)))
        if widgets.button("Open a file…", is_main=True):
            state.requests.append("open files")
        imgui.same_line()
        if widgets.button("Open a folder…"):
            state.requests.append("open folder")
        if state.recent:
            imgui.dummy((0, px(10)))
            widgets.heading("RECENT")
        for number, path in enumerate(state.recent):
            if imgui.selectable(f"{recent_label(path, canvas, width - px(24))}###recent {number}")[0]:
                state.to_open.append(path)
            widgets.note(f"recent {number}")


def recent_label(path: str, canvas: Canvas, width: float) -> str:
    folder, name = os.path.split(path)
    return plain(canvas.fitted(printable(f"{name}   in {folder}"), width)[0])
