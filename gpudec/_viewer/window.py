"""The glfw window: it turns events into keys and pointer moves, and draws only when something changed."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from gpudec._core.errors import BackendError
from gpudec._core.processes.notices import notices_to
from gpudec._gpu.device import COMPUTE_VERSION, DRAWING_VERSION, create_context
from gpudec._viewer.crash import CrashError, reporting_crashes, show_message
from gpudec._viewer.model.geometry import Screen
from gpudec._viewer.settings import Remembered, load_settings, save_settings
from gpudec._viewer.viewer import Options, Viewer
from gpudec._viewer.work.library import WATCH_EVERY

_PROGRESS_EVERY = 0.1  # seconds
_ADVICE = "`--screenshot FILE` draws the view without one"

try:
    import glfw
except ImportError:
    raise BackendError(f"cannot open a window: GLFW or the system's X11 libraries are missing; {_ADVICE}") from None

_NAMED = (
    "left",
    "right",
    "up",
    "down",
    "home",
    "end",
    "page_up",
    "page_down",
    "enter",
    "escape",
    "backspace",
    "delete",
    "f1",
)
_NOT_REPEATED = ("ctrl+s", "ctrl+r", "ctrl+z", "enter", "escape")  # or holding one would answer the next question too
_KEY_NAMES = {getattr(glfw, f"KEY_{name.upper()}"): name for name in _NAMED} | {glfw.KEY_KP_ENTER: "enter"}


def show(options: Options, *, has_size: bool) -> None:
    sys.setswitchinterval(0.001)  # the loader may be busy in Python, and a frame must not wait long for it
    problems: deque[str] = deque()  # any thread may add to it
    remembered = load_settings()
    try:
        with reporting_crashes(problems.append), _warnings_to(problems.append):
            _show(options, has_size, remembered, problems)
    except CrashError as error:
        if sys.stderr is sys.__stderr__:  # or there is no console, and the launcher shows it
            show_message(str(error))
        raise


def _show(options: Options, has_size: bool, remembered: Remembered, problems: deque[str]) -> None:
    with _open(options.size if has_size else remembered.size or options.size) as (handle, context):
        viewer = Viewer(context, options, glfw.post_empty_event, _read_clipboard, remembered)
        try:
            Window(handle, context, viewer).run(problems)
        finally:
            width, height, scale = viewer.state.screen
            remembered.size = round(width / scale), round(height / scale)
            save_settings(remembered)
            viewer.close()


@contextmanager
def _warnings_to(warn: Callable[[str], None]) -> Iterator[None]:
    """What this process warns of goes to the window, as there may be no terminal."""
    with warnings.catch_warnings(), notices_to(warn):
        warnings.showwarning = lambda message, *_: warn(str(message))
        yield


def _read_clipboard() -> str:
    return str((glfw.get_clipboard_string(None) or b"").decode(errors="replace"))


class Window:
    def __init__(self, handle: Any, context: moderngl.Context, viewer: Viewer) -> None:
        self._handle = handle
        self._context = context
        self._viewer = viewer
        self._state = viewer.state
        self._events = events = viewer.events
        self._has_cursor = False
        self._stale = True
        self._on(glfw.set_key_callback, self._key)
        self._on(glfw.set_char_callback, lambda code: events.key(chr(code)))
        self._on(glfw.set_cursor_pos_callback, self._move)
        self._on(glfw.set_cursor_enter_callback, lambda entered: None if entered else self._leave())
        self._on(glfw.set_mouse_button_callback, self._button)
        self._on(glfw.set_scroll_callback, lambda _, notches: events.wheel(notches))
        self._on(glfw.set_drop_callback, viewer.drop)
        self._on(glfw.set_window_close_callback, lambda: events.key("ctrl+q"))  # which asks first, during a job
        self._on(glfw.set_framebuffer_size_callback, lambda *_: None)
        self._on(glfw.set_window_content_scale_callback, lambda *_: None)
        # While its edge is dragged, Windows runs a loop of its own, and only this is called.
        self._on(glfw.set_window_refresh_callback, self.frame)

    def run(self, problems: deque[str]) -> None:
        title = ""
        while not self._state.wants_quit:
            while problems:
                self._state.warn(problems.popleft())
            self.frame()
            entry = self._state.entry
            new_title = f"{entry.title} - gpudec" if entry else "gpudec"
            if new_title != title:
                title = new_title
                glfw.set_window_title(self._handle, title)
            if self._state.copied is not None:
                glfw.set_clipboard_string(self._handle, self._state.copied)
                self._state.copied = None
            is_due = self._events.is_busy or self._state.wants_quit or self._state.requests
            glfw.wait_events_timeout(0.001 if is_due else _PROGRESS_EVERY if self._state.job else WATCH_EVERY)

    def frame(self) -> None:
        width, height = glfw.get_framebuffer_size(self._handle)  # moderngl's own idea of it goes stale
        if width and height:
            self._state.screen = Screen(width, height, max(glfw.get_window_content_scale(self._handle)[0], 1))
        has_changed = self._viewer.update()
        if has_changed or self._stale:
            self._stale = False
            self._viewer.draw(self._context.screen)
            glfw.swap_buffers(self._handle)

    def _on(self, register: Callable[..., object], handler: Callable[..., object]) -> None:
        def callback(_: object, *arguments: object) -> None:
            self._stale = True
            handler(*arguments)

        register(self._handle, callback)

    def _key(self, key: int, scancode: int, action: int, modifiers: int) -> None:
        """Plain characters come through the character callback, which knows the keyboard's layout."""
        name = _KEY_NAMES.get(key)
        is_alt_gr = modifiers & glfw.MOD_ALT  # Windows reports it as Ctrl+Alt
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER) and not is_alt_gr:
            letter = chr(key).lower() if glfw.KEY_A <= key <= glfw.KEY_Z else None
            printed = glfw.get_key_name(key, scancode)
            name = name or (printed if printed and printed.isascii() else letter)
            name = name and f"ctrl+{name}"
        if action == glfw.RELEASE or not name:
            return
        if action == glfw.PRESS or name not in _NOT_REPEATED:
            self._events.key(name, shift=bool(modifiers & glfw.MOD_SHIFT))

    def _move(self, x: float, y: float) -> None:
        pixels = self._state.screen.width / max(glfw.get_window_size(self._handle)[0], 1)
        self._has_cursor = True
        self._events.move((x * pixels, y * pixels))

    def _leave(self) -> None:
        self._has_cursor = False
        self._events.move(None)

    def _button(self, button: int, action: int, modifiers: int) -> None:
        if button > glfw.MOUSE_BUTTON_MIDDLE:
            return
        if not self._has_cursor:  # otherwise asking would give where it is by now, not where it was
            self._move(*glfw.get_cursor_pos(self._handle))
        ctrl, shift = bool(modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER)), bool(modifiers & glfw.MOD_SHIFT)
        self._events.button(button, action == glfw.PRESS, glfw.get_time(), ctrl=ctrl, shift=shift)


