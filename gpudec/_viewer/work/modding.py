"""The jobs behind "Save modded copy", "Make patch" and "Make texture pack": a dry run first, and then the job."""

import os
from collections.abc import Callable
from functools import partial

from gpudec._consoles.registry import emulator_for
from gpudec._core import files, fs
from gpudec._core.texture import TextureRecord
from gpudec._edit import outputs
from gpudec._jobs.listener import Listener
from gpudec._project.names import MANIFEST
from gpudec._viewer.model.jobs import Choices, FileSet, JobDialog, JobKind, Report, Stage
from gpudec._viewer.model.state import State
from gpudec._viewer.work.task import Task, clear_export_folder

_SUFFIXES: dict[JobKind, str] = {
    "copy": "-modded",
    "patch": "-patch",
    "pack": "-pack",
}  # behind the export folder's name


class Modding:
    def __init__(self, state: State, wake: Callable[[], object]) -> None:
        self._state = state
        self._wake = wake
        self._last_choices: dict[tuple[JobKind, str], Choices] = {}  # by export folder
        self._task: Task | None = None
        self._clear_up: Callable[[], object] = _nothing

    @property
    def is_busy(self) -> bool:
        return bool(self._task or (self._state.job and self._state.job.wish))

    def open(self, kind: JobKind) -> None:
        folder = os.path.abspath(self._state.export_folder)
        self._state.job = JobDialog(kind, self._last_choices.get((kind, folder)) or self._first_choices(kind, folder))

    def update(self) -> bool:
        """Does what the dialog wishes, and shows how that goes. Returns whether there is something new."""
        dialog, task, has_news = self._state.job, self._task, False
        if task:
            if dialog is None or dialog.wish in ("check", "stop"):
                task.cancel(self._clear_up)
            has_news = task.update(self._clear_up)
            if dialog and dialog.stage == "running" and dialog.kind == "copy":
                has_news |= _measure_copy(dialog)
            if not task.is_finished:
                return has_news
            self._task = None
            if dialog and dialog.wish != "check":
                finished: Stage = "stopped" if task.is_cancelled else "done"
                dialog.stage, dialog.wish = "ready" if dialog.stage == "checking" else finished, None
        if dialog and dialog.wish and not self._state.export:  # which has the folder's lock
            self._start(dialog)
            return True
        return has_news

    def stop(self) -> None:
        if self._task:
            self._task.cancel(self._clear_up)
            self._task.wait_until_stopped()

    def _start(self, dialog: JobDialog) -> None:
        folder, wish = os.path.abspath(self._state.export_folder), dialog.wish
        dialog.wish = None
        if wish == "stop":  # before it had begun
            dialog.stage = "stopped"
            return
        if wish == "check":
            dialog.plan, self._clear_up = Report(), _nothing
        else:
            dialog.result = Report()
            self._clear_up = partial(_clear_up, dialog.kind, dialog.choices.output, dialog.plan.file_sets)
        self._last_choices[dialog.kind, folder] = dialog.choices
        self._task = Task(
            partial(_run, dialog.kind, folder, dialog.choices, wish == "check"), dialog.report, self._wake
        )

    def _first_choices(self, kind: JobKind, folder: str) -> Choices:
        """A patch should match the copy that the user has tried."""
        state, output = self._state, folder + _SUFFIXES[kind]
        if kind == "patch" and (tried := self._last_choices.get(("copy", folder))):
            return tried._replace(output=output)
        edited = [state.catalogue.by_key[key] for key in state.edited if key in state.catalogue.by_key]
        textures = (entry.item for entry in (*edited, *state.on_screen) if isinstance(entry.item, TextureRecord))
        emulator = next(filter(None, map(emulator_for, textures)), None)
        return Choices(output, resize=bool(state.resized), emulator=emulator.name if emulator else "pcsx2")


def _run(kind: JobKind, folder: str, choices: Choices, is_dry_run: bool, listener: Listener) -> None:
    """The dry run has shown what will be replaced, so it may overwrite."""
    from gpudec._jobs.importer import ImportSettings, import_edits
    from gpudec._jobs.texture_pack.job import PackSettings, pack

    if not fs.exists(os.path.join(folder, MANIFEST)):
        return
    if kind == "pack":
        pack_settings = PackSettings(
            choices.output,
            choices.emulator,
            all=choices.all,
            dumps=choices.dumps,
            format="dds" if choices.is_dds else "png",
            overwrite=True,
            dry_run=is_dry_run,
        )
        pack(folder, pack_settings, listener)
        return
    settings = ImportSettings(
        choices.output,
        update_palette=choices.update_palette,
        resize=choices.resize,
        move_files=choices.move_files,
        patch_format=None if kind == "copy" else "dcp" if choices.is_dcp else "xdelta",
        overwrite=True,
        dry_run=is_dry_run,
    )
    import_edits(folder, settings, listener)


def _measure_copy(dialog: JobDialog) -> bool:
    """Returns whether it has grown."""
    result, remaining = dialog.result, dialog.plan.file_sets[len(dialog.result.file_sets) :]
    before, result.bytes_written = result.bytes_written, outputs.bytes_so_far(remaining[0].paths[0]) if remaining else 0
    return result.bytes_written != before


def _clear_up(kind: JobKind, output: str, planned: list[FileSet]) -> None:
    """A set of files counts for nothing until its first is there."""
    for paths, existing, _ in planned:
        if len(paths) > 1 and not fs.lexists(paths[0]):
            for path in set(paths).difference(existing):
                files.remove_quietly(path)
    if kind == "pack":
        clear_export_folder(output)
    for folder in {os.path.dirname(each.paths[0]) for each in planned} if kind != "pack" else ():
        outputs.sweep(folder)


def _nothing() -> None:
    pass
