"""Decodes, encodes and writes textures whose output names are settled."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gpudec._cpu.colours import as_rgba
from gpudec._cpu.decode import palette_of
from gpudec._decoder import Decoder
from gpudec._export import files, png, records
from gpudec._export.plan import Job, Settings
from gpudec._model.errors import Error
from gpudec._model.texture import Decoded


class Outcome(NamedTuple):
    written: int
    kept: int
    line: bytes  # for the manifest; empty where the earlier record stands
    error: Error | None


class Writer:
    def __init__(self, settings: Settings, decoder: Decoder) -> None:
        self._settings = settings
        self._decoder = decoder
        self._root = os.path.join(settings.folder, "")
        self._source_hash = lru_cache(maxsize=1)(records.source_hash)

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        """One outcome for each job, in order."""
        settings = self._settings
        kept = [
            {name for name in job.files if not settings.overwrite and os.path.isfile(self._root + name)} for job in jobs
        ]
        # A file without a record is encoded too: its hash tells later whether it was edited.
        due = [not (names & _hashes(job).keys()).issuperset(job.files) for job, names in zip(jobs, kept, strict=True)]
        textures = (job.texture._or_grey() for job, is_due in zip(jobs, due, strict=True) if is_due)
        decoded = self._decoder.decode_many(textures, alpha=settings.alpha, mips=settings.mips)
        for job, names, is_due in zip(jobs, kept, due, strict=True):
            yield self._finish(job, names, next(decoded) if is_due else None)

    def _finish(self, job: Job, kept: set[str], decoded: Decoded | None) -> Outcome:
        hashes, written, error = dict(_hashes(job)), 0, None
        try:
            for number, name in enumerate(job.files):
                if decoded and not (name in kept and name in hashes):
                    data = self._encode(decoded, number)
                    if name not in kept:
                        files.write(self._root + name, [data])
                        written += 1
                    hashes[name] = records.file_hash(data)
        except Error as failure:
            error = failure
        record = self._record(job, hashes, is_kept=job.output in kept)
        is_news = record != job.earlier and not (error and not written)
        return Outcome(written, len(kept), records.line(record) if is_news else b"", error)

    def _record(self, job: Job, hashes: dict[str, str], *, is_kept: bool) -> records.Record:
        record = records.of_texture(job.texture, job.path, job.output, self._settings.alpha)
        record["source_hash"] = self._source_hash(job.texture.source)
        if job.key != job.output:
            record["key"] = job.key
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
        if settings.indexed and texture._layout.texel.is_only_an_index:
            palette = palette_of(texture, decoded.alpha)
            assert palette is not None
            return png.indexed(texture.indices(number), as_rgba(palette)[: texture.palette_size], settings.compression)
        return png.rgba(decoded.levels[number], settings.compression)


def _hashes(job: Job) -> dict[str, str]:
    hashes = job.earlier and job.earlier.get("files")
    return hashes if isinstance(hashes, dict) else {}
