"""Scans a file or folder and keeps the list of what it found, or replays that list if nothing has changed."""

import json
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from typing import TypeAlias

from gpudec._consoles.registry import emulator_search_text
from gpudec._containers.registry import base_name
from gpudec._core import fs
from gpudec._core.errors import Error, FileError
from gpudec._core.palette import PaletteRecord
from gpudec._core.processes.notices import notify, overhearing
from gpudec._core.texture import Item, TextureRecord
from gpudec._scan.cache.fingerprint import fingerprint_of, plugins_in_use
from gpudec._scan.cache.lazy import LazyTexture, SourceReader
from gpudec._scan.cache.rows import Event, RowWriter, read_line
from gpudec._scan.cache.store import FEWEST_TEXTURES, Cache, key_for
from gpudec._scan.cache.use import CacheUse
from gpudec._scan.cache.values import UnstorableError
from gpudec._scan.listing.ledger import FileNote, Ledger

Scan: TypeAlias = Callable[[Ledger | None], Iterator[Item]]


def scan_or_replay(path: str, scan: Scan, settings: object, ledger: Ledger | None, use: CacheUse) -> Iterator[Item]:
    """`settings` are those that change what a scan finds."""
    plugins = plugins_in_use()
    if plugins is None:
        return scan(ledger)
    stored = _StoredList(path, (settings, plugins))
    events = None if use == "renew" else stored.events()
    if events is None:
        return _Recorder(stored, ledger, with_names=use != "on").record(scan)
    return _replay(events, ledger)


class _StoredList:
    """Its first line says what it is a list of. Most lists serve any spelling of their source's path."""

    def __init__(self, path: str, facts: object) -> None:
        self.path = path
        self._cache = Cache()
        self._name = f"{key_for(os.path.abspath(path), facts)}.list"
        self._name_for_this_spelling = f"{key_for(os.path.abspath(path), facts, path)}.list"

    def events(self) -> Iterator[Event] | None:
        for name in (self._name, self._name_for_this_spelling):
            if not (contents := self._cache.read(name)):
                continue
            lines = BytesIO(contents)
            spelling, base_names, digest = json.loads(lines.readline())
            if (now := fingerprint_of(self.path, base_names)) and now.digest == digest:
                respell, read = self._respeller(spelling), SourceReader(partial(self._cache.drop, name))
                return (event for line in lines for event in read_line(line, respell, read))
            self._cache.drop(name)
        return None

    def save(self, lines: list[bytes], base_names: set[str], started: int, *, quotes_paths: bool) -> None:
        fingerprint = fingerprint_of(self.path, base_names)
        if fingerprint and fingerprint.last_change <= started:
            header = json.dumps([self.path, sorted(base_names), fingerprint.digest]).encode() + b"\n"
            self._cache.write(self._name_for_this_spelling if quotes_paths else self._name, [header, *lines])

    def _respeller(self, old: str) -> Callable[[str], str]:
        folders = (old, self.path) if fs.isdir(self.path) else map(os.path.dirname, (old, self.path))
        old_folder, new_folder = (os.path.join(folder, "") for folder in folders)
        return lambda source: self.path if source == old else new_folder + source[len(old_folder) :]


class _Recorder(Ledger):
    def __init__(self, stored: _StoredList, ledger: Ledger | None, *, with_names: bool) -> None:
        self._stored = stored
        self._ledger = ledger
        self._with_names = with_names
        self._rows: RowWriter | None = RowWriter()  # None once it is clear that the list cannot be kept
        self._base_names: set[str] = set()  # under which a palette may lie beside the source
        self._quotes_paths = False

    def record(self, scan: Scan) -> Iterator[Item]:
        started, count, read = time.time_ns(), 0, SourceReader()
        for item in overhearing(scan(self), self._hear):
            names = None
            if isinstance(item, TextureRecord):
                count += 1
                names = emulator_search_text(item) if self._with_names else None
                if item.has_external_palette and not any(layer.member for layer in item.origin.layers):
                    self._base_names.update((item.origin.name.casefold(), base_name(item.origin.name).casefold()))
            elif isinstance(item, FileError):  # it may be readable next time
                self._rows = None
            elif isinstance(item, Error) and os.path.basename(os.path.normpath(self._stored.path)) in item.args[0]:
                self._quotes_paths = True
            self._add(item, names)
            if names is not None and isinstance(item, TextureRecord) and not item.missing:
                item = LazyTexture.of(item.with_data(b""), len(item.data), item.content_hash(), read)
                item.emulator_names = names
            yield item
        if self._rows and count >= FEWEST_TEXTURES:
            quotes_paths = self._quotes_paths or self._rows.has_other_files
            self._stored.save(self._rows.lines(), self._base_names, started, quotes_paths=quotes_paths)

    def note(self, file: FileNote) -> None:
        self._add(file)
        if self._ledger:
            self._ledger.note(file)

    def credit(self, item: TextureRecord | PaletteRecord) -> None:
        if self._ledger:
            self._ledger.credit(item)

    def _hear(self, notice: str) -> None:
        self._quotes_paths = True
        self._add(notice)

    def _add(self, event: Event, emulator_names: str | None = None) -> None:
        try:
            if self._rows:
                self._rows.add(event, emulator_names)
        except UnstorableError:
            self._rows = None


def _replay(events: Iterator[Event], ledger: Ledger | None) -> Iterator[Item]:
    for event in events:
        if isinstance(event, FileNote):
            if ledger:
                ledger.note(event)
        elif isinstance(event, str):
            notify(event)
        else:
            if ledger and not isinstance(event, Error):
                ledger.credit(event)
            yield event
