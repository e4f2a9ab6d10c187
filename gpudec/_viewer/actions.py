"""Does what the user has asked for, where that needs files or other programs."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from gpudec._backend.names import BackendName
from gpudec._consoles.decode import decode_level
from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._pictures.formats import PICTURE_SUFFIXES
from gpudec._pictures.reading import read_picture
from gpudec._plugins.loading import loaded
from gpudec._scan.members import open_member
from gpudec._scan.selection import Selection
from gpudec._scan.sources import split_label
from gpudec._viewer.model.explorer import Explorer
from gpudec._viewer.model.geometry import Camera
from gpudec._viewer.model.state import Request, State
from gpudec._viewer.settings import Remembered
from gpudec._viewer.work import clipboard, desktop, editing, exporting
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.chooser import Chooser
from gpudec._viewer.work.edit_watcher import EditWatcher
from gpudec._viewer.work.library import Library
from gpudec._viewer.work.modding import Modding
from gpudec._viewer.work.ranking import Ranking


class Folders(NamedTuple):
    for_loose_pictures: str
    may_adopt: bool  # an export folder that is opened, as the one to export to


class Actions:
    """It owns all the work behind the window but the loading of thumbnails."""

    def __init__(
        self,
        state: State,
        selection: Selection,
        backend: BackendName,
        remembered: Remembered,
        folders: Folders,
        wake: Callable[[], object],
        paste_text: Callable[[], bool],
    ) -> None:
        self._state, self._remembered, self._folders = state, remembered, folders
        self._wake, self._paste_text = wake, paste_text
        self._library = Library(state, selection, wake)
        self._ranking = Ranking(state, self._library, selection.palettes, backend, wake)
        self._edits = EditWatcher(state, wake)
        self._exporter = exporting.Exporter(state, backend, wake)
        self._modding = Modding(state, wake)
        self._chooser = Chooser(state, wake)
        self._showing: Job[None] | None = None
        self._plugins = ExitStack()
        self._edits.follow([state.export_folder])
        self._note_opened(selection.paths)

    @property
    def is_busy(self) -> bool:
        state, workers = self._state, (self._ranking, self._edits, self._modding, self._chooser)
        has_work = state.scanning or state.export or state.requests or state.to_open or self._showing
        return bool(has_work) or any(worker.is_busy for worker in workers)

    def update(self) -> bool:
        """Takes in the background's work. Returns whether there is something new to draw."""
        state = self._state
        has_changed, was_exporting = bool(state.to_open), state.export is not None
        if state.to_open:
            self.drop([state.to_open.pop()])
        for worker in (self._chooser, self._library, self._ranking, self._exporter, self._modding):
            has_changed |= worker.update()
        if was_exporting and state.export is None:
            self._edits.follow([state.export_folder])
            self._remembered.export_folder = os.path.abspath(state.export_folder)
        if state.asks_to_quit and not state.is_writing:  # a job's result is worth seeing, and an export has none
            state.asks_to_quit, state.wants_quit = False, state.job is None
        has_changed |= self._follow_showing()
        state.settle()
        return self._edits.update() or has_changed

    def stop(self) -> None:
        for worker in (self._exporter, self._modding, self._edits, self._ranking, self._library, self._chooser):
            worker.stop()
        if self._showing:
            self._showing.stop()
        self._plugins.close()

    def drop(self, paths: Sequence[str]) -> None:
        state, is_one_file = self._state, len(paths) == 1 and fs.isfile(paths[0])
        is_picture = is_one_file and paths[0].lower().endswith(PICTURE_SUFFIXES)
        if state.has_dialog:
            state.notice = "Close the dialog first"
        elif is_one_file and state.explorer:
            state.explorer.change_clut(file=paths[0], offset=0)
        elif is_picture and state.opened and state.texture:
            self._replace(paths)
        elif is_picture:
            try:
                self._ranking.find(read_picture(paths[0]).rgba, os.path.basename(paths[0]), shows_it=True)
            except Error as error:
                state.warn(str(error))
        elif paths:
            self._open(paths)

    def serve(self, request: Request, texture: TextureRecord | None) -> bool:
        """`texture` is the selected one, once its bytes are there. False if the request must wait for them."""
        state, ask = self._state, self._chooser.ask
        match request:
            case "open files":
                ask("files", "Open discs, archives or textures", self._open_chosen)
            case "open folder":
                ask("folder", "Open a folder", self._open)
            case "load plug-in":
                ask("plug-in", "Load a plug-in. It is a program, so load only one that you trust", self._load_plugins)
            case "choose export folder":
                ask("folder", "The folder for your pictures", self._use_export_folder)
            case "choose paint program":
                ask("program", "Your paint program", lambda paths: setattr(self._remembered, "paint_program", paths[0]))
            case "choose output":
                ask("folder", "The folder to write to", partial(self._choose_for_job, "output"))
            case "choose dumps":
                ask("folder", "The emulator's dumps for this game", partial(self._choose_for_job, "dumps"))
            case "replace":
                ask("picture", "The picture to put in its place", self._replace)
            case "copy" | "patch" | "pack":
                self._modding.open(request)
            case "show output":
                self._show_output()
            case "paste":
                self._paste()
            case "explore":
                self._start_explorer()
            case "cancel export":
                self._exporter.cancel()
            case "export":
                self._export()
            case "edit":
                state.look.edits = True
                self._export(after=partial(editing.edit, self._remembered.paint_program))
            case "show in folder":
                self._export(after=editing.show_in_folder)
            case "revert":
                self._export(before=editing.revert)
            case "bring back":
                self._export(after=editing.bring_back)
            case "save" | "save as" | "find similar":
                return self._serve_with_bytes(request, texture)
        return True

    def _serve_with_bytes(self, request: Request, texture: TextureRecord | None) -> bool:
        state, entry = self._state, self._state.entry
        if entry is None or state.texture is None:
            state.notice = "No texture is selected" if request == "find similar" else "No texture to export"
        elif texture is None:
            return False
        elif request == "save":
            self._save(texture, [exporting.free_png_path(texture, entry.path, self._folders.for_loose_pictures)])
        elif request == "save as":
            self._chooser.ask("new picture", f"Save {entry.title} as PNG", partial(self._save, texture))
        else:
            self._ranking.find(decode_level(texture, 0, "auto"), entry.title, shows_it=False)
        return True

    def _save(self, texture: TextureRecord, paths: list[str]) -> None:
        path = paths[0] if paths[0].lower().endswith(".png") else f"{paths[0]}.png"
        if path != paths[0] and fs.lexists(path):  # so the dialog has not asked about it
            self._state.notice = f"{path} exists already; choose it by its whole name to replace it"
        else:
            self._state.notice = exporting.save_png(texture, path, self._state.look.alpha)

    def _open_chosen(self, paths: list[str]) -> None:
        """A picture is searched for. Only one that is dropped on a texture replaces it."""
        self._state.opened = False
        self._state.settle()
        self.drop(paths)

    def _open(self, paths: Sequence[str]) -> None:
        self._state.screenshot, self._state.catalogue.arrangement.only = None, None
        self._note_opened(paths)
        self._library.drop(paths)

    def _note_opened(self, paths: Sequence[str]) -> None:
        if (export_folders := self._edits.follow(paths)) and self._folders.may_adopt:
            self._state.export_folder = export_folders[0]
        files = [os.path.abspath(split_label(path)[0]) for path in paths]
        self._remembered.add_recent(list(filter(fs.exists, files[:3])))
        self._state.recent = self._remembered.recent

    def _use_export_folder(self, paths: list[str]) -> None:
        self._state.export_folder = self._remembered.export_folder = paths[0]
        self._edits.follow(paths)

    def _choose_for_job(self, field: str, paths: list[str]) -> None:
        if (job := self._state.job) and job.stage in ("checking", "ready"):
            job.choose(**{field: paths[0]})

    def _load_plugins(self, paths: list[str]) -> None:
        try:
            self._plugins.enter_context(loaded(paths))
        except Error as error:
            self._state.warn(str(error))
            return
        self._library.scan_again()
        self._state.notice = f"Loaded {printable(os.path.basename(paths[0]))}"

    def _replace(self, paths: Sequence[str]) -> None:
        self._state.look.edits = True
        self._export(after=partial(editing.replace, os.path.abspath(paths[0])))

    def _export(self, *, before: exporting.Action | None = None, after: exporting.Action | None = None) -> None:
        if self._state.export:
            self._state.notice = "An export is still running; try again when it has finished"
        else:
            self._exporter.start(self._library.scanned, before=before, after=after)

    def _paste(self) -> None:
        """A picture is searched for, copied files are opened, and text goes to the filter."""
        try:
            pasted = clipboard.read_picture_or_files()
        except Error as error:
            self._state.notice = "" if self._paste_text() else str(error)
            return
        if isinstance(pasted, list):
            self._open_chosen(pasted)
        else:
            self._ranking.find(pasted, "the clipboard", shows_it=True)

    def _show_output(self) -> None:
        job = self._state.job
        if job and job.result.file_sets and not self._showing:
            show = partial(desktop.show_in_folder, job.result.file_sets[0].paths[0])
            self._showing = Job(show, self._wake, self._state.warn)

    def _follow_showing(self) -> bool:
        """Returns whether it has just ended."""
        if self._showing is None:
            return False
        self._showing.take()
        if not self._showing.finished:
            return False
        self._state.warn(self._showing.failure)
        self._showing = None
        return True

    def _start_explorer(self) -> None:
        state, entry = self._state, self._state.entry
        if state.explorer or entry is None:
            return
        try:
            state.explorer = Explorer(open_member(entry.source, entry.member))
            state.opened, state.look.mode, state.camera = True, "level", Camera()
        except Error as error:
            state.opened, state.notice = False, str(error)
