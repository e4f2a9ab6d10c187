"""Settles every output name, in scan order, so that none depends on which worker found the texture."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache

from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.files import is_same_file
from gpudec._jobs.export.messages import EmulatorNames, ExportTask, NameRequest, Totals
from gpudec._jobs.export.settings import Settings
from gpudec._project import records
from gpudec._project.checking import composed
from gpudec._project.manifest import Manifest
from gpudec._project.names import Namer
from gpudec._project.places import Places
from gpudec._project.records import Record


class Planner:
    def __init__(self, settings: Settings, manifest: Manifest, totals: Totals) -> None:
        self._settings = settings
        self._manifest = manifest
        self._totals = totals
        self._places = Places(settings.output)
        self._namer = Namer()
        self._first_outputs: dict[str, str] = {}  # by content hash, or by an emulator's name
        self._is_edited = lru_cache(maxsize=1024)(self._check_edited)

    def plan(self, requests: Sequence[NameRequest]) -> list[ExportTask]:
        tasks = []
        for number, request in enumerate(requests):
            stem, earlier = self._name(request)  # the unwanted get names too, so that --only changes none
            if not request.is_wanted:
                continue
            if request.emulator is None:
                tasks.append(self._picture_task(number, request, stem, earlier))
            elif request.emulator.problem:
                self._totals.skipped[request.emulator.problem] += 1
                skipped = Error(request.emulator.problem, request.source, request.member, request.emulator.offset)
                self._manifest.add_failure(skipped, "skipped")
            else:
                tasks.append(self._emulator_task(number, request.emulator, stem, earlier))
        return tasks

    def _name(self, request: NameRequest) -> tuple[str, bytes | None]:
        """Its path without a suffix, and its earlier record. A name stays with the texture that first got it."""
        for stem, other_member in request.other_names:
            earlier = self._manifest.earlier_line(f"{stem}.{self._settings.format}")
            owner = json.loads(earlier) if earlier and self._namer.is_free(stem) else None
            if owner and owner["member"] in (other_member, request.member) and self._is_same_source(owner, request):
                self._namer.take(stem)
                return stem, earlier
        if not self._manifest.has_earlier_records and self._namer.take_if_free(request.name.first_choice):
            return request.name.first_choice, None  # the commonest
        offers = self._namer.offers(request.name)
        while True:
            stem = next(offers)
            earlier = self._manifest.earlier_line(f"{stem}.{self._settings.format}")
            if earlier is None or self._is_same_texture(json.loads(earlier), request):
                self._namer.take(stem)
                return stem, earlier

    def _is_same_texture(self, owner: Record, request: NameRequest) -> bool:
        return composed(owner["member"]) == composed(request.member) and self._is_same_source(owner, request)

    def _is_same_source(self, owner: Record, request: NameRequest) -> bool:
        if owner["source"] == request.source or is_same_file(owner["source"], request.source):
            return True
        relative = self._places.relative(request.source)
        if relative and relative == owner.get("relative_source"):
            return True  # the folder that holds both the source and the export was moved or copied
        is_same_content = owner.get("source_hash") == request.source_hash
        return is_same_content and not fs.exists(owner["source"])

    def _picture_task(self, number: int, request: NameRequest, stem: str, earlier: bytes | None) -> ExportTask:
        settings = self._settings
        key = f"{stem}.{settings.format}"
        shared = self._shared_output(request, key, earlier)
        if shared:
            return ExportTask(number, key, shared, [], earlier)
        files = [key]
        if settings.mips and settings.format == "png":
            files += [records.mip_name(key, level) for level in range(1, request.level_count)]
        return ExportTask(number, key, key, files, earlier)

    def _shared_output(self, request: NameRequest, key: str, earlier: bytes | None) -> str | None:
        """The other texture's picture that stands for this one too, if it is a duplicate."""
        if edited := self._edited_shared_output(request, earlier):
            if not self._settings.unique:
                self._totals.still_duplicates += 1
            return edited
        if not self._settings.unique:
            return None
        first = self._first_outputs.setdefault(request.content_hash, key)
        has_own_picture = first == key or fs.exists(os.path.join(self._settings.output, key))
        return None if has_own_picture else first

    def _edited_shared_output(self, request: NameRequest, earlier: bytes | None) -> str | None:
        """A duplicate stays one while the picture that it shares is edited, so that the edit goes on reaching it."""
        if earlier is None or b'"duplicate"' not in earlier or self._settings.overwrite:
            return None
        record = json.loads(earlier)
        if record["kind"] != "duplicate" or record["hash"] != request.content_hash:
            return None
        return record["output"] if self._is_edited(record["output"], request.content_hash) else None

    def _check_edited(self, output: str, content_hash: str) -> bool:
        line = self._manifest.earlier_line(output)
        owner = json.loads(line) if line else {}
        recorded = owner.get("files", {}).get(output)
        if recorded is None or owner["hash"] != content_hash:
            return False
        return records.hash_of_file(os.path.join(self._settings.output, output)) not in (recorded, None)

    def _emulator_task(self, number: int, names: EmulatorNames, stem: str, earlier: bytes | None) -> ExportTask:
        """The emulator ignores folders, so each name is written once: a second copy could hide an edit."""
        likeliest = names.to_write
        new_names = [name for name in likeliest if name not in self._first_outputs]
        for name in new_names:
            self._first_outputs[name] = names.folder + name
        files = [names.folder + name for name in new_names]
        output = files[0] if files else self._first_outputs[likeliest[0]]
        return ExportTask(number, f"{stem}.{self._settings.format}", output, files, earlier)
