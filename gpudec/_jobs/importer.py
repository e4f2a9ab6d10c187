"""`import`: puts the edited pictures of each source into a copy of it, all of them or none."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from gpudec._containers.rebuild import Rebuild
from gpudec._core import fs
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error
from gpudec._core.files import identity_of
from gpudec._core.text import counted, label, printable
from gpudec._edit.copy import Patch, PatchForm, Written, check_patchable
from gpudec._edit.edit import Edit, make_edit, shared_palette_warning
from gpudec._edit.merging import palette_replacements, texture_replacements
from gpudec._edit.outputs import Outputs
from gpudec._edit.replacements import AnyEdit
from gpudec._jobs.listener import Counts, Listener
from gpudec._pictures.reading import read_edit
from gpudec._project.edits import ChangedPicture, ExportedFolder
from gpudec._project.folder import locked
from gpudec._project.names import MANIFEST
from gpudec._project.originals import OriginalFinder, check_given_paths
from gpudec._project.places import Places
from gpudec._project.unedited import is_as_exported


class ImportSettings(NamedTuple):
    output: str  # the folder
    source: Sequence[str] = ()
    keep_palette: bool = False
    update_palette: bool = False
    overwrite: bool = False
    patch: bool = False
    dry_run: bool = False
    resize: bool = False
    move_files: bool = False
    patch_format: PatchForm | None = None

    @property
    def form(self) -> PatchForm:
        return self.patch_format or ("xdelta" if self.patch else "copy")


@dataclass
class Outcome:
    """For one file."""

    tree_path: str
    path: str = ""
    stamp: Stamp = None
    edits: list[Edit] = field(default_factory=list)  # of its textures; none unless it was written
    replacements: list[AnyEdit] = field(default_factory=list)
    errors: list[Error] = field(default_factory=list)  # all that there are, so that one run tells what to mend
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # of what grows and moves
    written: Written | None = None


def import_edits(folder: str, settings: ImportSettings, listener: Listener) -> Counts:
    check_given_paths(settings.source)
    with locked(folder):
        return _Importer(ExportedFolder(folder), settings, listener).run()


class _Importer:
    def __init__(self, exported: ExportedFolder, settings: ImportSettings, listener: Listener) -> None:
        self._listener = listener
        self._exported = exported
        self._settings = settings
        self._finder = OriginalFinder(exported.folder, settings.source)
        self._places = Places(exported.folder)
        self._inputs_named = cache(self._find_inputs_named)
        self._outputs = Outputs(self._inputs_at, overwrite=settings.overwrite)
        self._sources_with_edits = 0

    def _edited_mips(self) -> Iterator[str]:
        """The paths of the lower levels that are not as they were exported."""
        folder = self._exported.folder
        finder = OriginalFinder(folder, self._settings.source)
        for changed in self._exported.changed_mips.values():
            try:
                textures = finder.find([record for record, _ in changed]).textures
            except Error:  # then their hashes are all that there is to go by
                textures = []
            for (record, name), texture in zip_longest(changed, textures):
                if texture is None or not is_as_exported(folder, name, record, texture):
                    yield os.path.join(folder, name)

    def run(self) -> Counts:
        exported, listener, is_dry_run = self._exported, self._listener, self._settings.dry_run
        for path in self._edited_mips():
            listener.warn(f"{printable(path)} was edited, but lower levels are remade from level 0")
        unreached = [label(record["path"], record["member"]) for record in exported.unreached]
        listener.warn_with_names(exported.missing, "picture", "missing")
        listener.warn_with_names(exported.unrecorded, "picture", "with no record, and so not imported")
        listener.warn_with_names(unreached, "duplicate", "that an edit no longer reaches; export again")

        listener.expect(sum(map(len, exported.changed.values())))
        textures = written = 0
        for outcome in self._outcomes():
            self._tell_of(outcome)
            textures += len(outcome.edits)
            written += len(outcome.written.paths) if outcome.written else 0
        for path in self._finder.unused_paths if exported.changed else ():
            listener.error(
                Error("--source: it is not a source of any edited picture, or has changed since the export", path)
            )

        failed = f", {listener.failures:,} failed" if listener.failures else ""
        verb = "would be written" if is_dry_run else "written"
        listener.tell(f"{counted(textures, 'edited texture')}: {counted(written, 'file')} {verb}{failed}")
        skipped = len(exported.missing) + len(exported.unrecorded) + len(unreached)
        return Counts(written, len(exported.sources) - self._sources_with_edits, skipped)

    def _tell_of(self, outcome: Outcome) -> None:
        settings, listener = self._settings, self._listener
        for warning in outcome.warnings:
            listener.warn(warning)
        for error in outcome.errors:
            listener.error(error)
        for edit in outcome.edits:
            listener.tell(edit.summary())
        for note in outcome.notes:
            listener.tell(note)
        paths, advice, size = outcome.written or Written([])
        if paths:
            listener.writes(paths, size)
        if paths and (advice or settings.dry_run or settings.form != "copy"):
            line = f"{'would write' if settings.dry_run else 'wrote'} {printable(', '.join(paths))}"
            listener.tell(f"{line}: {advice}" if advice else line)

    def _outcomes(self) -> Iterator[Outcome]:
        outcomes = self._encode_all()
        if self._settings.update_palette:
            outcomes = iter(_with_their_palettes(list(outcomes)))
        for outcome in outcomes:
            try:
                self._write(outcome)
            except Error as error:
                outcome.errors.append(error)
            if outcome.written is None:
                outcome.edits.clear()
            yield outcome

    def _encode_all(self) -> Iterator[Outcome]:
        for pictures in self._exported.changed.values():
            outcome = self._encode(pictures)
            self._sources_with_edits += bool(outcome.edits or outcome.errors)
            yield outcome

    def _encode(self, pictures: list[ChangedPicture]) -> Outcome:
        outcome, settings = Outcome(pictures[0].record["path"]), self._settings
        try:
            originals = self._finder.find([picture.record for picture in pictures])
        except Error as error:
            outcome.errors.append(error)
            self._listener.reached(pictures[0].record["source"], 0, len(pictures))
            return outcome
        outcome.path, outcome.stamp = originals.path, originals.stamp
        if originals.passed_over:
            other, used = printable(originals.passed_over), printable(originals.path)
            outcome.warnings.append(f"{other} is not the file that was exported, so {used} is used")

        for (record, path, alpha, is_flipped, _), texture in zip(pictures, originals.textures, strict=True):
            try:
                edit = make_edit(
                    texture,
                    read_edit(path, texture, is_flipped=is_flipped, may_resize=settings.resize),
                    path,
                    alpha,
                    keep_palette=settings.keep_palette,
                    update_palette=settings.update_palette,
                )
                if edit.replacement.is_change:
                    check_patchable(texture.origin)
                if edit.new_palette:
                    check_patchable(edit.new_palette.origin)
                    others = self._exported.palette_users[record["palette"]["source"], record["palette"]["member"]] - 1
                    outcome.warnings.append(shared_palette_warning(edit.new_palette.origin, others))
                if edit.is_change:
                    outcome.edits.append(edit)
                outcome.warnings += edit.warnings()
            except Error as error:
                outcome.errors.append(error)
            self._listener.reached(originals.path, texture.origin.rough_position, 1)
        outcome.replacements = texture_replacements(outcome.edits, outcome.errors)
        return outcome

    def _write(self, outcome: Outcome) -> None:
        settings = self._settings
        name, is_renamed = self._exported.output_for(outcome.tree_path)
        output = os.path.join(settings.output, name)
        if not outcome.replacements:
            outcome.written = Written([]) if outcome.edits and not outcome.errors else None  # just its palette changes
            return
        rebuild = Rebuild(settings.move_files, outcome.errors)
        patch = Patch(outcome.path, outcome.stamp, outcome.replacements, rebuild, form=settings.form)
        if not outcome.errors:
            if is_renamed:
                other = "another source has its name, or one that differs only in letter case"
                outcome.warnings.append(f"{printable(outcome.path)} becomes {printable(output)}, as {other}")
            outcome.written = patch.write(output, self._outputs, is_dry_run=settings.dry_run)
            outcome.warnings += dict.fromkeys(rebuild.warnings)
            outcome.notes = rebuild.notes

    def _inputs_at(self, output: str) -> Iterator[str]:
        """The export's own inputs that the output may be."""
        real_output = fs.realpath(output)
        if not fs.exists(real_output):
            return
        yield os.path.join(self._exported.folder, MANIFEST)
        for name in {os.path.basename(output), os.path.basename(real_output)}:
            if path := self._inputs_named(name).get(identity_of(real_output)):
                yield path

    def _find_inputs_named(self, name: str) -> dict[object, str]:
        """By their identities. Every folder of a game may have a file of one name."""
        paths = []
        for absolute, relative in self._exported.inputs_named(name):
            paths += [absolute, self._places.resolve(relative)] if relative else [absolute]
        return {identity_of(path): path for path in paths}


