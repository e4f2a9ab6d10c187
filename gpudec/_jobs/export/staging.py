"""Writes one part's pictures under temporary names, and later gives them their own."""

import os
from itertools import count
from typing import NamedTuple

from gpudec._core import files, fs
from gpudec._core.describe import grey_warning, salvage_warning
from gpudec._core.errors import Error, file_error, located
from gpudec._core.origin import Origin
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.decision import Decision, decide
from gpudec._jobs.export.encoder import Encoder, Order
from gpudec._jobs.export.messages import Committed, ExportTask, Staged, Totals, WriteFailure
from gpudec._jobs.export.new_records import NewRecord
from gpudec._jobs.export.settings import Settings
from gpudec._project import records
from gpudec._project.unedited import is_same_picture

_PARTIAL_NUMBERS = count()


class _Pending(NamedTuple):
    name: str  # in the export's folder
    partial: str
    texture: TextureRecord


class _Work(NamedTuple):
    task: ExportTask
    texture: TextureRecord
    wanted: NewRecord
    decision: Decision | None  # None for the commonest, a texture of which the folder has nothing yet
    hashes: dict[str, str]  # of its files, by name


class Staging:
    def __init__(self, settings: Settings, encoder: Encoder, *, was_folder_empty: bool) -> None:
        self._settings = settings
        self._encoder = encoder
        self._was_folder_empty = was_folder_empty
        self._folder = os.path.join(settings.output, "")
        self._pending: list[_Pending] = []
        self._totals = Totals()
        self._warnings: list[str] = []
        self._failures: list[WriteFailure] = []
        self._failed_textures: set[Origin] = set()
        self._reached: tuple[str, int, int] | None = None

    def stage(self, tasks: list[ExportTask], textures: list[TextureRecord], wanted: list[NewRecord]) -> Staged:
        """Step by step, not texture by texture: each step's code then stays in the processor's caches."""
        self._totals.textures = len(tasks)
        if textures:
            self._reached = textures[-1].origin.source, textures[-1].origin.rough_position, len(textures)
        works = []
        for task, texture, record in zip(tasks, textures, wanted, strict=True):
            try:
                works.append(self._plan(task, texture, record))
            except Error as error:
                self._fail(error, texture)
        due = [work for work in works if work.decision is None or work.decision.touches_files]
        failed_keys = self._stage_pictures(due)
        self._count(works)

        new_lines, replacing_lines = [], []
        for task, _, record, decision, hashes in works:
            if task.key in failed_keys:
                continue
            if decision is None:
                new_lines.append(record.line(hashes))
            elif decision.earlier is None:
                new_lines.append(records.line(decision.record))
            elif decision.record != decision.earlier:
                replacing_lines.append((task.key, records.line(decision.record)))
        return Staged(b"".join(new_lines), replacing_lines, sum([work.texture.texel_count for work in due]))

    def commit(self) -> Committed:
        for name, partial, texture in self._pending:
            try:
                files.rename(partial, self._folder + name)
                self._totals.written += 1
            except OSError as error:
                files.remove_quietly(partial)
                self._fail(file_error(error, self._folder + name, "write it"), texture)
        self._totals.textures -= len(self._failed_textures)
        return Committed(self._totals, self._warnings, self._failures, self._reached, self._encoder.failure)

    def _plan(self, task: ExportTask, texture: TextureRecord, wanted: NewRecord) -> _Work:
        if task.earlier is None and task.files and (self._was_folder_empty or not self._has_any(task.files)):
            return _Work(task, texture, wanted, None, {})
        decision = decide(task, texture, wanted.as_object(), self._settings)
        return _Work(task, texture, wanted, decision, decision.record.get("files", {}))

    def _has_any(self, names: list[str]) -> bool:
        return any(fs.isfile(self._folder + name) for name in names)

    def _stage_pictures(self, works: list[_Work]) -> set[str]:
        """Returns the keys of the textures that failed."""
        orders = [self._order(work) for work in works]
        pending = [self._pending_files(work) for work in works]
        failed_keys = set()
        for work, own_pending, pictures in zip(works, pending, self._encoder.encode(orders), strict=True):
            if not self._write_pictures(work, own_pending, pictures):
                failed_keys.add(work.task.key)
        return failed_keys

    def _order(self, work: _Work) -> Order:
        """The pictures to write, and then those to compare with files that have no record."""
        task, texture, wanted, decision, _ = work
        output, names, alpha, made_with = task.output, task.files, wanted.alpha, wanted.made_with
        if decision:  # a kept picture's record is an earlier export's, and its missing levels are made as that says
            record, names = decision.record, decision.to_write + decision.unrecorded
            output, alpha, made_with = record["output"], record["alpha"], records.made_with(record, made_with)
        levels = [records.level_shown(output, name) for name in names]
        return Order(
            texture.or_grey(), alpha, levels, "indexed" in made_with, "stored_mips" in made_with, "flipped" in made_with
        )

    def _pending_files(self, work: _Work) -> list[_Pending]:
        return [
            _Pending(name, files.partial_path(self._folder + name, next(_PARTIAL_NUMBERS)), work.texture)
            for name in (work.decision.to_write if work.decision else work.task.files)
        ]

    def _write_pictures(self, work: _Work, pending: list[_Pending], pictures: list[bytes]) -> bool:
        """All of the texture's pictures are staged, or none is."""
        decision, name = work.decision, ""
        try:
            for (name, partial, _), data in zip(pending, pictures, strict=False):
                work.hashes[name] = records.hash_of_bytes(data)
                files.write_in_place(partial, data)
            if decision:
                for name, data in zip(list(decision.unrecorded), pictures[len(pending) :], strict=True):
                    self._adopt_if_ours(decision, name, data)
                for name in decision.to_remove:
                    files.remove(self._folder + name)
        except OSError as error:
            for each in pending:
                files.remove_quietly(each.partial)
            failure = error if isinstance(error, Error) else file_error(error, self._folder + name, "write it")
            self._fail(failure, work.texture)
            return False
        self._pending += pending
        return True

    def _adopt_if_ours(self, decision: Decision, name: str, picture: bytes) -> None:
        """A picture without a record gets one only if it is what this export would write, on either backend."""
        path = self._folder + name
        if is_same_picture(path, picture):
            decision.record["files"][name] = records.hash_of_file(path)
            decision.unrecorded.remove(name)

    def _count(self, works: list[_Work]) -> None:
        self._totals.decoders = self._encoder.decoders
        for _, texture, _, decision, _ in works:
            if decision:
                self._count_decision(decision)
            if texture.missing or texture.needs_palette:
                self._warnings += filter(None, (salvage_warning(texture), grey_warning(texture)))

    def _count_decision(self, decision: Decision) -> None:
        totals = self._totals
        totals.kept += decision.kept
        totals.unrecorded += decision.unrecorded
        if decision.record["kind"] == "duplicate":
            totals.duplicates += 1
        if decision.state == "out of date":
            totals.out_of_date += 1
        elif decision.state == "edited and out of date":
            totals.edited_and_out_of_date.append(decision.record["output"])

    def _fail(self, error: Error, texture: TextureRecord) -> None:
        self._failed_textures.add(texture.origin)
        self._failures.append(WriteFailure(error, located(Error(str(error)), texture.origin)))
