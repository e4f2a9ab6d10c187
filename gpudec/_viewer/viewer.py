"""Ties state, background work and drawing together. The window and the screenshot both drive this."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

import moderngl

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._consoles.decode import decode_level
from gpudec._core import fs
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error, UnknownFormatError
from gpudec._pictures.formats import PICTURE_SUFFIXES
from gpudec._pictures.reading import read_picture
from gpudec._scan.members import open_member
from gpudec._scan.selection import Selection
from gpudec._viewer.draw import chrome, grid_view, texture_view
from gpudec._viewer.draw.canvas import Canvas, Ink
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.draw.residency import Residency
from gpudec._viewer.draw.screenshot_view import ScreenshotView
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.events import Events
from gpudec._viewer.explorer import view as explorer_view
from gpudec._viewer.explorer.pictures import ExplorerPictures
from gpudec._viewer.model import keys
from gpudec._viewer.model.explorer import Explorer
from gpudec._viewer.model.geometry import Camera, Screen
from gpudec._viewer.model.state import Look, Request, State
from gpudec._viewer.work import clipboard, exporting
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.edit_watcher import EditWatcher
from gpudec._viewer.work.library import Library
from gpudec._viewer.work.loader import Loader
from gpudec._viewer.work.ranking import Ranking


class Options(NamedTuple):
    selection: Selection
    size: tuple[int, int] = (1280, 800)
    alpha: Alpha = "auto"
    backend: BackendName = "auto"
    folder: str | None = None  # to export to
    scale: float = 1.0  # of a screenshot; a window has its display's


class Viewer:
    """`context` must be current. `wake` is called from other threads when `update` has something to do."""

    def __init__(
        self,
        context: moderngl.Context,
        options: Options,
        wake: Callable[[], object],
        clipboard_text: Callable[[], str] = str,
    ) -> None:
        self.state = state = State(Screen(*options.size, options.scale), Look(options.alpha))
        state.export_folder = options.folder or state.export_folder
        self._png_folder = options.folder or "."
        self._wake = wake
        self._backend = Backend(options.backend, context=context)
        # Another process has no window, so it may find no context where the viewer did.
        self._helpers_backend: BackendName = "cpu" if options.backend == "cpu" else "auto"
        self.library = Library(state, options.selection, wake)
        self._ranking = Ranking(state, self.library, options.selection.palettes, self._helpers_backend, wake)
        self._edits = EditWatcher(state, wake)
        self._edits.follow([*options.selection.paths, state.export_folder])
        self._export: Job[str] | None = None
        self._loader = Loader(wake)
        self._canvas = Canvas(context)
        self._pictures = Pictures(context, state)
        self._screenshot_view = ScreenshotView(context)
        self.residency = Residency(state, self._backend, self._loader, self._pictures)
        self.explorer_pictures = ExplorerPictures(context, self._backend, self._pictures)
        self.widgets = Widgets(state, self._canvas)
        self.events = Events(state, clipboard_text)

    @property
    def is_loaded(self) -> bool:
        is_busy = self.state.scanning or self.residency.waiting or self._ranking.is_busy or self._edits.is_busy
        return not (is_busy or self._export or self.state.requests)

    def update(self) -> bool:
        """Take in the background's work. Whether there is something new to draw."""
        state = self.state
        changed = bool(self.widgets.pressed)
        while self.widgets.pressed:
            keys.press(state, self.widgets.pressed.pop(0))
        changed |= self.events.deliver()
        changed |= self.library.update()
        changed |= self._ranking.update()
        state.settle()
        changed |= self._edits.update()
        if state.view == "Texture" and state.entry and isinstance(state.entry.item, UnknownFormatError):
            state.requests.append("explore")
        changed |= self.residency.update()
        while state.requests and self._serve(state.requests[0]):
            del state.requests[0]
            changed = True
        changed |= self._follow_export()
        changed |= self.explorer_pictures.update(state.explorer, state.look.alpha)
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
            chrome.status_bar(state, canvas)
            if state.help:
                chrome.key_list(state, canvas)

    def close(self) -> None:
        """GL objects go with the context."""
        for worker in (self._loader, self._edits, self._ranking, self.library):
            worker.stop()
        if self._export:
            self._export.wait()
        self._canvas.release()
        self._backend.release()

    def drop(self, paths: Sequence[str]) -> None:
        is_one_file = len(paths) == 1 and fs.isfile(paths[0])
        if is_one_file and self.state.explorer:
            self.state.explorer.change_clut(file=paths[0], offset=0)
        elif is_one_file and paths[0].lower().endswith(PICTURE_SUFFIXES):
            try:
                self._ranking.find(read_picture(paths[0]).rgba, os.path.basename(paths[0]), shows_it=True)
            except Error as error:
                self.state.notice = str(error)
        elif paths:
            self._edits.follow(paths)
            self.library.drop(paths)

    def _serve(self, request: Request) -> bool:
        """False if it must wait, for the selected texture's bytes or for another export."""
        state, entry = self.state, self.state.entry
        texture = state.explorer.texture if state.explorer else self.residency.selected_texture
        if request == "export":
            if self._export:
                return False
            self._export = exporting.start_export(state, self.library.scanned, self._helpers_backend, self._wake)
            state.notice = "Exporting…" if self._export else "No texture to export"
        elif request == "explore":
            self._start_explorer()
        elif request == "paste":
            self._paste()
        elif entry is None or state.texture is None:
            state.notice = "No texture to export" if request == "save" else "No texture is selected"
        elif texture is None:
            return False
        elif request == "save":
            state.notice = exporting.save_png(texture, entry.path, self._png_folder, state.look.alpha)
        else:
            self._ranking.find(decode_level(texture, 0, "auto"), entry.title, shows_it=False)
        state.settle()
        return True

    def _paste(self) -> None:
        """A picture is searched for, copied files are opened, and text goes to the filter."""
        try:
            pasted = clipboard.read_picture_or_files()
        except Error as error:
            self.state.notice = "" if self.events.paste_into_filter() else str(error)
            return
        if isinstance(pasted, list):
            self.drop(pasted)
        else:
            self._ranking.find(pasted, "the clipboard", shows_it=True)

    def _follow_export(self) -> bool:
        if self._export is None:
            return False
        for line in self._export.take():
            self.state.notice = line
        if not self._export.finished:
            return False
        if self._export.failure:
            self.state.notice = f"The export ended early: {self._export.failure}"
        self._export = None
        self._edits.follow([self.state.export_folder])
        return True

    def _start_explorer(self) -> None:
        state, entry = self.state, self.state.entry
        if state.explorer or entry is None:
            return
        try:
            state.explorer = Explorer(open_member(entry.source, entry.member))
            state.opened, state.look.mode, state.camera = True, "level", Camera()
        except Error as error:
            state.opened, state.notice = False, str(error)
