"""Ties state, background work and drawing together. The window and the screenshot both drive this."""

import os
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import moderngl

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core import files
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.texture import TextureRecord
from gpudec._export import png
from gpudec._export.names import safe_step, wanted_name
from gpudec._families.decode import decode_level
from gpudec._scan.members import open_member
from gpudec._scan.selection import Selection
from gpudec._viewer import chrome, explorer_view, grid_view, keys, texture_view
from gpudec._viewer.canvas import Canvas, Ink
from gpudec._viewer.events import Events
from gpudec._viewer.explorer import Explorer
from gpudec._viewer.explorer_pictures import ExplorerPictures
from gpudec._viewer.geometry import Camera, Screen
from gpudec._viewer.library import Library
from gpudec._viewer.loader import Loader
from gpudec._viewer.pictures import Pictures
from gpudec._viewer.residency import Residency
from gpudec._viewer.state import Look, State
from gpudec._viewer.widgets import Widgets


class Options(NamedTuple):
    selection: Selection
    size: tuple[int, int] = (1280, 800)
    alpha: Alpha = "auto"
    backend: BackendName = "auto"
    folder: str = "."  # where Ctrl+S exports to


class Viewer:
    """`context` must be current. `wake` is called from other threads when `update` has something to do."""

    def __init__(
        self,
        context: moderngl.Context,
        options: Options,
        wake: Callable[[], object],
        clipboard: Callable[[], str] = str,
    ) -> None:
        self.state = State(Screen(*options.size), Look(options.alpha))
        self._folder = options.folder
        self._backend = Backend(options.backend, context=context)
        self.library = Library(self.state, options.selection, options.backend, wake)
        self._loader = Loader(wake)
        self._canvas = Canvas(context)
        self._pictures = Pictures(context, self.state)
        self.residency = Residency(self.state, self._backend, self._loader, self._pictures)
        self.explorer_pictures = ExplorerPictures(context, self._backend, self._pictures)
        self.widgets = Widgets(self.state, self._canvas)
        self.events = Events(self.state, clipboard)

    @property
    def is_loaded(self) -> bool:
        return not self.state.scanning and not self.residency.waiting

    def update(self) -> bool:
        """Take in the background's work. Whether there is something new to draw."""
        changed = self.events.deliver()
        while self.widgets.pressed:
            keys.press(self.state, self.widgets.pressed.pop(0))
            changed = True
        changed |= self.library.update()
        self.state.settle()
        changed |= self._start_explorer()
        changed |= self.residency.update()
        changed |= self.explorer_pictures.update(self.state.explorer, self.state.look.alpha)
        if self.state.wants_export and (self._shown_texture or not self.state.texture):
            self.state.wants_export, self.state.notice, changed = False, self._export(), True
        return changed

    def draw(self, target: moderngl.Framebuffer) -> None:
        state, canvas = self.state, self._canvas
        target.use()
        target.viewport = target.scissor = 0, 0, state.screen.width, state.screen.height
        red, green, blue, alpha = (part / 255 for part in Ink.STAGE.to_bytes(4, "little"))
        target.clear(red, green, blue, alpha)
        self._pictures.begin()
        with canvas.frame(state.screen), self.widgets.styled():
            if state.explorer:
                explorer_view.draw(state, state.explorer, canvas, self.widgets, self._pictures, self.explorer_pictures)
            elif state.opened and state.entry:
                texture_view.draw(state, state.entry, canvas, self._pictures, self.residency)
            else:
                grid_view.draw(state, canvas, self._pictures, self.residency)
            chrome.status_bar(state, canvas)
            if state.help:
                chrome.key_list(state, canvas)

    def close(self) -> None:
        """GL objects go with the context."""
        self._loader.stop()
        self.library.stop()
        self._canvas.release()
        self._backend.release()

    def drop(self, paths: Sequence[str]) -> None:
        if self.state.explorer and len(paths) == 1 and os.path.isfile(paths[0]):
            self.state.explorer.change_clut(file=paths[0], offset=0)
        else:
            self.library.drop(paths)

    @property
    def _shown_texture(self) -> TextureRecord | None:
        return self.state.explorer.texture if self.state.explorer else self.residency.selected_texture

    def _start_explorer(self) -> bool:
        """When it is asked for, or a file that holds nothing known is opened."""
        state, entry = self.state, self.state.entry
        is_due = state.wants_explorer or (state.opened and entry and isinstance(entry.item, UnknownFormatError))
        state.wants_explorer = False
        if not is_due or state.explorer or entry is None:
            return False
        try:
            state.explorer = Explorer(open_member(entry.source, entry.member))
            state.opened, state.typing, state.look.mode, state.camera = True, False, "level", Camera()
        except Error as error:
            state.opened, state.notice = False, str(error)
        state.settle()
        return True

    def _export(self) -> str:
        texture, entry = self._shown_texture, self.state.entry
        if texture is None or entry is None:
            return "No texture to export"
        stem = os.path.join(os.path.abspath(self._folder), safe_step(wanted_name(texture.origin, entry.path).stem))
        names = (f"{stem}~{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
        path = next(name for name in names if not os.path.lexists(name))
        try:
            files.write(path, [png.encode_rgba(decode_level(texture, 0, self.state.look.alpha))])
        except Error as error:
            return str(error)
        return f"Exported {path}"