class _Loader:
    """Attaches moderngl to the window's context, be it GLX, EGL, WGL or Cocoa."""

    def load_opengl_function(self, name: str) -> int:
        return int(glfw.get_proc_address(name) or 0)

    def __enter__(self) -> None:
        """The window's context is the only one on its thread, and stays current."""

    def __exit__(self, *exception: object) -> None: ...

    def release(self) -> None: ...


@contextmanager
def _open(size: tuple[int, int]) -> Iterator[tuple[Any, moderngl.Context]]:
    problems = ["no reason given"]
    glfw.set_error_callback(lambda _, text: problems.append(text.decode(errors="replace")))
    if not glfw.init():
        raise BackendError(f"no display ({problems[-1]}); {_ADVICE}")
    try:
        handle = _create(size, COMPUTE_VERSION) or _create(size, DRAWING_VERSION)
        if not handle:
            raise BackendError(f"cannot open a window with OpenGL 3.3 ({problems[-1]}); {_ADVICE}")
        glfw.make_context_current(handle)
        glfw.swap_interval(1)
        yield handle, create_context(DRAWING_VERSION, context=_Loader())
    finally:
        glfw.terminate()


def _create(size: tuple[int, int], version: int) -> Any:
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, version // 100)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, version // 10 % 10)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
    return glfw.create_window(*size, "gpudec", None, None)
