"""Writes one part's pictures under temporary names, and later gives them their own."""

import os
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from gpudec._core import files, fs
from gpudec._core.describe import grey_warning, salvage_warning
from gpudec._core.errors import Error, file_error, located
from gpudec._core.origin import Origin
from gpudec._core.texture import TextureRecord
from gpudec._export import records
from gpudec._export.chains import CHAIN_FORMATS
from gpudec._export.decision import Decision, decide
from gpudec._export.encoder import Encoder, Order, can_be_indexed, order_for
from gpudec._export.messages import Committed, ExportTask, Staged, Subject, Totals, WriteFailure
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

    def order(self, settings: Settings) -> Order:
        decision = self.decision
        return order_for(self.texture, decision.record, decision.to_write + decision.unrecorded, settings)


class _Pending(NamedTuple):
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

    def stage(self, tasks: Sequence[tuple[ExportTask, Subject]]) -> Staged:
        works = []
        for task, subject in tasks:
            try:
                decision = decide(task, subject.texture, self._wanted(task, subject), self._settings)
                works.append(_Work(task, subject.texture, decision))
            except Error as error:
                self._fail(error, subject.texture)
        self._totals.textures = len(tasks)
        due = [work for work in works if work.decision.touches_files]
        failed = set()
        encoded = self._encoder.encode([work.order(self._settings) for work in due])
        for work, pictures in zip(due, encoded, strict=True):
            if not self._write_pictures(work, pictures):
                failed.add(work.task.key)

        new_lines, replacing_lines = [], []
        for task, texture, decision in works:
            self._count(texture, decision)
            if task.key in failed or decision.record == decision.earlier:
                continue
            if decision.earlier:
                replacing_lines.append((task.key, records.line(decision.record)))
            else:
                new_lines.append(records.line(decision.record))
        self._totals.decoders = self._encoder.decoders
        texels = sum(work.texture.width * work.texture.height for work in due)
        return Staged(b"".join(new_lines), replacing_lines, texels)

    def commit(self) -> Committed:
        for partial, path, texture in self._pending:
            try:
                os.replace(fs.long(partial), fs.long(path))
                self._totals.written += 1
            except OSError as error:
                files.remove_quietly(partial)
                self._fail(file_error(error, path, "write it"), texture)
        self._totals.textures -= len(self._failed_textures)
        return Committed(self._totals, self._warnings, self._failures, self._reached, self._encoder.failure)

    def _wanted(self, task: ExportTask, subject: Subject) -> Record:
        texture, claim, settings = subject.texture, subject.claim, self._settings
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
        if claim.emulator_names:
            record[settings.format] = list(claim.emulator_names)
        return record

    def _write_pictures(self, work: _Work, encoded: list[bytes]) -> bool:
        """All of the texture's pictures are staged, or none is."""
        decision, staged = work.decision, []
        pictures = dict(zip(decision.to_write + decision.unrecorded, encoded, strict=True))
        path = self._folder
        try:
            for name in decision.to_write:
                path = self._folder + name
                data = pictures[name]
                staged.append(_Pending(files.partial_path(path, next(_PARTIAL_NUMBERS)), path, work.texture))
                files.write_in_place(staged[-1].partial, data)
                decision.record["files"][name] = records.hash_of_bytes(data)
            for name in list(decision.unrecorded):
                self._adopt_if_ours(decision, name, pictures[name])
            for name in decision.to_remove:
                path = self._folder + name
                os.unlink(fs.long(path))
        except OSError as error:
            for pending in staged:
                files.remove_quietly(pending.partial)
            self._fail(error if isinstance(error, Error) else file_error(error, path, "write it"), work.texture)
            return False
        self._pending += staged
        return True

    def _adopt_if_ours(self, decision: Decision, name: str, picture: bytes) -> None:
        """A picture without a record gets one only if it is what this export would write, on either backend."""
        path = self._folder + name
        if is_same_picture(path, picture):
            decision.record["files"][name] = records.hash_of_file(path)
            decision.unrecorded.remove(name)

    def _count(self, texture: TextureRecord, decision: Decision) -> None:
        totals, origin = self._totals, texture.origin
        totals.kept += decision.kept
        totals.unrecorded += decision.unrecorded
        if decision.record["kind"] == "duplicate":
            totals.duplicates += 1
        if decision.state == "out of date":
            totals.out_of_date += 1
        elif decision.state == "edited and out of date":
            totals.edited_and_out_of_date.append(decision.record["output"])
        self._warnings += filter(None, (salvage_warning(texture), grey_warning(texture)))
        self._reached = origin.source, origin.rough_position

    def _fail(self, error: Error, texture: TextureRecord) -> None:
        self._failed_textures.add(texture.origin)
        self._failures.append(WriteFailure(error, located(Error(str(error)), texture.origin)))
