"""Gives each key and click either to Dear ImGui or to the viewer's own keys and pointer.

Dear ImGui knows what is under the mouse, or has the keyboard, only after it has drawn a frame. So events wait in a
queue, and one that it takes holds back the rest until the next frame.
"""

from collections import deque
from collections.abc import Callable
from functools import partial

from slimgui import imgui

from gpudec._viewer.model import keys
from gpudec._viewer.model.geometry import Point
from gpudec._viewer.model.pointer import Pointer
from gpudec._viewer.model.state import State

LEFT, RIGHT, MIDDLE = range(3)
_FRAMES_TO_SETTLE = 3
_Key = imgui.Key
_EDITING_KEYS = {
    "left": _Key.KEY_LEFT_ARROW, "right": _Key.KEY_RIGHT_ARROW, "home": _Key.KEY_HOME, "end": _Key.KEY_END,
    "backspace": _Key.KEY_BACKSPACE, "delete": _Key.KEY_DELETE, "enter": _Key.KEY_ENTER, "escape": _Key.KEY_ESCAPE,
    "a": _Key.KEY_A, "c": _Key.KEY_C, "v": _Key.KEY_V, "x": _Key.KEY_X, "y": _Key.KEY_Y, "z": _Key.KEY_Z,
}  # fmt: skip


class Events:
    def __init__(self, state: State, clipboard: Callable[[], str]) -> None:
        self._state = state
        self._pointer = Pointer(state)
        self._clipboard = clipboard
        self._queue: deque[Callable[[], bool]] = deque()  # each returns whether a frame must follow it
        self._frames_due = 0
        self._has_moved = False

    @property
    def is_busy(self) -> bool:
        return bool(self._queue or self._frames_due)

    def key(self, name: str, *, shift: bool = False) -> None:
        """A character, or a name such as `enter` or `ctrl+s`."""
        self._queue.append(partial(self._key, name, shift))

    def paste_into_filter(self) -> bool:
        """False if the clipboard has no text."""
        if not self._clipboard().strip():
            return False
        self._queue.extendleft(partial(self._key, each, False) for each in ("ctrl+v", "end", "ctrl+f"))
        return True

    def move(self, point: Point | None) -> None:
        self._queue.append(partial(self._move, point))

    def button(self, button: int, is_down: bool, time: float, *, ctrl: bool = False, shift: bool = False) -> None:
        self._queue.append(self._await_hover)
        self._queue.append(partial(self._button, button, is_down, time, ctrl, shift))

    def wheel(self, notches: float) -> None:
        self._queue.append(self._await_hover)
        self._queue.append(partial(self._wheel, notches))

    def deliver(self) -> bool:
        """Before a frame. Whether that must be drawn."""
        is_due = self.is_busy
        self._frames_due = _FRAMES_TO_SETTLE if self._queue else max(self._frames_due - 1, 0)
        self._has_moved = False
        self._state.is_over_a_widget = imgui.get_io().want_capture_mouse
        while self._queue and not self._queue.popleft()():
            pass
        return is_due

    def _await_hover(self) -> bool:
        return self._has_moved

    def _await_frames(self, count: int) -> bool:
        self._queue.extendleft([lambda: True] * (count - 1))
        return True

    def _key(self, name: str, shift: bool) -> bool:
        state = self._state
        if imgui.get_io().want_text_input and self._edit_text(name, shift):
            self._await_frames(1 if len(name) == 1 else _FRAMES_TO_SETTLE)
            if state.typing and name in ("enter", "escape"):  # they leave the filter, and then act on the grid
                self._queue.insert(_FRAMES_TO_SETTLE - 1, partial(self._press, name))
            return True
        is_extending = shift and state.view == "Grid" and name in keys.MOVES
        return self._press(f"shift+{name}" if is_extending else name)

    def _press(self, name: str) -> bool:
        keys.press(self._state, name)
        if self._state.wants_filter:
            return self._await_frames(_FRAMES_TO_SETTLE + 1)
        return bool(self._state.requests)

    def _edit_text(self, name: str, shift: bool) -> bool:
        io, has_ctrl = imgui.get_io(), name.startswith("ctrl+")
        if len(name) == 1:
            io.add_input_characters_utf8(name)
            return True
        key = _EDITING_KEYS.get(name.removeprefix("ctrl+"))
        if key is None:
            return False
        if name == "ctrl+v":
            imgui.set_clipboard_text(" ".join(self._clipboard()[:200].split()))
        for is_down in (True, False):
            io.add_key_event(_Key.MOD_CTRL, has_ctrl and is_down)
            io.add_key_event(_Key.MOD_SHIFT, shift and is_down)
            io.add_key_event(key, is_down)
        if name in ("ctrl+c", "ctrl+x"):
            self._queue.appendleft(self._share_clipboard)
        return True

    def _share_clipboard(self) -> bool:
        self._state.copied = imgui.get_clipboard_text()
        return False

    def _move(self, point: Point | None) -> bool:
        self._has_moved = True
        imgui.get_io().add_mouse_pos_event(*(point or (-1e9, -1e9)))
        if point:
            self._pointer.move(point)
        else:
            self._pointer.leave()
        return False

    def _button(self, button: int, is_down: bool, time: float, ctrl: bool, shift: bool) -> bool:
        io = imgui.get_io()
        io.add_mouse_button_event(button, is_down)
        if not is_down:
            self._pointer.release()
        elif self._state.has_dialog:
            pass
        elif self._state.help or (button != RIGHT and not io.want_capture_mouse):
            self._pointer.press(time, ctrl=ctrl, shift=shift)
        elif not io.want_capture_mouse:
            self._pointer.press_for_menu()
        return self._await_frames(1 if is_down else 2)

    def _wheel(self, notches: float) -> bool:
        io = imgui.get_io()
        if io.want_capture_mouse:
            io.add_mouse_wheel_event(0, notches)
        else:
            self._pointer.wheel(notches)
        return False
