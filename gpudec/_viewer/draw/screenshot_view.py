"""Draws a dropped picture beside the grid, with its matches outlined."""

import moderngl

from gpudec._find.found import Region
from gpudec._viewer.draw.canvas import SMALL, TINY, Canvas, Ink
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.screenshot import Screenshot
from gpudec._viewer.model.state import State

_LONGEST_SIDE = 2048  # of the copy that is drawn


class ScreenshotView:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._uploaded: tuple[Screenshot, moderngl.Texture] | None = None

    def draw(self, state: State, screenshot: Screenshot, canvas: Canvas, widgets: Widgets, pictures: Pictures) -> None:
        area, place, px = state.screenshot_area, state.screenshot_place, state.screen.px
        pictures.thumbnail(self._texture_of(screenshot), place)
        canvas.fill(area.adjusted(x=area.right - px(1), width=px(1)), Ink.LINE)
        scale = place.width / screenshot.everywhere.width

        def on_screen(region: Region) -> Rect:
            return Rect(
                place.x + region.x * scale, place.y + region.y * scale, region.width * scale, region.height * scale
            )

        for match in screenshot.outlines:
            rect, is_selected = on_screen(match.region), bool(state.entry and state.entry.key == match.key)
            canvas.outline(rect.inset(-px(1)), Ink.WELL, thickness=3)
            canvas.outline(rect, Ink.ACCENT if is_selected else Ink.EDITED, thickness=2)
            if entry := state.catalogue.by_key.get(match.key):
                width = min(canvas.width_of(entry.title, TINY) + px(8), rect.width - px(4))
                chip = Rect(rect.x + px(2), rect.y + px(2), width, px(15))
                canvas.fill(chip, Ink.BADGE, 3)
                canvas.text(chip, entry.title, Ink.TEXT, TINY, align=0.5)
        if box := screenshot.dragged_box() or screenshot.focus:
            canvas.outline(on_screen(box), Ink.WARNING, thickness=2)

        below = Rect(area.x + px(12), place.bottom + px(10), area.width - px(24), px(56))
        ink = Ink.FAINT if screenshot.matches or state.searching else Ink.WARNING
        height = canvas.paragraph(below, screenshot.caption(is_searching=state.searching), ink, SMALL)
        with widgets.bar("screenshot", Rect(area.x + px(2), below.y + height, px(170), px(40)), has_background=False):
            widgets.action("Close the picture", "escape", is_last=True)

    def _texture_of(self, screenshot: Screenshot) -> moderngl.Texture:
        if self._uploaded is None or self._uploaded[0] is not screenshot:
            if self._uploaded:
                self._uploaded[1].release()
            step = -(-max(screenshot.rgba.shape) // _LONGEST_SIDE)
            rgba = screenshot.rgba[::step, ::step]
            texture = self._context.texture((rgba.shape[1], rgba.shape[0]), 4, rgba.tobytes())
            texture.repeat_x = texture.repeat_y = False
            self._uploaded = screenshot, texture
        return self._uploaded[1]
