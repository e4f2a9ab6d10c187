"""Sorts the grid by likeness to a picture. The first search describes every texture, and later ones reuse that."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from gpudec._backend.names import BackendName
from gpudec._core.arrays import Rgba
from gpudec._core.palette import PaletteRecord
from gpudec._find.likeness import Candidates, Query
from gpudec._viewer.model.entry import Key
from gpudec._viewer.model.state import State
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.library import Library
from gpudec._viewer.work.scanner import scan_descriptors

_SORT_EVERY = 1.0  # seconds, while descriptors still come in


class Ranking:
    def __init__(
        self,
        state: State,
        library: Library,
        palettes: Sequence[PaletteRecord],
        backend: BackendName,
        wake: Callable[[], object],
    ) -> None:
        self._state = state
        self._library = library
        self._describe = partial(scan_descriptors, palettes=palettes, backend_name=backend)
        self._wake = wake
        self._job: Job[tuple[list[Key], Candidates]] | None = None
        self._scans_described = 0
        self._described: list[tuple[list[Key], Candidates]] = []
        self._query: Query | None = None
        self._distances: dict[Key, float] = {}
        self._next_sort = 0.0

    @property
    def is_busy(self) -> bool:
        return self._query is not None and (bool(self._job) or self._scans_described < len(self._library.scanned))

    def find(self, picture: Rgba, name: str) -> None:
        state = self._state
        self._query, self._distances = Query(picture), {}
        self._measure(self._described)
        state.opened, state.query_name = False, name
        state.arrange(distances=self._distances)
        state.select(0)

    def update(self) -> bool:
        """Starts describing the next scan, and sorts in what has arrived. Returns whether the order may differ."""
        state = self._state
        if self._job is None and self.is_busy:
            self._job = Job(partial(self._describe, self._library.scanned[self._scans_described]), self._wake)
            self._scans_described += 1
        state.searching = self.is_busy
        if self._job is None:
            return False
        arrived = self._job.take()
        self._described += arrived
        self._measure(arrived)
        if self._job.finished:
            if self._job.has_died:
                state.notice = "The search ended early: its process died"
            self._job, state.searching = None, False
        elif not arrived or time.monotonic() < self._next_sort:
            return False
        self._next_sort = time.monotonic() + _SORT_EVERY
        if state.catalogue.arrangement.distances is not None:
            with state.keeping_its_place():
                state.catalogue.arrange(state.catalogue.arrangement)
        return True

    def stop(self) -> None:
        if self._job:
            self._job.stop()

    def _measure(self, described: Sequence[tuple[list[Key], Candidates]]) -> None:
        assert self._query is not None
        for keys, candidates in described:
            self._distances.update(zip(keys, candidates.distances(self._query).tolist(), strict=True))