def _with_their_palettes(outcomes: list[Outcome]) -> list[Outcome]:
    """A new palette joins the edits of the file that it is in, which may have none of its own."""
    by_file = {fs.realpath(outcome.path): outcome for outcome in outcomes if outcome.path}
    added, edits = [], []
    for outcome in outcomes:
        for edit in [] if outcome.errors else outcome.edits:
            edits.append(edit)
            path = edit.new_palette.origin.source if edit.new_palette else None
            if path and fs.realpath(path) not in by_file:
                added.append(Outcome(_tree_path_beside(outcome, path), path, stamp_of(path)))
                by_file[fs.realpath(path)] = added[-1]
    for palette in palette_replacements(edits):
        by_file[fs.realpath(palette.origin.source)].replacements.append(palette)
    return outcomes + added


def _tree_path_beside(outcome: Outcome, path: str) -> str:
    """Its place in the exported tree, or just its name if it lies outside."""
    try:
        relative = os.path.relpath(path, os.path.dirname(outcome.path)).replace(os.sep, "/")
    except ValueError:  # on another drive
        return os.path.basename(path)
    tree_path = posixpath.normpath(posixpath.join(posixpath.dirname(outcome.tree_path), relative))
    return os.path.basename(path) if tree_path.startswith("../") else tree_path
