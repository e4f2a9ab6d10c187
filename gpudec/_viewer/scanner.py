"""Scans in another process, so that the window never waits for the GIL."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.processes import SPAWN, become_helper, starting_helpers
from gpudec._families.registry import palette_types
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import Selected, Selection
from gpudec._scan.sources import list_folder
from gpudec._viewer.entry import Entry, make_entry

_SEND_EVERY = 0.03  # seconds
_MOST_AT_ONCE = 500  # so that taking them in fits a frame


class Scan:
    """`wake` is called, from another thread, when there is something to take."""

    def __init__(
        self, selection: Selection, backend: BackendName, wake: Callable[[], object], *, nearby_palettes: bool = True
    ) -> None:
        self._batches: deque[list[Entry] | None] = deque()
        self.finished = False
        receiver, sender = SPAWN.Pipe(duplex=False)
        self._process = SPAWN.Process(target=_serve, args=(selection, backend, nearby_palettes, sender), daemon=True)
        with starting_helpers():
            self._process.start()
        sender.close()
        self._thread = threading.Thread(target=self._receive, args=(receiver, selection.paths[0], wake), daemon=True)
        self._thread.start()

    def take(self) -> list[Entry]:
        taken: list[Entry] = []
        while self._batches:
            batch = self._batches.popleft()
            self.finished = batch is None
            taken += batch or []
        return taken

    def stop(self) -> None:
        self._process.kill()
        self._thread.join()

    def _receive(self, receiver: Connection, path: str, wake: Callable[[], object]) -> None:
        with receiver:
            try:
                while (batch := receiver.recv()) is not None:
                    self._batches.append(batch)
                    wake()
            except (EOFError, OSError):
                failure = Error("the scan ended early: its process died", path)
                self._batches.append([make_entry(Selected(failure, os.path.basename(path), True))])
        self._batches.append(None)
        wake()
        self._process.join()


def _serve(selection: Selection, backend: BackendName, nearby_palettes: bool, sender: Connection) -> None:
    become_helper()
    found: deque[Entry | None] = deque()

    def send() -> None:
        # In a thread of its own, so that what is found goes out while a long search finds nothing more.
        with suppress(OSError):
            while True:
                if len(found) < _MOST_AT_ONCE:
                    time.sleep(_SEND_EVERY)
                batch = [found.popleft() for _ in range(min(len(found), _MOST_AT_ONCE))]
                if batch:
                    sender.send(list(filter(None, batch)))
                if None in batch:
                    return sender.send(None)

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    with Backend(backend) as expanding:
        for each in selection.everything(expanding.expand):
            if each.is_wanted or isinstance(each.item, PaletteRecord):
                found.append(make_entry(each))
    if nearby_palettes:
        for each in _palettes_beside(selection):
            found.append(make_entry(each))
    found.append(None)
    thread.join()


def _palettes_beside(selection: Selection) -> Iterator[Selected]:
    """Someone who opens one texture wants to try the palettes in its folder too."""
    for folder in dict.fromkeys(os.path.dirname(path) for path in selection.paths if os.path.isfile(path)):
        with suppress(OSError):
            for name in list_folder(folder)[0]:
                path = os.path.join(folder, name)
                if _may_be_palette(path):
                    items = Scanner(search=False).scan(path)
                    yield from (Selected(item, name, True) for item in items if isinstance(item, PaletteRecord))


def _may_be_palette(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            magic = file.read(4)
    except OSError:
        return False
    name = os.path.basename(path).lower()
    return any(magic in file_type.magics or file_type.suffix in name for file_type in palette_types())
