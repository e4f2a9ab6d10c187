"""Dear ImGui's context, and the text and boxes that lie over the pictures and under its widgets."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import moderngl
from slimgui import imgui

from gpudec._core.text import shortened
from gpudec._pictures import fonts
from gpudec._viewer.draw.imgui_renderer import ImguiRenderer
from gpudec._viewer.model.geometry import Rect, Screen


class Ink(IntEnum):
    """0xAABBGGRR."""

    STAGE = 0xFF1C1816
    BAR = 0xFF2B2522
    WELL = 0xFF171412
    LINE = 0xFF4A403B
    TEXT = 0xFFEFE9E6
    FAINT = 0xFFA89C94
    ACCENT = 0xFFFFA94D
    WARNING = 0xFF5CC4FF
    BROKEN = 0xFF7A7AFF
    BROKEN_WELL = 0xFF201C38
    EDITED = 0xFF8CE06E
    SHADE = 0xB0000000
    BADGE = 0xD8171412


TEXT, SMALL, TINY = 15, 13, 12  # in points
_TICK = (0.2, 0.48), (0.4, 0.68), (0.74, 0.26)


class Canvas:
    def __init__(self, context: moderngl.Context) -> None:
        self._imgui = imgui.create_context()
        io = imgui.get_io()
        io.ini_filename = None
        io.config_input_text_cursor_blink = False  # so that an idle window draws nothing
        self._renderer = ImguiRenderer(context)
        latin = fonts.latin()
        self.font = (
            io.fonts.add_font_from_memory_ttf(Path(latin).read_bytes()) if latin else io.fonts.add_font_default()
        )
        if japanese := fonts.japanese():
            merged = imgui.FontConfig()
            merged.merge_mode = True
            io.fonts.add_font_from_memory_ttf(Path(japanese).read_bytes(), font_cfg=merged)
        self._screen = Screen(1, 1)
        self._shortened = lru_cache(maxsize=4096)(self._shorten)

    @contextmanager
    def frame(self, screen: Screen) -> Iterator[None]:
        self._screen = screen
        imgui.set_current_context(self._imgui)
        imgui.get_io().display_size = screen.width, screen.height
        imgui.new_frame()
        self._list = imgui.get_background_draw_list()
        try:
            yield
        finally:
            imgui.render()
        self._renderer.draw(imgui.get_draw_data(), screen)

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        self._list.push_clip_rect((rect.x, rect.y), (rect.right, rect.bottom), True)
        try:
            yield
        finally:
            self._list.pop_clip_rect()

    def fill(self, rect: Rect, ink: int, rounding: float = 0) -> None:
        self._list.add_rect_filled((rect.x, rect.y), (rect.right, rect.bottom), ink, self._screen.px(rounding))

    def outline(self, rect: Rect, ink: int, rounding: float = 0, thickness: float = 1) -> None:
        px = self._screen.px
        self._list.add_rect((rect.x, rect.y), (rect.right, rect.bottom), ink, px(rounding), thickness=px(thickness))

    def tick_box(self, rect: Rect, is_ticked: bool) -> None:
        self.fill(rect, Ink.ACCENT if is_ticked else Ink.BADGE, 3)
        self.outline(rect, Ink.TEXT, 3)
        if is_ticked:
            points = [(rect.x + x * rect.width, rect.y + y * rect.height) for x, y in _TICK]
            for start, end in pairwise(points):
                self._list.add_line(start, end, Ink.WELL, self._screen.px(2))

    def text(self, rect: Rect, text: str, ink: int = Ink.TEXT, size: int = TEXT, *, align: float = 0) -> float:
        """One line, centred vertically, cut in the middle if it is too long. Returns its width."""
        pixels = self._screen.px(size)
        text, width = self._shortened(text, pixels, int(rect.width))
        corner = round(rect.x + (rect.width - width) * align), round(rect.y + (rect.height - pixels) / 2)
        self._list.add_text(self.font, pixels, corner, ink, text)
        return width

    def paragraph(self, rect: Rect, text: str, ink: int = Ink.TEXT, size: int = TEXT) -> float:
        """Wrapped, and cut off at the bottom. Returns its height."""
        pixels, width = self._screen.px(size), max(rect.width, 1)
        bounds = rect.x, rect.y, rect.right, rect.y + rect.height // pixels * pixels
        self._list.add_text(self.font, pixels, (rect.x, rect.y), ink, text, width, bounds)
        return self._measure(text, pixels, width)[1]

    def fitted(self, text: str, free_width: float) -> tuple[str, float]:
        """Cut in the middle if it is too long, and its width."""
        return self._shortened(text, self._screen.px(TEXT), int(free_width))

    def image_id(self, texture: moderngl.Texture) -> int:
        """By which a widget can show it in this frame."""
        self._renderer.images[texture.glo] = texture
        return int(texture.glo)

    def on_top(self) -> None:
        """The rest of this frame is drawn over the widgets."""
        self._list = imgui.get_foreground_draw_list()

    def width_of(self, text: str, size: int = TEXT) -> float:
        return self._shortened(text, self._screen.px(size), 1 << 20)[1]

    def release(self) -> None:
        imgui.destroy_context(self._imgui)

    def _measure(self, text: str, pixels: int, wrap: float = -1) -> tuple[float, float]:
        imgui.push_font(self.font, pixels)
        size = imgui.calc_text_size(text, wrap_width=wrap)
        imgui.pop_font()
        return size

    def _shorten(self, text: str, pixels: int, free_width: int) -> tuple[str, float]:
        text = shortened(text, lambda text: self._measure(text, pixels)[0] <= free_width)
        return text, self._measure(text, pixels)[0]
