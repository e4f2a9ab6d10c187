"""Finds, through an export's manifest, the pictures that were edited and the textures that they stand for."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gpudec._export import manifest, records
from gpudec._export.names import MANIFEST, fingerprint, safe_folder, safe_step
from gpudec._export.records import Record
from gpudec._model.errors import Error, FileError, file_error
from gpudec._model.prs import Expander
from gpudec._model.texture import Alpha, Texture
from gpudec._patch.edit import Edit
from gpudec._scan import load_palette
from gpudec._scan.walker import Walker

_CHANGED = "the source or its palette has changed since the export; export it into a new folder, and edit there"


class Edited(NamedTuple):
    record: Record
    picture: str
    alpha: Alpha  # that the picture was written with


class Exported:
    def __init__(self, folder: str) -> None:
        self.by_source: defaultdict[str, list[Edited]] = defaultdict(list)
        self.edited_mips: list[str] = []
        self.sources: set[str] = set()
        self._folder = folder
        self._outputs: set[int] = set()
        self._palette = cache(load_palette)
        by_file: dict[str, list[Edited]] = {}
        for record in self._current():
            self.sources.add(record["source"])
            if record["kind"] == "texture" and (edited := self._edited(record)):
                self.by_source[record["source"]] += edited
                by_file |= dict.fromkeys(record["files"], edited)
        for record in self._current():
            if record["kind"] == "duplicate" and record["output"] in by_file:
                self.by_source[record["source"]] += [each._replace(record=record) for each in by_file[record["output"]]]

    def output_for(self, source: str) -> str:
        """Its place in the tree that was exported."""
        folder, _, name = self.by_source[source][0].record["path"].rpartition("/")
        stem, suffix = os.path.splitext(name)
        names = (safe_folder(folder) + safe_step(f"{stem}~{n}{suffix}" if n > 1 else name) for n in count(1))
        output = next(each for each in names if fingerprint(each) not in self._outputs)
        self._outputs.add(fingerprint(output))
        return output

    def edits(self, source: str, expand: Expander, *, keep_palette: bool) -> Iterator[Edit]:
        members = {edited.record["member"] for edited in self.by_source[source]}
        found = {item.member: item for item in Walker(members=members, expand=expand).walk(source)}
        if isinstance(unreadable := found.get(""), FileError):
            raise unreadable
        source_hash = None
        for record, picture, alpha in self.by_source[source]:
            if record.get("salvaged"):
                raise Error("it was salvaged, and a truncated texture cannot be patched", source, record["member"])
            if not isinstance(texture := found.get(record["member"]), Texture):
                raise Error(_CHANGED, source, record["member"])
            texture = self._as_exported(texture, record)
            source_hash = source_hash or records.source_hash(texture)
            if (texture._content_hash(), source_hash) != (record["hash"], record.get("source_hash")):
                raise Error(_CHANGED, source, record["member"])
            yield Edit.of(texture, picture, alpha, keep_palette=keep_palette)

    def _as_exported(self, texture: Texture, record: Record) -> Texture:
        palette = record.get("palette")
        if palette and not palette["embedded"]:
            return texture.with_palette(self._palette(palette["source"], member=palette["member"]))
        return replace(texture, _given_palette=None)

    def _current(self) -> Iterator[Record]:
        """Without those that later ones replace."""
        path = os.path.join(self._folder, MANIFEST)
        latest = set({fingerprint(records.key(record)): start for start, _, record in manifest.read(path)}.values())
        return (record for start, _, record in manifest.read(path) if start in latest)

    def _edited(self, record: Record) -> list[Edited]:
        edited = []
        for name, digest in record.get("files", {}).items():
            path = os.path.join(self._folder, name)
            try:
                if not os.path.isfile(path) or records.file_hash(Path(path).read_bytes()) == digest:
                    continue
            except OSError as error:
                raise file_error(error, path, "read it") from None
            if name == record["output"] or "pcsx2" in record:
                edited.append(Edited(record, path, record["alpha"]))
            else:
                self.edited_mips.append(path)
        return edited
