"""Decodes, encodes and writes textures whose output names are settled."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudec._cpu.colours import as_rgba
from gpudec._cpu.decode import palette_of
from gpudec._decoder import Decoder
from gpudec._export import files, png, records
from gpudec._export.plan import Job, Settings
from gpudec._export.save import CHAIN_FORMATS, chain
from gpudec._model.errors import Error
from gpudec._model.texture import Decoded


class Outcome(NamedTuple):
    written: int
    kept: int
    line: bytes  # for the manifest; empty where the earlier record stands
    error: Error | None


class Done(NamedTuple):
    outcomes: list[Outcome]  # one for each job
    device: str


class Writer:
    def __init__(self, settings: Settings, decoder: Decoder) -> None:
        self._settings = settings
        self._decoder = decoder
        self._root = os.path.join(settings.folder, "")
        self._source: tuple[str, str | None] = "", None

    def run(self, jobs: Sequence[Job]) -> Done:
        """Stage by stage, not job by job: each stage's code stays in the processor's caches, which shows."""
        kept = list(map(self._kept, jobs))
        encoded = list(self._encoded(jobs, kept))
        stored = list(map(self._store, jobs, kept, encoded))
        outcomes = [self._outcome(job, names, *result) for job, names, result in zip(jobs, kept, stored, strict=True)]
        return Done(outcomes, self._decoder._backend.in_use)

    def _kept(self, job: Job) -> set[str]:
        return {name for name in job.files if not self._settings.overwrite and os.path.isfile(self._root + name)}

    def _encoded(self, jobs: Sequence[Job], kept: list[set[str]]) -> Iterator[dict[str, bytes]]:
        # A kept file without a record is encoded too: its hash tells later whether it was edited.
        due = [set(job.files) - (names & _hashes(job).keys()) for job, names in zip(jobs, kept, strict=True)]
        textures = (job.texture._or_grey() for job, names in zip(jobs, due, strict=True) if names)
        settings = self._settings
        mips = settings.format in CHAIN_FORMATS or (settings.mips and settings.format == "png")
        results = self._decoder.decode_many(textures, alpha=settings.alpha, mips=mips)
        for job, names in zip(jobs, due, strict=True):
            decoded = next(results) if names else None
            yield {name: self._encode(decoded, n) for n, name in enumerate(job.files) if decoded and name in names}

    def _store(self, job: Job, kept: set[str], encoded: dict[str, bytes]) -> tuple[dict[str, str], int, Error | None]:
        hashes, written = dict(_hashes(job)), 0
        try:
            for name, data in encoded.items():
                if name not in kept:
                    files.write(self._root + name, [data])
                    written += 1
                hashes[name] = records.file_hash(data)
        except Error as error:
            return hashes, written, error
        return hashes, written, None

    def _outcome(self, job: Job, kept: set[str], hashes: dict[str, str], written: int, error: Error | None) -> Outcome:
        record = self._record(job, hashes, is_kept=job.output in kept)
        is_news = record != job.earlier and not (error and not written)
        return Outcome(written, len(kept), records.line(record) if is_news else b"", error)

    def _record(self, job: Job, hashes: dict[str, str], *, is_kept: bool) -> records.Record:
        record = records.of_texture(job.texture, job.path, job.output, self._settings.alpha)
        if self._source[0] != job.texture.source:
            self._source = job.texture.source, records.source_hash(job.texture)
        record["source_hash"] = self._source[1]
        if job.key != job.output:
            record["key"] = job.key
        if job.pcsx2:
            record["pcsx2"] = job.pcsx2
        if not job.files:
            return record | {"kind": "duplicate"}
        if is_kept and job.earlier and _hashes(job):
            # The picture is the earlier export's, so its alpha mode and palette stay. Only places may have changed.
            fields = (
                ["source"] if record["hash"] != job.earlier["hash"] else ["source", "source_hash", "offset", "palette"]
            )
            record = job.earlier | {field: record[field] for field in fields}
        return record | {"files": hashes}

    def _encode(self, decoded: Decoded, number: int) -> bytes:
        texture, settings = decoded.texture, self._settings
        if settings.format in CHAIN_FORMATS:
            return chain(decoded, settings.format, settings.stored_mips)
        if settings.format == "pcsx2":  # a chain's name holds level 0 too
            return png.rgba(decoded.levels[0], settings.compression)
        if settings.indexed and texture._layout.texel.is_only_an_index:
            palette = palette_of(texture, decoded.alpha)
            assert palette is not None
            return png.indexed(texture.indices(number), as_rgba(palette)[: texture.palette_size], settings.compression)
        return png.rgba(decoded.levels[number], settings.compression)


def _hashes(job: Job) -> dict[str, str]:
    return job.earlier.get("files", {}) if job.earlier else {}
