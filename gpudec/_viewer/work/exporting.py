"""Exports what is selected, and then does to its pictures what the user asked for."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import TypeAlias

from gpudec._backend.names import BackendName
from gpudec._consoles.decode import decode_level
from gpudec._core import files, fs
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.listener import Listener
from gpudec._pictures import png
from gpudec._project.names import safe_step, wanted_name
from gpudec._scan.banks import bank_suffix
from gpudec._scan.selection import Colouring, Selection
from gpudec._viewer.model.entry import Key
from gpudec._viewer.model.jobs import Report
from gpudec._viewer.model.state import State
from gpudec._viewer.work.exported import ExportedPicture, read_pictures
from gpudec._viewer.work.task import Task, clear_export_folder

Action: TypeAlias = Callable[[list[ExportedPicture]], str]  # it returns what to tell the user


def free_png_path(texture: TextureRecord, tree_path: str, folder: str) -> str:
    name = wanted_name(texture.origin, tree_path, bank_suffix(texture.bank))
    stem = os.path.join(os.path.abspath(folder), safe_step(name.stem))
    paths = (f"{stem}~{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
    return next(path for path in paths if not fs.lexists(path))


def save_png(texture: TextureRecord, path: str, alpha: Alpha) -> str:
    """One loose picture, which `import` ignores. Returns what to tell the user."""
    try:
        files.write(path, [png.encode_rgba(decode_level(texture, 0, alpha))])
    except Error as error:
        return str(error)
    return f"Exported {path}"


class Exporter:
    def __init__(self, state: State, backend: BackendName, wake: Callable[[], object]) -> None:
        self._state = state
        self._backend = backend
        self._wake = wake
        self._task: Task | None = None
        self._clear_up = partial(clear_export_folder, "")

    def start(self, scanned: Sequence[Selection], *, before: Action | None = None, after: Action | None = None) -> None:
        """Each texture gets the palette and alpha mode on show."""
        state = self._state
        picked: defaultdict[str, dict[str, list[Colouring]]] = defaultdict(dict)
        for entry in state.picked:
            if isinstance(texture := entry.item, TextureRecord) and entry.size:
                colourings = picked[entry.source].setdefault(entry.member, [])
                if (colouring := state.colouring_of(texture)) not in colourings:
                    colourings.append(colouring)
        selections = []
        for selection in scanned:
            prefixes = tuple(os.path.join(root.path, "") for root in selection.roots())
            own = {
                source: picked.pop(source) for source in list(picked) if os.path.join(source, "").startswith(prefixes)
            }
            if own:
                selections.append(selection.of_picked(own))
        if not selections:
            state.notice = "No texture to export"
            return
        settings = Settings(
            os.path.abspath(state.export_folder), alpha=state.look.alpha, refresh=True, backend=self._backend
        )
        state.export, state.notice = Report(total=len(state.picked)), ""
        self._task = Task(partial(_export, selections, settings, before, after), state.export, self._wake)
        self._clear_up = partial(clear_export_folder, settings.output)

    def update(self) -> bool:
        """Shows how it goes. Returns whether there is something new."""
        state, task = self._state, self._task
        if task is None:
            return False
        has_news = task.update(self._clear_up)
        if task.is_finished:
            report, self._task, state.export = task.report, None, None
            for problem in (*report.warnings, *report.errors):
                state.warn(problem)
            if task.is_cancelled:
                state.notice = "The export was cancelled"
            elif report.errors or report.lines:
                state.notice = report.errors[0] if report.errors else report.lines[-1]
        return has_news

    def cancel(self) -> None:
        if self._task:
            self._task.cancel(self._clear_up)

    def stop(self) -> None:
        self.cancel()
        if self._task:
            self._task.wait_until_stopped()


def _export(
    selections: Sequence[Selection], settings: Settings, before: Action | None, after: Action | None, listener: Listener
) -> None:
    from gpudec._jobs.export.job import export

    line = before(_pictures_of(selections, settings.output)) if before else None
    counts = [export(selection, settings, listener) for selection in selections]
    written, kept = sum(each.written for each in counts), sum(each.unchanged for each in counts)
    if after and (pictures := _pictures_of(selections, settings.output)):
        line = after(pictures)
    exported = f"Exported {counted(written, 'picture')} to {settings.output}"
    listener.tell(line or (f"{exported}; {kept:,} there already kept" if kept else exported))


def _pictures_of(selections: Sequence[Selection], folder: str) -> list[ExportedPicture]:
    keys: list[Key] = []
    for selection in selections:
        for source, members in (selection.picked or {}).items():
            real_path = fs.realpath(source)
            keys += [(real_path, member, bank) for member, colourings in members.items() for _, bank in colourings]
    pictures = read_pictures(folder)
    return list({pictures[key].name: pictures[key] for key in keys if key in pictures}.values())
