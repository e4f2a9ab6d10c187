"""Keeps the catalogue true: runs the scans, and scans again what changes on disk."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from gpudec._backend.names import BackendName
from gpudec._core.disk import stamp_of
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._scan.selection import Selected, Selection
from gpudec._viewer.entry import Entry, make_entry
from gpudec._viewer.scanner import Scan
from gpudec._viewer.state import State

WATCH_EVERY = 0.5  # seconds
_MOST_RELOADS = 4  # at a time: each is a process


@dataclass
class _Reload:
    scan: Scan
    found: list[Entry] = field(default_factory=list)


class Library:
    def __init__(self, state: State, selection: Selection, backend: BackendName, wake: Callable[[], object]) -> None:
        self._state = state
        self._selection = selection._replace(paths=[os.path.abspath(path) for path in selection.paths], palettes=())
        # A scan has no window, so it may find no context where the viewer did.
        self._scan = partial(Scan, backend="cpu" if backend == "cpu" else "auto", wake=wake)
        self._scans = [self._scan(self._selection)]
        self._reloads: dict[str, _Reload] = {}
        self._next_watch = 0.0
        self._open_if_alone = not any(map(os.path.isdir, selection.paths))
        self._show_first_of: Scan | None = None
        state.catalogue.add(make_entry(Selected(palette, palette.origin.name, True)) for palette in selection.palettes)
        state.given_palettes = [source_and_member(palette) for palette in selection.palettes]

    def drop(self, paths: Sequence[str]) -> None:
        """Add what is there to the catalogue, and go to it."""
        self._scans.append(self._scan(self._selection._replace(paths=paths, only=())))
        self._show_first_of, self._open_if_alone = self._scans[-1], False
        self._state.scanning = True

    def update(self) -> bool:
        """Whether anything changed."""
        changed = [self._take(scan) for scan in list(self._scans)]
        changed += [self._finish_reload(source) for source in list(self._reloads)]
        if time.monotonic() >= self._next_watch and not self._scans:
            self._next_watch = time.monotonic() + WATCH_EVERY
            self._watch()
        return any(changed)

    def stop(self) -> None:
        for scan in (*self._scans, *(reload.scan for reload in self._reloads.values())):
            scan.stop()

    def _take(self, scan: Scan) -> bool:
        state, found = self._state, scan.take()
        state.catalogue.add(found)
        first = next((entry for entry in found if entry.caption), None)
        if first and scan is self._show_first_of:
            self._show_first_of = None
            state.set_filter("")
            state.select_key(first.key, state.selected)
            state.select(state.selected)
        if scan.finished:
            self._scans.remove(scan)
            state.scanning = bool(self._scans)
            state.opened |= self._open_if_alone and len(state.catalogue.entries) == 1
            self._open_if_alone = False
        return bool(found) or scan.finished

    def _watch(self) -> None:
        """Only what is on screen is checked. The rest is checked when it comes into view."""
        state = self._state
        watched = state.on_screen
        for texture in [entry.item for entry in watched if isinstance(entry.item, TextureRecord)]:
            palette = state.palette_of(texture)
            if palette and source_and_member(palette) in state.catalogue.palettes:
                watched.append(state.catalogue.palettes[source_and_member(palette)])
        for source, entry in {entry.source: entry for entry in watched}.items():
            is_due = source not in self._reloads and len(self._reloads) < _MOST_RELOADS
            if is_due and stamp_of(source) != entry.stamp and not os.path.isdir(source):
                selection = self._selection._replace(paths=[source], shown_as=entry.path)
                self._reloads[source] = _Reload(self._scan(selection, nearby_palettes=False))

    def _finish_reload(self, source: str) -> bool:
        reload = self._reloads[source]
        reload.found += reload.scan.take()
        if reload.scan.finished:
            self._state.reload(source, self._reloads.pop(source).found)
        return reload.scan.finished
