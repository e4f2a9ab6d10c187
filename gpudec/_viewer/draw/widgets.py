"""Dear ImGui's widgets, in the viewer's colours. A control for an action presses that action's key, and names it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from slimgui import imgui

from gpudec._viewer.draw.canvas import SMALL, TEXT, Canvas, Ink
from gpudec._viewer.model import keys
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import Request, State

if TYPE_CHECKING:
    import moderngl

_Col, _Var, _Window = imgui.Col, imgui.StyleVar, imgui.WindowFlags
_FIXED = _Window.NO_TITLE_BAR | _Window.NO_RESIZE | _Window.NO_MOVE | _Window.NO_SAVED_SETTINGS | _Window.NO_NAV
_CONTROL, _HOVERED, _CHOSEN = 0xFF3C3430, 0xFF544841, 0xFF7A5528
_COLOURS = {
    Ink.BAR: (_Col.WINDOW_BG, _Col.SCROLLBAR_BG, _Col.POPUP_BG),
    Ink.WELL: (_Col.FRAME_BG, _Col.CHILD_BG),
    Ink.LINE: (_Col.BORDER, _Col.SEPARATOR, _Col.SCROLLBAR_GRAB),
    Ink.TEXT: (_Col.TEXT,),
    Ink.FAINT: (_Col.TEXT_DISABLED,),
    Ink.ACCENT: (_Col.CHECK_MARK, _Col.PLOT_HISTOGRAM),
    _CONTROL: (_Col.BUTTON, _Col.FRAME_BG_HOVERED, _Col.FRAME_BG_ACTIVE),
    _HOVERED: (_Col.BUTTON_HOVERED, _Col.HEADER_HOVERED),
    _CHOSEN: (_Col.BUTTON_ACTIVE, _Col.HEADER, _Col.HEADER_ACTIVE, _Col.TEXT_SELECTED_BG),
}


def plain(text: str) -> str:
    """A name from a file, as a label: ## would hide the rest of it."""
    return text.replace("##", "#\u2009#")


