"""Sorts the grid by likeness to a picture, and finds the textures in a screenshot.

The first search describes every texture, and later ones reuse that. Only if no texture is like the whole picture does
another process look for them in its parts.
"""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

from gpudec._backend.names import BackendName
from gpudec._core.arrays import Rgba
from gpudec._core.palette import PaletteRecord
from gpudec._find.found import CLOSE, Region
from gpudec._find.likeness import Candidates, Query
from gpudec._viewer.model.entry import Key
from gpudec._viewer.model.screenshot import Screenshot, Sighted
from gpudec._viewer.model.state import State
from gpudec._viewer.work.background import Job
from gpudec._viewer.work.library import Library
from gpudec._viewer.work.searcher import Finding, scan_descriptors, search_in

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
        self._palettes, self._backend = palettes, backend
        self._wake = wake
        self._job: Job[tuple[list[Key], Candidates]] | None = None
        self._scans_described = 0
        self._described: list[tuple[list[Key], Candidates]] = []
        self._query: Query | None = None
        self._distances: dict[Key, float] = {}
        self._next_sort = 0.0
        self._search: tuple[Job[Finding], Screenshot, Region] | None = None
        self._searched: tuple[Screenshot, int] | None = None  # the last whole picture, and in how many scans

    @property
    def is_busy(self) -> bool:
        return self._is_describing or bool(self._search) or self._next_region() is not None

    def find(self, picture: Rgba, name: str, *, shows_it: bool) -> None:
        state = self._state
        self._query, self._distances = Query(picture), {}
        self._measure(self._described)
        state.opened, state.query_name = False, name
        state.screenshot = Screenshot(picture) if shows_it else None
        if shows_it:  # the tree makes way for it
            state.catalogue.arrangement.folder = ""
        state.arrange(distances=self._distances, only=None)
        state.select(0)

    def update(self) -> bool:
        """Starts the work that is due, and sorts in what has arrived. Returns whether the order may differ."""
        has_changed = self._follow_descriptors() | self._follow_search()
        state = self._state
        state.searching = self.is_busy
        if has_changed and state.catalogue.arrangement.distances is not None:
            state.catalogue.arrangement.only = state.screenshot.keys_in_focus() if state.screenshot else None
            with state.keeping_its_place():
                state.catalogue.arrange(state.catalogue.arrangement)
        return has_changed

    def stop(self) -> None:
        if self._job:
            self._job.stop()
        self._stop_search()

    @property
    def _is_describing(self) -> bool:
        return self._query is not None and (bool(self._job) or self._scans_described < len(self._library.scanned))

    def _follow_descriptors(self) -> bool:
        if self._job is None and self._is_describing:
            selection = self._library.scanned[self._scans_described]
            self._job = Job(
                partial(scan_descriptors, selection, self._palettes, self._backend), self._wake, self._state.warn
            )
            self._scans_described += 1
        if self._job is None:
            return False
        arrived = self._job.take()
        self._described += arrived
        self._measure(arrived)
        if self._job.finished:
            self._note_failure(self._job.failure)
            self._job = None
        elif not arrived or time.monotonic() < self._next_sort:
            return False
        self._next_sort = time.monotonic() + _SORT_EVERY
        return True

    def _follow_search(self) -> bool:
        screenshot = self._state.screenshot
        if self._search and (self._search[1] is not screenshot or self._search[1].box_to_search):
            self._stop_search()
        if screenshot and not self._is_describing and not self._search and (region := self._next_region()):
            self._start_search(screenshot, region)
            return True
        if not self._search:
            return False
        job, screenshot, region = self._search
        findings = job.take()
        for progress, found in findings:
            screenshot.progress = progress
            if found is not None:
                screenshot.take(found, region)
                self._distances.update(
                    (key, distance) for key, distance, _ in found if distance < self._distances.get(key, math.inf)
                )
        if job.finished:
            self._note_failure(job.failure)
            self._search = None
        return bool(findings) or job.finished

    def _next_region(self) -> Region | None:
        if not (screenshot := self._state.screenshot):
            return None
        is_searched = self._searched == (screenshot, len(self._library.scanned))
        return screenshot.box_to_search or (None if is_searched else screenshot.everywhere)

    def _start_search(self, screenshot: Screenshot, region: Region) -> None:
        screenshot.box_to_search, screenshot.progress = None, None
        if region == screenshot.everywhere:
            self._searched = screenshot, len(self._library.scanned)
            close = [Sighted(key, distance, region) for key, distance in self._distances.items() if distance <= CLOSE]
            if close and not screenshot.matches:
                screenshot.take(close, region)
                return
        x, y, width, height = region
        picture = screenshot.rgba[y : y + height, x : x + width]
        scanned = self._library.scanned
        distinct = [each for number, each in enumerate(scanned) if each not in scanned[:number]]
        work = partial(search_in, picture, (x, y), distinct, self._palettes, self._backend)
        self._search = Job(work, self._wake, self._state.warn), screenshot, region

    def _stop_search(self) -> None:
        if self._search:
            job, screenshot, region = self._search
            job.stop()
            self._searched = None if region == screenshot.everywhere else self._searched
        self._search = None

    def _note_failure(self, failure: str | None) -> None:
        if failure:
            self._state.warn(f"The search ended early: {failure}")

    def _measure(self, described: Sequence[tuple[list[Key], Candidates]]) -> None:
        assert self._query is not None
        for keys, candidates in described:
            self._distances.update(zip(keys, candidates.distances(self._query).tolist(), strict=True))
