"""Finds the textures that an export's records describe, wherever their files are now."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from gpudec._consoles.registry import with_swizzle
from gpudec._core import fs
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error, MissingFileError
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._plugins.loading import load_usual
from gpudec._plugins.registry import LOADED
from gpudec._project import records
from gpudec._project.checking import composed
from gpudec._project.places import Places
from gpudec._project.records import Record
from gpudec._scan.legacy import as_first_entry, relative_paths_to_try
from gpudec._scan.scanner import Scanner
from gpudec._scan.single import load_palette

_CHANGED = (
    "the source or its palette has changed since the export; restore it, or name the original with --source. "
    "If this texture is the same as before, exporting again brings its record up to date"
)


class Originals(NamedTuple):
    path: str
    stamp: Stamp  # from before the textures were read
    textures: list[TextureRecord]  # one for each record, with the palette that it was exported with
    passed_over: str | None  # a file that would have been preferred, but is not the one that was exported


def check_given_paths(paths: Sequence[str]) -> None:
    for path in paths:
        if not fs.exists(path):
            raise Error("--source: there is no such file or folder", path)


def _check_plugins(wanted: Sequence[Record]) -> None:
    """By name, as their files may have moved. A manifest never loads one."""
    load_usual()
    loaded_names = {key.name for key in LOADED}
    used = [plugin for record in wanted for plugin in record.get("plugins", ())]
    missing = {plugin["name"]: plugin["file"] for plugin in used if plugin["name"] not in loaded_names}
    if missing:
        flags = [f'--plugin "{file or "FILE"}"' for file in dict.fromkeys(missing.values())]
        names = f"plug-in{'s' * (len(missing) > 1)} {listed(list(missing), 'and')}"
        raise Error(f"it was exported with the {names}; add {' '.join(flags)}", wanted[0]["source"])


def _in_recorded_bank(texture: TextureRecord, palette: Record | None) -> list[TextureRecord]:
    """Earlier releases did not record which of its own CLUTs a texture was exported with."""
    if palette and "bank" in palette:
        return [texture.in_bank(palette["bank"])] if 0 <= palette["bank"] < texture.bank_count else []
    return [texture] if texture.given_palette else texture.in_every_bank()


def _was_lone(texture: TextureRecord, record: Record) -> bool:
    """Whether an earlier release took it for the whole file, whose hash it then made from this texture."""
    as_whole_file = texture.with_origin(texture.origin._replace(member=""))
    return not record["member"] and records.source_hash(as_whole_file) == record.get("source_hash")


class OriginalFinder:
    def __init__(self, export_folder: str, given_paths: Sequence[str]) -> None:
        """`given_paths` are files or folders that the user named with --source."""
        self.unused_paths = dict.fromkeys(given_paths)
        self._given_paths = given_paths
        self._places = Places(export_folder)
        self._scanner = Scanner()
        self._load_palette = cache(load_palette)

    def find(self, wanted: Sequence[Record]) -> Originals:
        """The records are of one source. The first file that has its hash is taken."""
        _check_plugins(wanted)
        passed_over, failure = None, None
        for path, given_path in self._candidates(wanted[0]):
            stamp = stamp_of(path)
            try:
                textures = self._read(path, wanted)
            except Error as error:
                failure = failure or error
                passed_over = passed_over or (None if given_path else path)
                continue
            self.unused_paths.pop(given_path or "", None)
            return Originals(path, stamp, textures, None if given_path else passed_over)
        reason = "it is no longer there; if it was renamed or moved, name it with --source"
        raise failure or MissingFileError(reason, wanted[0]["source"])

    def _candidates(self, record: Record) -> Iterator[tuple[str, str | None]]:
        """The files that it may be, best first, each with the --source that led to it."""
        for given in self._given_paths:
            steps = record["path"].split("/")
            inside = [os.path.join(given, *steps[first:]) for first in range(len(steps))]
            for path in filter(fs.isfile, [given, *inside]):
                yield path, given
        for path in self._usual_places(record):
            yield path, None

    def _usual_places(self, place: Record) -> list[str]:
        """For a source or a palette: at the same place relative to the export, or else where it was."""
        paths = [place["source"]]
        if place.get("relative_source"):
            paths.insert(0, self._places.resolve(place["relative_source"]))
        elif not fs.exists(place["source"]):
            paths += map(self._places.resolve, relative_paths_to_try(place["source"], self._places.export_folder))
        return list(dict.fromkeys(filter(fs.isfile, paths)))

    def _read(self, path: str, wanted: Sequence[Record]) -> list[TextureRecord]:
        members = {record["member"] for record in wanted}
        scanner = self._scanner.of_members(members | set(map(composed, members)))
        found = {source_and_member(item)[1]: item for item in scanner.scan(path)}
        if isinstance(unreadable := found.get(""), OSError):
            raise unreadable
        missing = [member for member in members if member not in found and composed(member) not in found]
        if today := {other: member for member in missing for other in as_first_entry(member)}:
            items = {source_and_member(item)[1]: item for item in self._scanner.of_members(today).scan(path)}
            found |= {today[member]: item for member, item in items.items() if member in today}
        textures, source_hash = [], None
        for record in wanted:
            if record.get("salvaged"):
                raise Error("it was salvaged, and a truncated texture cannot be patched", path, record["member"])
            texture = found.get(record["member"]) or found.get(composed(record["member"]))
            if isinstance(texture, TextureRecord):
                source_hash = source_hash or records.source_hash(texture)
                is_same_source = source_hash == record.get("source_hash") or _was_lone(texture, record)
                texture = self._as_exported(texture, record) if is_same_source else None
            if not isinstance(texture, TextureRecord):
                raise Error(_CHANGED, path, record["member"])
            textures.append(texture)
        return textures

    def _as_exported(self, texture: TextureRecord, record: Record) -> TextureRecord | None:
        swizzle = record.get("metadata", {}).get("swizzle")
        if swizzle and texture.layout.takes_swizzle:
            texture = with_swizzle(texture, swizzle)
        place = record["palette"]
        if not place or place["embedded"]:
            choices: Iterable[TextureRecord] = [texture.without_given_palette()]
        else:
            palettes = filter(texture.can_take, self._possible_palettes(texture, record))
            choices = (
                texture.with_palette(each.read_as(name)) for each in palettes for name in [None, *dict(each.readings)]
            )
        in_banks = (each for choice in choices for each in _in_recorded_bank(choice, place))
        return next((each for each in in_banks if each.content_hash() == record["hash"]), None)

    def _possible_palettes(self, texture: TextureRecord, record: Record) -> Iterator[PaletteRecord]:
        if texture.given_palette:
            yield texture.given_palette
        place, source = record["palette"], texture.origin.source
        paths = self._usual_places(place)
        if place["source"] == record["source"]:
            paths.insert(0, source)
        paths.append(os.path.join(os.path.dirname(source), os.path.basename(place["source"])))
        for path, member in product(paths, dict.fromkeys((place["member"], composed(place["member"])))):
            try:
                yield self._load_palette(path, member)
            except Error:
                continue
