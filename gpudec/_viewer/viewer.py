"""Ties state, background work and drawing together. The window and the screenshot both drive this."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

import moderngl

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core.alpha import Alpha
from gpudec._core.errors import UnknownFormatError
from gpudec._scan.selection import Selection
from gpudec._viewer.actions import Actions, Folders
from gpudec._viewer.draw import chrome, dialogs, grid_view, texture_view
from gpudec._viewer.draw.canvas import Canvas, Ink
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.draw.residency import Residency
from gpudec._viewer.draw.screenshot_view import ScreenshotView
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.events import Events
from gpudec._viewer.explorer import view as explorer_view
from gpudec._viewer.explorer.pictures import ExplorerPictures
from gpudec._viewer.model import keys
from gpudec._viewer.model.geometry import Screen
from gpudec._viewer.model.state import Look, State
from gpudec._viewer.settings import Remembered
from gpudec._viewer.work.loader import Loader

USUAL_SIZE = 1280, 800


class Options(NamedTuple):
    selection: Selection
    size: tuple[int, int] = USUAL_SIZE
    alpha: Alpha = "auto"
    backend: BackendName = "auto"
    folder: str | None = None  # to export to
    scale: float = 1.0  # of a screenshot; a window has its display's
    home: str = ""  # where pictures go if no folder is given or remembered; by default, the current folder
    warnings: Sequence[str] = ()  # from before it opened


class Viewer:
    """`context` must be current. `wake` is called from other threads when `update` has something to do."""

    def __init__(
        self,
        context: moderngl.Context,
        options: Options,
        wake: Callable[[], object],
        clipboard: Callable[[], str] = str,
        remembered: Remembered | None = None,
    ) -> None:
        remembered = remembered or Remembered()
        self.state = state = State(Screen(*options.size, options.scale), Look(options.alpha))
        state.export_folder = (
            options.folder or remembered.export_folder or os.path.join(options.home, state.export_folder)
        )
        for warning in options.warnings:
            state.warn(warning)
        self._backend = Backend(options.backend, context=context)
        self.events = Events(state, clipboard)
        # Another process has no window, so it may find no context where the viewer did.
        helpers_backend: BackendName = "cpu" if options.backend == "cpu" else "auto"
        folders = Folders(options.folder or options.home, may_adopt=options.folder is None)
        self._actions = Actions(
            state, options.selection, helpers_backend, remembered, folders, wake, self.events.paste_into_filter
        )
        self._loader = Loader(wake)
        self._canvas = Canvas(context)
        self._pictures = Pictures(context, state)
        self._screenshot_view = ScreenshotView(context)
        self.residency = Residency(state, self._backend, self._loader, self._pictures)
        self.explorer_pictures = ExplorerPictures(context, self._backend, self._pictures)
        self.widgets = Widgets(state, self._canvas)
        self._warnings_shown = 0

    @property
    def is_loaded(self) -> bool:
        return not (self._actions.is_busy or self.residency.waiting)

    def update(self) -> bool:
        """Takes in the user's and the background's work. Returns whether there is something new to draw."""
        state = self.state
        changed = bool(self.widgets.pressed)
        while self.widgets.pressed:
            keys.press(state, self.widgets.pressed.pop(0))
        changed |= self.events.deliver()
        changed |= self._actions.update()
        state.settle()
        if state.view == "Texture" and state.entry and isinstance(state.entry.item, UnknownFormatError):
            state.requests.append("explore")
        changed |= self.residency.update()
        while state.requests:
            texture = state.explorer.texture if state.explorer else self.residency.selected_texture
            if not self._actions.serve(state.requests[0], texture):
                break
            del state.requests[0]
            state.settle()
            changed = True
        changed |= self.explorer_pictures.update(state.explorer, state.look.alpha)
        changed |= len(state.warnings) != self._warnings_shown
        self._warnings_shown = len(state.warnings)
        return changed

    def draw(self, target: moderngl.Framebuffer) -> None:
        state, canvas, widgets = self.state, self._canvas, self.widgets
        target.use()
        target.viewport = target.scissor = 0, 0, state.screen.width, state.screen.height
        red, green, blue, alpha = (part / 255 for part in Ink.STAGE.to_bytes(4, "little"))
        target.clear(red, green, blue, alpha)
        self._pictures.begin()
        with canvas.frame(state.screen), widgets.styled():
            if state.explorer:
                explorer_view.draw(state, state.explorer, canvas, widgets, self._pictures, self.explorer_pictures)
            elif state.opened and state.entry:
                texture_view.draw(state, state.entry, canvas, widgets, self._pictures, self.residency)
            else:
                if state.screenshot:
                    self._screenshot_view.draw(state, state.screenshot, canvas, widgets, self._pictures)
                grid_view.draw(state, canvas, widgets, self._pictures, self.residency)
            chrome.status_bar(state, canvas, widgets)
            dialogs.draw(state, canvas, widgets)
            if state.help:
                chrome.key_list(state, canvas)

    def drop(self, paths: Sequence[str]) -> None:
        self._actions.drop(paths)

    def close(self) -> None:
        """Any job stops. GL objects go with the context."""
        self._loader.stop()
        self._actions.stop()
        self._canvas.release()
        self._backend.release()
