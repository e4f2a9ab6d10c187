"""Keeps the catalogue true: runs the scans, and scans again what changes on disk."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from gpudec._core import fs
from gpudec._core.disk import stamp_of
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord
from gpudec._scan.selection import Selected, Selection
from gpudec._viewer.model.catalogue import Catalogue
from gpudec._viewer.model.entry import Entry, key_of, make_entry
from gpudec._viewer.model.state import State
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.scanner import scan_entries

WATCH_EVERY = 0.5  # seconds
_MOST_RELOADS = 4  # at a time: each is a process


@dataclass
class _Scan:
    job: Job[Entry]
    path: str
    found: list[Entry] = field(default_factory=list)  # of a file that is scanned again, until it is all there

    def take(self) -> list[Entry]:
        found = self.job.take()
        if self.job.finished and self.job.failure:
            failure = Error(f"the scan ended early: {self.job.failure}", self.path)
            found.append(make_entry(Selected(failure, os.path.basename(self.path), True)))
        return found


class Library:
    def __init__(self, state: State, selection: Selection, wake: Callable[[], object]) -> None:
        self.scanned: list[Selection] = []  # in order, with the files that were scanned again
        self._opened: list[Selection] = []  # without those
        self._state = state
        self._selection = selection.of_paths(selection.paths).with_only_its_first_palette()
        self._wake = wake
        self._scans = [self._open(self._selection)] if selection.paths else []
        self._reloads: dict[str, _Scan] = {}
        self._next_watch = 0.0
        self._open_if_alone = not any(map(fs.isdir, selection.paths))
        self._show_first_of: _Scan | None = None
        self._given_palettes = [make_entry(Selected(each, each.origin.name, True)) for each in selection.palettes]
        state.scanning = bool(self._scans)
        state.catalogue.add(self._given_palettes)
        state.given_palettes = [key_of(palette) for palette in selection.palettes]

    def drop(self, paths: Sequence[str]) -> None:
        """Add what is there to the catalogue, and go to it."""
        self._open_if_alone = not self.scanned and not any(map(fs.isdir, paths))
        self._scans.append(self._open(self._selection.of_paths(paths).without_patterns()))
        self._show_first_of = self._scans[-1]
        self._state.scanning = True

    def scan_again(self) -> None:
        """All that was opened, as a plug-in may read it differently."""
        self.stop()
        state, self._reloads = self._state, {}
        state.catalogue, state.marked, state.opened, state.screenshot = Catalogue(), set(), False, None
        state.catalogue.add(self._given_palettes)
        self._scans = [self._start(selection) for selection in self._opened]
        state.scanning = bool(self._scans)

    def update(self) -> bool:
        """Takes in what the scans have found, and starts one for each changed file. Returns whether they found any."""
        changed = [self._take(scan) for scan in list(self._scans)]
        changed += [self._finish_reload(source) for source in list(self._reloads)]
        if time.monotonic() >= self._next_watch and not self._scans:
            self._next_watch = time.monotonic() + WATCH_EVERY
            self._watch()
        return any(changed)

    def stop(self) -> None:
        for scan in (*self._scans, *self._reloads.values()):
            scan.job.stop()

    def _open(self, selection: Selection) -> _Scan:
        self._opened.append(selection)
        return self._start(selection)

    def _start(self, selection: Selection, *, nearby_palettes: bool = True) -> _Scan:
        self.scanned.append(selection)
        work = partial(scan_entries, selection, nearby_palettes=nearby_palettes)
        return _Scan(Job(work, self._wake, self._state.warn), selection.paths[0])

    def _take(self, scan: _Scan) -> bool:
        state, found = self._state, scan.take()
        if found:
            state.add(found)
        first = next((entry for entry in found if entry.caption and not entry.is_unread), None)
        if first and scan is self._show_first_of:
            self._show_first_of = None
            state.arrange(filter="", folder="")
            state.select_key(first.key, state.selected)
            state.select(state.selected)
        if scan.job.finished:
            self._scans.remove(scan)
            state.scanning = bool(self._scans)
            state.opened |= self._open_if_alone and len(state.catalogue.entries) == 1
            self._open_if_alone = False
        return bool(found) or scan.job.finished

    def _watch(self) -> None:
        """Only what is on screen is checked. The rest is checked when it comes into view."""
        state = self._state
        watched = state.on_screen
        for texture in [entry.item for entry in watched if isinstance(entry.item, TextureRecord)]:
            palette = state.palette_of(texture)
            if palette and key_of(palette) in state.catalogue.palettes:
                watched.append(state.catalogue.palettes[key_of(palette)])
        for source, entry in {entry.source: entry for entry in watched}.items():
            is_due = source not in self._reloads and len(self._reloads) < _MOST_RELOADS
            if is_due and stamp_of(source) != entry.stamp and not fs.isdir(source):
                selection = self._selection.of_file(source, entry.path)
                self._reloads[source] = self._start(selection, nearby_palettes=False)

    def _finish_reload(self, source: str) -> bool:
        scan = self._reloads[source]
        scan.found += scan.take()
        if scan.job.finished:
            self._state.reload(source, self._reloads.pop(source).found)
        return scan.job.finished
