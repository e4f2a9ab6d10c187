"""Follows the pictures in export folders, and works out how each edit would be stored."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from glob import escape, glob
from itertools import islice
from typing import NamedTuple, TypeAlias

from gpudec._consoles.glide.formats import FORMATS
from gpudec._core import fs
from gpudec._core.arrays import Rgba
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error
from gpudec._core.layout import Layout, Level
from gpudec._core.processes.notices import notices_to
from gpudec._core.texture import TextureRecord
from gpudec._edit.edit import make_edit
from gpudec._pictures.reading import read_edit
from gpudec._project import records
from gpudec._project.manifest import read_lines
from gpudec._project.names import MANIFEST
from gpudec._project.originals import OriginalFinder
from gpudec._viewer.model.entry import Entry, Key
from gpudec._viewer.model.state import State
from gpudec._viewer.work.exported import ExportedPicture, read_pictures
from gpudec._viewer.work.library import WATCH_EVERY

_Shown: TypeAlias = tuple[Key, int]  # with the palette bank on show
_Version: TypeAlias = tuple[ExportedPicture, Stamp] | None

_MOST_KEPT = 64  # edits that are not on screen
_LONGEST_SIDE = 1024  # at which an enlarged picture is shown
_SWEPT_AT_ONCE = 200
_SWEEP_EVERY = 3.0  # seconds


class _Verdict(NamedTuple):
    edit: TextureRecord | Error | None
    size: tuple[int, int] | None = None  # of a picture that has another than its texture
    warnings: tuple[str, ...] = ()


class EditWatcher:
    """A thread checks the pictures of what is on screen. For the filter, it also compares every other with its hash."""

    def __init__(self, state: State, wake: Callable[[], object]) -> None:
        self._state = state
        self._wake = wake
        self._folders: list[str] = []
        self._manifests: dict[str, tuple[Stamp, dict[Key, ExportedPicture]]] = {}
        self._checked: dict[Key, _Version] = {}
        self._swept: dict[Key, int] = {}  # the hash of each one's version
        self._wanted: list[_Shown] = []
        self._request_number = self._finished_number = 0
        self._sweep: Iterator[Entry] | None = None
        self._next_sweep = 0.0
        self._was_filtering = False
        self._verdicts: dict[Key, _Verdict] = {}
        self._changes: dict[Key, bool] = {}  # whether each is edited, from the sweep
        self._real_path = lru_cache(maxsize=256)(fs.realpath)
        self._is_due = threading.Event()
        self._is_stopped = False
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._verdicts or self._changes or self._sweep) or self._finished_number != self._request_number

    def follow(self, paths: Iterable[str]) -> list[str]:
        """Those that are export folders, or that have one directly inside. Returns those folders."""
        found = []
        for path in map(os.path.abspath, paths):
            manifests = [os.path.join(path, MANIFEST), *glob(os.path.join(escape(path), "*", MANIFEST))]
            found += [os.path.dirname(manifest) for manifest in manifests if fs.isfile(manifest)]
        self._folders = list(dict.fromkeys([*found, *self._folders]))
        self._next_sweep = 0
        self._ask_for([])
        return found

    def update(self) -> bool:
        """Has the pictures checked, and puts the edits found into the state. Returns whether any were."""
        state = self._state
        wanted = [self._as_shown(entry) for entry in state.on_screen] if self._folders else []
        if wanted != self._wanted:
            self._forget_all_but(wanted)
            self._ask_for(wanted)
        is_filtering = state.catalogue.arrangement.edited is not None
        if is_filtering and not self._sweep and (time.monotonic() >= self._next_sweep or not self._was_filtering):
            self._sweep = iter(list(state.catalogue.entries))
            self._is_due.set()
        self._was_filtering = is_filtering

        has_news, before = bool(self._verdicts or self._changes), len(state.edited)
        while self._changes:
            key, is_edited = self._changes.popitem()
            (state.edited.add if is_edited else state.edited.discard)(key)
        while self._verdicts:
            self._take(*self._verdicts.popitem())
        if is_filtering and len(state.edited) != before:
            with state.keeping_its_place():
                state.catalogue.arrange(state.catalogue.arrangement)
        return has_news

    def stop(self) -> None:
        self._is_stopped = True
        self._is_due.set()

    def _take(self, key: Key, verdict: _Verdict) -> None:
        state = self._state
        state.resized.pop(key, None)
        if verdict.edit is None:
            state.edits.pop(key, None)
            state.edited.discard(key)
            return
        state.edits[key] = verdict.edit
        state.edited.add(key)
        if verdict.size:
            state.resized[key] = verdict.size
        for warning in verdict.warnings:
            state.warn(warning)

    def _forget_all_but(self, wanted: list[_Shown]) -> None:
        """A whole game's upscales would not fit in memory."""
        others = self._state.edits.keys() - {key for key, _ in wanted}
        for key in others if len(others) > _MOST_KEPT else ():
            del self._state.edits[key]
            self._checked.pop(key, None)

    def _as_shown(self, entry: Entry) -> _Shown:
        return entry.key, self._state.colouring_of(entry.item).bank if isinstance(entry.item, TextureRecord) else 0

    def _ask_for(self, wanted: list[_Shown]) -> None:
        self._wanted = wanted
        self._request_number += 1
        self._is_due.set()

    def _serve(self) -> None:
        while not self._is_stopped:
            self._is_due.wait(0 if self._sweep else WATCH_EVERY)
            self._is_due.clear()
            number, wanted, was_sweeping = self._request_number, self._wanted, bool(self._sweep)
            for folder in self._folders:
                self._read_manifest(folder)
            for key, bank in wanted:
                if number == self._request_number:  # or the user has scrolled on
                    self._check(key, self._version_of(key, bank))
            self._sweep_some()
            is_new = number != self._finished_number or (was_sweeping and not self._sweep)
            self._finished_number = number
            if (self._verdicts or self._changes or is_new) and not self._is_stopped:
                self._wake()

    def _read_manifest(self, folder: str) -> None:
        stamp = stamp_of(os.path.join(folder, MANIFEST))
        if folder not in self._manifests or self._manifests[folder][0] != stamp:
            self._manifests[folder] = stamp, read_pictures(folder)

    def _version_of(self, key: Key, bank: int) -> _Version:
        real_key = self._real_path(key[0]), key[1], bank
        for folder in self._folders:
            if picture := self._manifests.get(folder, (None, {}))[1].get(real_key):
                return picture, stamp_of(picture.path)
        return None

    def _check(self, key: Key, version: _Version) -> None:
        if version == self._checked.get(key):
            return
        self._checked[key], self._swept[key] = version, hash(version)
        try:
            self._verdicts[key] = _as_it_would_be_stored(version[0], key[0]) if version else _Verdict(None)
        except Error as error:
            self._verdicts[key] = _Verdict(error)

    def _sweep_some(self) -> None:
        if not self._sweep:
            return
        entries = list(islice(self._sweep, _SWEPT_AT_ONCE))
        for key, bank in map(self._as_shown, entries):
            version = self._version_of(key, bank)
            if version and hash(version) != self._swept.get(key):
                self._swept[key], self._changes[key] = hash(version), version[0].has_other_bytes()
        if not entries:
            self._next_sweep, self._sweep = time.monotonic() + _SWEEP_EVERY, None


