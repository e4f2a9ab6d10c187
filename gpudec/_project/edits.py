"""Finds, through an export's manifest, the pictures that were edited and the textures that they stand for."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

from gpudec._core.alpha import Alpha
from gpudec._pictures.formats import PICTURE_SUFFIXES
from gpudec._project import records
from gpudec._project.folder import list_tree
from gpudec._project.manifest import current_records
from gpudec._project.names import PUT_ASIDE, fingerprint, safe_folder, safe_step
from gpudec._project.records import Record

_MOST_LEVELS = 14


class ChangedPicture(NamedTuple):
    """Its bytes differ from the export's. Whether its pixels do is found out later."""

    record: Record  # of the texture that it goes into
    path: str
    alpha: Alpha  # that it was written with
    is_flipped: bool
    is_upscaled: bool = False  # by a program that may have lost its alpha


class ExportedFolder:
    def __init__(self, folder: str, upscaled: Mapping[str, str] | None = None) -> None:
        """`upscaled` has the paths of pictures that stand in for some of its own."""
        self._upscaled = upscaled or {}
        self.changed: defaultdict[str, list[ChangedPicture]] = defaultdict(list)  # by the recorded source
        self.changed_mips: defaultdict[str, list[tuple[Record, str]]] = defaultdict(list)  # likewise, with names
        self.missing: list[str] = []
        self.unreached: list[Record] = []  # duplicates of a changed picture that now shows another texture
        self.folder = folder
        self.texture_count = 0  # without the salvaged
        self.shapes: set[tuple[int, int, int]] = set()  # the textures' widths, heights and counts of levels
        self.sources: dict[str, None] = {}
        self.palette_users: Counter[tuple[str, str]] = Counter()  # by an external palette's source and member
        # Each source and palette file with its relative path, by its file name.
        self._inputs: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
        self._recorded: set[int] = set()
        self._outputs: set[int] = set()

        by_name: dict[str, list[ChangedPicture]] = {}
        for record in current_records(folder):
            self._note_inputs(record)
            self.texture_count += not record.get("salvaged")
            if record["kind"] not in records.UNWRITTEN:
                self.shapes.add((record["width"], record["height"], min(record.get("level_count", 1), _MOST_LEVELS)))
            self.sources[record["source"]] = None
            if (palette := record.get("palette")) and not palette["embedded"]:
                self.palette_users[palette["source"], palette["member"]] += 1
            if record["kind"] == "texture" and (changed := self._check_pictures(record)):
                self.changed[record["source"]] += changed
                by_name.update(dict.fromkeys(record["files"], changed))
        if by_name:
            self._add_duplicates(by_name)
        pictures = (name for name in list_tree(folder) if name.lower().endswith(PICTURE_SUFFIXES))
        pictures = (name for name in pictures if not name.startswith(f"{PUT_ASIDE}/"))
        self.unrecorded = sorted(name for name in pictures if fingerprint(name) not in self._recorded)

    def output_for(self, tree_path: str) -> tuple[str, bool]:
        """For a file at that place in the exported tree, and whether it had to give way to another there."""
        folder, _, name = tree_path.rpartition("/")
        stem, suffix = os.path.splitext(name)
        for number in count(1):
            output = safe_folder(folder) + safe_step(name if number == 1 else f"{stem}~{number}{suffix}")
            if fingerprint(output) not in self._outputs:
                break
        self._outputs.add(fingerprint(output))
        return output, number > 1

    def inputs_named(self, file_name: str) -> Iterable[tuple[str, str | None]]:
        """The absolute and relative paths of the sources and palettes with this name, in any letter case."""
        return self._inputs.get(file_name.casefold(), {}).items()

    def _note_inputs(self, record: Record) -> None:
        for place in (record, record.get("palette")):
            if place and not place.get("embedded"):
                named_alike = self._inputs[os.path.basename(place["source"]).casefold()]
                named_alike[place["source"]] = place.get("relative_source") or named_alike.get(place["source"])

    def _check_pictures(self, record: Record) -> list[ChangedPicture]:
        changed = []
        for name, recorded_hash in record["files"].items():
            self._recorded.add(fingerprint(name))
            if name in self._upscaled:
                is_flipped = records.is_flipped(record)
                changed.append(ChangedPicture(record, self._upscaled[name], record["alpha"], is_flipped, True))
                continue
            path = os.path.join(self.folder, name)
            present_hash = records.hash_of_file(path)
            if present_hash == recorded_hash:
                continue
            if records.level_shown(record["output"], name):
                if present_hash:
                    self.changed_mips[record["source"]].append((record, name))
            elif present_hash:
                changed.append(ChangedPicture(record, path, record["alpha"], records.is_flipped(record)))
            else:
                self.missing.append(name)
        return changed

    def _add_duplicates(self, by_name: dict[str, list[ChangedPicture]]) -> None:
        for record in current_records(self.folder):
            if record["kind"] != "duplicate":
                continue
            for picture in by_name.get(record["output"], ()):
                # An emulator's name stands for the same pixels, even where the stored bytes differ.
                is_for_emulator = not record["key"].endswith(os.path.splitext(record["output"])[1])
                if is_for_emulator or record["hash"] == picture.record["hash"]:
                    self.changed[record["source"]].append(picture._replace(record=record))
                else:
                    self.unreached.append(record)
