"""Follows the pictures in export folders, and works out how each edit would be stored."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from glob import escape, glob
from typing import NamedTuple, TypeAlias

from gpudec._core import fs
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord
from gpudec._edit.edit import make_edit
from gpudec._pictures.reading import read_picture
from gpudec._project import records
from gpudec._project.manifest import read_lines
from gpudec._project.names import MANIFEST
from gpudec._project.originals import OriginalFinder
from gpudec._project.places import Places
from gpudec._viewer.model.entry import Entry, Key
from gpudec._viewer.model.state import State
from gpudec._viewer.work.library import WATCH_EVERY

_Shown: TypeAlias = tuple[Key, int]  # with the palette bank on show


class _Picture(NamedTuple):
    folder: str
    name: str
    recorded_hash: str
    line_start: int  # of the texture's record, which is too large to keep for every texture


class EditWatcher:
    """A thread checks the pictures of what is on screen."""

    def __init__(self, state: State, wake: Callable[[], object]) -> None:
        self._state = state
        self._wake = wake
        self._folders: list[str] = []
        self._manifests: dict[str, tuple[Stamp, dict[Key, _Picture]]] = {}
        self._checked: dict[Key, tuple[_Picture, Stamp] | None] = {}
        self._wanted: list[_Shown] = []
        self._request_number = self._finished_number = 0
        self._news: dict[Key, TextureRecord | Error | None] = {}
        self._is_due = threading.Event()
        self._is_stopped = False
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._news) or self._finished_number != self._request_number

    def follow(self, paths: Iterable[str]) -> None:
        """Those that are export folders, or that have one directly inside."""
        for path in map(os.path.abspath, paths):
            manifests = [os.path.join(path, MANIFEST), *glob(os.path.join(escape(path), "*", MANIFEST))]
            found = [os.path.dirname(manifest) for manifest in manifests if fs.isfile(manifest)]
            self._folders = list(dict.fromkeys([*found, *self._folders]))
        self._ask_for([])

    def update(self) -> bool:
        """Has the pictures on screen checked, and puts the edits found into the state. Returns whether any were."""
        wanted = [self._as_shown(entry) for entry in self._state.on_screen] if self._folders else []
        if wanted != self._wanted:
            self._ask_for(wanted)
        has_news = bool(self._news)
        while self._news:
            key, edit = self._news.popitem()
            if edit is None:
                self._state.edits.pop(key, None)
            else:
                self._state.edits[key] = edit
        return has_news

    def stop(self) -> None:
        self._is_stopped = True
        self._is_due.set()

    def _as_shown(self, entry: Entry) -> _Shown:
        return entry.key, self._state.colouring_of(entry.item).bank if isinstance(entry.item, TextureRecord) else 0

    def _ask_for(self, wanted: list[_Shown]) -> None:
        self._wanted = wanted
        self._request_number += 1
        self._is_due.set()

    def _serve(self) -> None:
        while not self._is_stopped:
            self._is_due.wait(WATCH_EVERY)
            self._is_due.clear()
            number, wanted = self._request_number, self._wanted
            pictures = [self._pictures_in(folder) for folder in self._folders]
            for key, bank in wanted:
                real_key = fs.realpath(key[0]), key[1], bank
                self._check(key, next((each[real_key] for each in pictures if real_key in each), None))
            is_new = number != self._finished_number
            self._finished_number = number
            if (self._news or is_new) and not self._is_stopped:
                self._wake()

    def _pictures_in(self, folder: str) -> dict[Key, _Picture]:
        stamp = stamp_of(os.path.join(folder, MANIFEST))
        if folder not in self._manifests or self._manifests[folder][0] != stamp:
            self._manifests[folder] = stamp, _read_manifest(folder)
        return self._manifests[folder][1]

    def _check(self, key: Key, picture: _Picture | None) -> None:
        present = picture and (picture, stamp_of(os.path.join(picture.folder, picture.name)))
        if present == self._checked.get(key):
            return
        self._checked[key] = present
        edit: TextureRecord | Error | None
        try:
            edit = picture and _as_it_would_be_stored(picture, key[0])
        except Error as error:
            edit = error
        if edit or key in self._state.edits:
            self._news[key] = edit


def _read_manifest(folder: str) -> dict[Key, _Picture]:
    """By the source's real path, where it was and where it is if it was moved with the export."""
    places, pictures, hashes = Places(folder), {}, {}
    real_paths: dict[str, set[str]] = {}
    with suppress(Error):  # `import` explains a damaged manifest
        for start, _, record in read_lines(os.path.join(folder, MANIFEST)):
            hashes.update(record.get("files", {}))
            if record.get("output") not in hashes:
                continue
            source, name = record["source"], record["output"]
            if source not in real_paths:
                moved = places.resolve(record.get("relative_source") or source)
                real_paths[source] = {fs.realpath(source), moved}
            bank = (record["palette"] or {}).get("bank", 0)
            for path in real_paths[source]:
                pictures[path, record["member"], bank] = _Picture(folder, name, hashes[name], start)
    return pictures


def _as_it_would_be_stored(picture: _Picture, source: str) -> TextureRecord | None:
    path = os.path.join(picture.folder, picture.name)
    if records.hash_of_file(path) in (picture.recorded_hash, None):
        return None
    record = next(read_lines(os.path.join(picture.folder, MANIFEST), picture.line_start)).record
    (original,) = OriginalFinder(picture.folder, [source]).find([record]).textures
    edited = read_picture(path, original, is_flipped=records.is_flipped(record))
    edit = make_edit(original, edited, path, record["alpha"], keep_palette=False)
    return edit.texture if edit.is_change else None
