"""Writes one part's pictures under temporary names, and later gives them their own."""

import os
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from gpudec._backend.backend import Backend
from gpudec._core import files, fs
from gpudec._core.alpha import Alpha
from gpudec._core.describe import grey_warning, salvage_warning
from gpudec._core.errors import Error, file_error, located
from gpudec._core.origin import Origin
from gpudec._core.texture import DecodedRecord, TextureRecord
from gpudec._export import png, records
from gpudec._export.chains import CHAIN_FORMATS, encode_chain
from gpudec._export.decision import Decision, decide
from gpudec._export.messages import Committed, ExportTask, Staged, Subject, Totals, WriteFailure
from gpudec._export.places import Places
from gpudec._export.records import Record
from gpudec._export.settings import Settings
from gpudec._families.colours import as_rgba
from gpudec._families.decode import texture_clut, texture_indices
from gpudec._families.registry import applied_alpha, emulators

_PARTIAL_NUMBERS = count()
_TEXELS_AT_ONCE = 4 << 20


class _Work(NamedTuple):
    task: ExportTask
    texture: TextureRecord
    decision: Decision


class _Pending(NamedTuple):
    partial: str
    path: str
    texture: TextureRecord


class Staging:
    def __init__(self, settings: Settings, backend: Backend, places: Places) -> None:
        self._settings = settings
        self._backend = backend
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
        for run in _runs(due):
            # Step by step, not texture by texture: each step's code stays in the processor's caches, which shows.
            encoded = [self._encode_all(work, decoded) for work, decoded in list(self._decode(run))]
            for work, pictures in zip(run, encoded, strict=True):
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
        self._totals.decoders.add(self._backend.decoder_in_use)
        return Staged(b"".join(new_lines), replacing_lines)

    def commit(self) -> Committed:
        for partial, path, texture in self._pending:
            try:
                os.replace(fs.long(partial), fs.long(path))
                self._totals.written += 1
            except OSError as error:
                files.remove_quietly(partial)
                self._fail(file_error(error, path, "write it"), texture)
        self._totals.textures -= len(self._failed_textures)
        return Committed(self._totals, self._warnings, self._failures, self._reached, self._backend.failure)

    def _wanted(self, task: ExportTask, subject: Subject) -> Record:
        texture, claim, settings = subject.texture, subject.claim, self._settings
        record = records.texture_record(texture, task.output, self._places)
        record["path"] = subject.path
        record["alpha"] = applied_alpha(texture, settings.alpha)
        record["hash"] = claim.content_hash
        record["salvaged"] = texture.missing > 0
        record["source_hash"] = claim.source_hash
        record["made_with"] = []
        if settings.indexed and settings.format == "png" and texture.layout.format.is_only_an_index:
            record["made_with"].append("indexed")
        if settings.stored_mips and settings.format in CHAIN_FORMATS:
            record["made_with"].append("stored_mips")
        if task.key != task.output:
            record["key"] = task.key
        if claim.emulator_names:
            record[settings.format] = list(claim.emulator_names)
        return record

    def _decode(self, works: Sequence[_Work]) -> Iterator[tuple[_Work, DecodedRecord]]:
        """Each in the alpha mode of its record, which for a kept picture is an earlier export's."""
        mips = self._settings.format in CHAIN_FORMATS or any(_wants_lower_levels(work) for work in works)
        for alpha, group in groupby(works, self._alpha_to_ask_for):
            run = list(group)
            decoded = self._backend.decode((work.texture.or_grey() for work in run), alpha, mips=mips)
            yield from zip(run, decoded, strict=True)

    def _alpha_to_ask_for(self, work: _Work) -> Alpha:
        recorded: Alpha = work.decision.record["alpha"]
        return self._settings.alpha if applied_alpha(work.texture, self._settings.alpha) == recorded else recorded

    def _encode_all(self, work: _Work, decoded: DecodedRecord) -> dict[str, bytes]:
        decision = work.decision
        return {name: self._encode(decoded, decision.record, name) for name in decision.to_write + decision.unrecorded}

    def _write_pictures(self, work: _Work, pictures: dict[str, bytes]) -> bool:
        """All of the texture's pictures are staged, or none is."""
        decision, staged = work.decision, []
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
        """A picture without a record gets one only if it is the very file that this export would write."""
        ours = records.hash_of_bytes(picture)
        if records.hash_of_file(self._folder + name) == ours:
            decision.record["files"][name] = ours
            decision.unrecorded.remove(name)

    def _encode(self, decoded: DecodedRecord, record: Record, name: str) -> bytes:
        settings, texture = self._settings, decoded.texture
        made_with = record.get("made_with", ["indexed"] if settings.indexed else [])
        if settings.format in CHAIN_FORMATS:
            return encode_chain(decoded.levels, settings.format, stored_mips="stored_mips" in made_with)
        level = records.level_shown(record["output"], name)
        if "indexed" in made_with and texture.layout.format.is_only_an_index:
            clut = texture_clut(texture, decoded.alpha)
            assert clut is not None
            palette = as_rgba(clut)[: texture.palette_size]
            return png.encode_indexed(texture_indices(texture, level), palette, settings.compression)
        rgba = decoded.levels[level]
        if emulator := emulators().get(settings.format):
            rgba = emulator.as_it_loads(texture, rgba)
        return png.encode_rgba(rgba, settings.compression)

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


def _runs(works: Sequence[_Work]) -> Iterator[list[_Work]]:
    """As many as may be held in memory once they are encoded."""
    run, texels = [], 0
    for work in works:
        run.append(work)
        texels += work.texture.width * work.texture.height
        if texels >= _TEXELS_AT_ONCE:
            yield run
            run, texels = [], 0
    if run:
        yield run


def _wants_lower_levels(work: _Work) -> bool:
    decision = work.decision
    names = (*decision.to_write, *decision.unrecorded)
    return any(name != work.task.output and records.level_shown(work.task.output, name) for name in names)
