"""Writes one part's pictures under temporary names, and later gives them their own."""

import os
from itertools import count
from typing import NamedTuple

from gpudec._core import files, fs
from gpudec._core.describe import grey_warning, salvage_warning
from gpudec._core.errors import Error, file_error, located
from gpudec._core.origin import Origin
from gpudec._core.texture import TextureRecord
from gpudec._export import records
from gpudec._export.chains import CHAIN_FORMATS
from gpudec._export.decision import Decision, decide, decide_for_new
from gpudec._export.encoder import Encoder, can_be_indexed, order_for
from gpudec._export.messages import Claim, Committed, ExportTask, Staged, Subject, Totals, WriteFailure
from gpudec._export.places import Places
from gpudec._export.records import Record
from gpudec._export.settings import Settings
from gpudec._export.unedited import is_same_picture
from gpudec._families.registry import applied_alpha

_PARTIAL_NUMBERS = count()


class _Work(NamedTuple):
    task: ExportTask
    texture: TextureRecord
    decision: Decision


class _Pending(NamedTuple):
    name: str  # in the export's folder
    partial: str
    path: str
    texture: TextureRecord


class Staging:
    def __init__(self, settings: Settings, encoder: Encoder, places: Places) -> None:
        self._settings = settings
        self._encoder = encoder
        self._places = places
        self._folder = os.path.join(settings.folder, "")
        self._pending: list[_Pending] = []
        self._totals = Totals()
        self._warnings: list[str] = []
        self._failures: list[WriteFailure] = []
        self._failed_textures: set[Origin] = set()
        self._reached: tuple[str, int] | None = None

    def stage(
        self, tasks: list[ExportTask], subjects: list[Subject], claims: list[Claim], *, was_folder_empty: bool
    ) -> Staged:
        """Step by step, not texture by texture: each step's code then stays in the processor's caches."""
        self._totals.textures = len(tasks)
        wanted = [self._wanted(task, subjects[task.claim_number], claims[task.claim_number]) for task in tasks]
        works = []
        for task, record in zip(tasks, wanted, strict=True):
            texture = subjects[task.claim_number].texture
            try:
                is_new = was_folder_empty and task.earlier is None
                decision = decide_for_new(task, record) if is_new else decide(task, texture, record, self._settings)
                works.append(_Work(task, texture, decision))
            except Error as error:
                self._fail(error, texture)
        due = [work for work in works if work.decision.touches_files]
        failed_keys = self._stage_pictures(due)
        self._count(works)

        new_lines, replacing_lines = [], []
        for task, _, decision in works:
            if task.key in failed_keys or decision.record == decision.earlier:
                continue
            if decision.earlier:
                replacing_lines.append((task.key, records.line(decision.record)))
            else:
                new_lines.append(records.line(decision.record))
        texels = sum([work.texture.texel_count for work in due])
        return Staged(b"".join(new_lines), replacing_lines, texels)

    def _stage_pictures(self, works: list[_Work]) -> set[str]:
        """Returns the keys of the textures that failed."""
        orders = [
            order_for(texture, decision.record, decision.to_write + decision.unrecorded, self._settings)
            for _, texture, decision in works
        ]
        pending = [[self._pending_for(name, work) for name in work.decision.to_write] for work in works]
        failed_keys = set()
        for work, own_pending, pictures in zip(works, pending, self._encoder.encode(orders), strict=True):
            if not self._write_pictures(work, own_pending, pictures):
                failed_keys.add(work.task.key)
        return failed_keys

    def _pending_for(self, name: str, work: _Work) -> _Pending:
        path = self._folder + name
        return _Pending(name, files.partial_path(path, next(_PARTIAL_NUMBERS)), path, work.texture)

    def commit(self) -> Committed:
        for _, partial, path, texture in self._pending:
            try:
                os.replace(fs.long(partial), fs.long(path))
                self._totals.written += 1
            except OSError as error:
                files.remove_quietly(partial)
                self._fail(file_error(error, path, "write it"), texture)
        self._totals.textures -= len(self._failed_textures)
        return Committed(self._totals, self._warnings, self._failures, self._reached, self._encoder.failure)

    def _wanted(self, task: ExportTask, subject: Subject, claim: Claim) -> Record:
        texture, settings = subject.texture, self._settings
        record = records.texture_record(texture, task.output, claim.source, self._places)
        record["path"] = subject.path
        record["alpha"] = applied_alpha(texture, settings.alpha)
        record["hash"] = claim.content_hash
        record["salvaged"] = texture.missing > 0
        record["source_hash"] = claim.source_hash
        record["made_with"] = []
        if settings.indexed and can_be_indexed(texture, settings):
            record["made_with"].append("indexed")
        if settings.stored_mips and settings.format in CHAIN_FORMATS:
            record["made_with"].append("stored_mips")
        if task.key != task.output:
            record["key"] = task.key
        if claim.emulator and claim.emulator.names:
            record[settings.format] = claim.emulator.names
        return record

    def _write_pictures(self, work: _Work, pending: list[_Pending], pictures: list[bytes]) -> bool:
        """All of the texture's pictures are staged, or none is. Those for the unrecorded files come last."""
        decision, path = work.decision, self._folder
        try:
            for (name, partial, path, _), data in zip(pending, pictures, strict=False):  # noqa: B007 (for the error)
                decision.record["files"][name] = records.hash_of_bytes(data)
                files.write_in_place(partial, data)
            if decision.unrecorded:
                for name, data in zip(list(decision.unrecorded), pictures[len(pending) :], strict=True):
                    self._adopt_if_ours(decision, name, data)
            for name in decision.to_remove:
                path = self._folder + name
                os.unlink(fs.long(path))
        except OSError as error:
            for each in pending:
                files.remove_quietly(each.partial)
            self._fail(error if isinstance(error, Error) else file_error(error, path, "write it"), work.texture)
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
        totals = self._totals
        totals.decoders = self._encoder.decoders
        for _, texture, decision in works:
            totals.kept += decision.kept
            totals.unrecorded += decision.unrecorded
            if decision.record["kind"] == "duplicate":
                totals.duplicates += 1
            if decision.state == "out of date":
                totals.out_of_date += 1
            elif decision.state == "edited and out of date":
                totals.edited_and_out_of_date.append(decision.record["output"])
            if texture.missing or texture.needs_palette:
                self._warnings += filter(None, (salvage_warning(texture), grey_warning(texture)))
        if works:
            origin = works[-1].texture.origin
            self._reached = origin.source, origin.rough_position

    def _fail(self, error: Error, texture: TextureRecord) -> None:
        self._failed_textures.add(texture.origin)
        self._failures.append(WriteFailure(error, located(Error(str(error)), texture.origin)))