def _as_it_would_be_stored(picture: ExportedPicture, source: str) -> _Verdict:
    if not picture.has_other_bytes():
        return _Verdict(None)
    record = next(read_lines(os.path.join(picture.folder, MANIFEST), picture.line_start)).record
    warnings: list[str] = []
    with notices_to(warnings.append):
        (original,) = OriginalFinder(picture.folder, [source]).find([record]).textures
        edited = read_edit(picture.path, original, is_flipped=records.is_flipped(record), may_resize=True)
        height, width, _ = edited.rgba.shape
        if (width, height) != (original.width, original.height):
            return _Verdict(_as_it_is(edited.rgba, original), (width, height), tuple(warnings))
        edit = make_edit(original, edited, picture.path, record["alpha"], keep_palette=False)
    return _Verdict(edit.texture if edit.is_change else None, None, (*warnings, *edit.warnings()))


def _as_it_is(rgba: Rgba, original: TextureRecord) -> TextureRecord:
    """As a pack would have it."""
    step = -(-max(rgba.shape) // _LONGEST_SIDE)
    argb = rgba[::step, ::step, [3, 0, 1, 2]]
    format = next(each for each in FORMATS if each.name == "argb8888")
    level = Level(0, argb.size, argb.shape[1], argb.shape[0])
    return TextureRecord(original.origin, Layout("picture", format, (level,)), argb.tobytes())