class Widgets:
    def __init__(self, state: State, canvas: Canvas) -> None:
        self.places: dict[str, Rect] = {}  # of the last frame's controls, by name
        self.offered: set[str] = set()  # the keys that have had a control
        self.pressed: list[str] = []  # keys to press once the frame is over, so that all of it shows one state
        self._state = state
        self._canvas = canvas

    def px(self, points: float) -> int:
        return self._state.screen.px(points)

    @contextmanager
    def styled(self) -> Iterator[None]:
        px = self.px
        self.places = {}
        colours = [(role, ink) for ink, roles in _COLOURS.items() for role in roles]
        pairs = {
            _Var.FRAME_PADDING: (8, 5),
            _Var.ITEM_SPACING: (6, 5),
            _Var.WINDOW_PADDING: (10, 7),
            _Var.ITEM_INNER_SPACING: (6, 4),
        }
        sizes = {
            _Var.FRAME_ROUNDING: 4,
            _Var.POPUP_ROUNDING: 4,
            _Var.WINDOW_BORDER_SIZE: 0,
            _Var.SCROLLBAR_SIZE: 12,
        }
        for role, ink in colours:
            imgui.push_style_color(role, int(ink))
        for pair, (x, y) in pairs.items():
            imgui.push_style_var(pair, (px(x), px(y)))
        for size, points in sizes.items():
            imgui.push_style_var(size, px(points))
        imgui.push_font(self._canvas.font, px(TEXT))
        yield
        imgui.pop_font()
        imgui.pop_style_var(len(pairs) + len(sizes))
        imgui.pop_style_color(len(colours))

    @contextmanager
    def panel(self, name: str, rect: Rect, flags: imgui.WindowFlags = _Window.NONE) -> Iterator[None]:
        imgui.set_next_window_pos((rect.x, rect.y))
        imgui.set_next_window_size((rect.width, rect.height))
        imgui.begin(name, flags=_FIXED | _Window.NO_FOCUS_ON_APPEARING | _Window.NO_BRING_TO_FRONT_ON_FOCUS | flags)
        yield
        imgui.end()

    @contextmanager
    def bar(self, name: str, rect: Rect, *, has_background: bool = True) -> Iterator[None]:
        background = _Window.NONE if has_background else _Window.NO_BACKGROUND
        with self.panel(name, rect, _Window.NO_SCROLLBAR | _Window.NO_SCROLL_WITH_MOUSE | background):
            yield

    @contextmanager
    def small_bar(self, name: str, rect: Rect) -> Iterator[None]:
        """For buttons that want attention."""
        imgui.push_style_var(_Var.WINDOW_PADDING, (0, self.px(4)))
        imgui.push_style_var(_Var.FRAME_PADDING, (self.px(8), self.px(4)))
        imgui.push_style_color(_Col.TEXT, int(Ink.WARNING))
        imgui.push_font(self._canvas.font, self.px(SMALL))
        with self.bar(name, rect, has_background=False):
            yield
        imgui.pop_font()
        imgui.pop_style_color()
        imgui.pop_style_var(2)

    def action(
        self,
        title: str,
        key: str,
        *,
        width: float = 0,
        is_on: bool = False,
        is_enabled: bool = True,
        is_last: bool = False,
    ) -> None:
        imgui.push_style_color(_Col.BUTTON, _CHOSEN if is_on else _CONTROL)
        imgui.begin_disabled(not is_enabled)
        if imgui.button(title, (self.px(width), 0)):
            self.pressed.append(key)
        imgui.end_disabled()
        imgui.pop_style_color()
        self.note(title.rpartition("###")[2], key=key)
        if not is_last:
            imgui.same_line()

    def menu_action(self, title: str, key: str, *, is_on: bool = False, is_enabled: bool = True) -> None:
        if self.menu_choice(title, key, is_on=is_on, is_enabled=is_enabled):
            self.pressed.append(key)

    def menu_request(self, title: str, request: Request, *, is_enabled: bool = True) -> None:
        """For an action that has no key."""
        if self.menu_choice(title, "", is_on=False, is_enabled=is_enabled):
            self._state.requests.append(request)

    def button(self, title: str, *, is_main: bool = False, is_enabled: bool = True) -> bool:
        """Returns whether it was clicked in this frame."""
        imgui.push_style_color(_Col.BUTTON, _CHOSEN if is_main and is_enabled else _CONTROL)
        imgui.begin_disabled(not is_enabled)
        is_clicked = imgui.button(title)
        imgui.end_disabled()
        imgui.pop_style_color()
        self.note(title.rpartition("###")[2])
        return is_clicked

    def tick(self, title: str, is_on: bool, tip: str) -> bool:
        """Returns whether it was changed in this frame."""
        has_changed, _ = imgui.checkbox(title, is_on)
        self.note(title, tip)
        return has_changed

    def paragraph(self, text: str, ink: int = Ink.TEXT) -> None:
        imgui.push_style_color(_Col.TEXT, int(ink))
        imgui.text_wrapped(text)
        imgui.pop_style_color()

    def menu_choice(self, title: str, key: str, *, is_on: bool, is_enabled: bool = True) -> bool:
        is_chosen, _ = imgui.menu_item(title, keys.key_label(key), is_on, is_enabled)
        self.note(title)
        self.offered.add(key)
        return is_chosen

    def opens_menu(self, title: str, tip: str) -> bool:
        """A button, and below it a menu. If that is open, the caller fills it and ends it."""
        if imgui.button(title):
            imgui.open_popup(title)
        place = self.note(title, tip)
        imgui.same_line()
        imgui.set_next_window_pos((min(place.x, self._state.screen.width - self.px(270)), place.bottom + self.px(4)))
        return imgui.begin_popup(title)

    def opens_submenu(self, title: str) -> bool:
        is_open = imgui.begin_menu(title)
        if not is_open:
            self.note(title)
        return is_open

    def stepper(self, name: str, text: str, pair: tuple[str, str], place: int = 1, count: int = 3) -> None:
        """Arrows for two keys, each enabled unless `place` is at that end."""
        if text:
            imgui.align_text_to_frame_padding()
            imgui.text(text)
            imgui.same_line()
        arrows = ("previous", imgui.Dir.LEFT, place > 0), ("next", imgui.Dir.RIGHT, place < count - 1)
        for key, (word, direction, is_enabled) in zip(pair, arrows, strict=True):
            imgui.begin_disabled(not is_enabled)
            if imgui.arrow_button(f"{word} {name}", direction):
                self.pressed.append(key)
            imgui.end_disabled()
            self.note(f"{word} {name}", key=key)
            imgui.same_line(spacing=self.px(2 if word == "previous" else 10))

    def choice(self, name: str, present: str, choices: Sequence[str], key: str, width: float = -1) -> str | None:
        """The one that was picked in this frame."""
        picked = None
        imgui.set_next_item_width(width)
        if imgui.begin_combo(f"##{name}", plain(present), imgui.ComboFlags.HEIGHT_LARGE):
            for choice in choices:
                if imgui.selectable(plain(choice), choice == present)[0]:
                    picked = choice
                self.note(f"{name}: {choice}")
            imgui.end_combo()
        self.note(name, key=key)
        return picked

    def field(self, name: str, text: str, *, width: float, hint: str = "", key: str = "") -> str | None:
        """The new text, if it was changed in this frame."""
        imgui.set_next_item_width(width)
        has_changed, text = imgui.input_text_with_hint(f"##{name}", hint, text)
        self.note(name, key=key)
        imgui.same_line()
        return text if has_changed else None

    def picture_button(self, name: str, picture: "moderngl.Texture", box: Rect, tip: str, is_on: bool) -> bool:
        imgui.push_style_color(_Col.BUTTON, _CHOSEN if is_on else _CONTROL)
        is_clicked = imgui.button(f"##{name}", (box.width, box.height))
        imgui.pop_style_color()
        fitted = self.note(name, tip).inset(self.px(3)).fit(*picture.size)
        imgui.get_window_draw_list().add_image(
            self._canvas.image_id(picture), (fitted.x, fitted.y), (fitted.right, fitted.bottom)
        )
        return is_clicked

    def heading(self, text: str) -> None:
        imgui.push_font(self._canvas.font, self.px(SMALL))
        imgui.push_style_color(_Col.TEXT, int(Ink.ACCENT))
        imgui.text(text)
        imgui.pop_style_color()
        imgui.pop_font()

    def label(self, text: str, width: float) -> None:
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(text)
        imgui.same_line(self.px(width + 10))

    def caption(self, *texts: str) -> None:
        """The first that fits at the right end of a bar, in the room that its controls leave."""
        free_width = imgui.get_content_region_avail()[0] - self.px(6)
        text = next((text for text in texts if self._canvas.width_of(text) <= free_width), texts[-1])
        text, width = self._canvas.fitted(text, free_width)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(free_width - width, 0))
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(text)

    def note(self, name: str, tip: str = "", *, key: str = "") -> Rect:
        """Of the control that was just made. A key gives it its tooltip."""
        (x, y), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        self.places[name] = Rect(x, y, right - x, bottom - y)
        self.offered.add(key)
        is_pointed_at = imgui.is_item_hovered(imgui.HoveredFlags.ALLOW_WHEN_DISABLED) and not imgui.is_item_active()
        if is_pointed_at and (tip or key):
            imgui.set_tooltip(tip or keys.describe(self._state, key))
        return self.places[name]
