"""Scans of a file that is saved again and again. They end in whatever order the test says."""

from builders import build

from gpudec._scan.selection import Selection
from gpudec._viewer.model.geometry import Screen
from gpudec._viewer.model.state import State
from gpudec._viewer.work import library


class HeldJob:
    """It reads the file at once, and gives its results when it is let go."""

    def __init__(self, work):
        self._results, self.is_let_go, self.finished, self.failure = list(work()), False, False, False

    def take(self):
        self.finished = self.is_let_go
        return self._results if self.finished else []


def test_an_older_scan_never_replaces_a_newer_one(tmp_path, monkeypatch):
    jobs, shown = [], []
    monkeypatch.setattr(library, "WATCH_EVERY", 0)
    monkeypatch.setattr(library, "Job", lambda work, wake, warn: jobs.append(HeldJob(work)) or jobs[-1])

    def save(width):
        (tmp_path / "a.svr").write_bytes(build.svr(0x60, 9, width, 8))

    def update():
        scans.update()
        shown.extend(entry.item.width for entry in state.catalogue.entries)
        assert sum(not job.finished for job in jobs) <= 1, "two scans of one file could end in either order"

    save(8)
    state = State(Screen(800, 600))
    scans = library.Library(state, Selection([str(tmp_path)]), lambda: None)
    for widths in ((16, 24), (32, 40), (48, 56), (), ()):
        for width in widths:
            save(width)
            update()
        for job in reversed(list(jobs)):
            job.is_let_go = True
            update()
    assert shown == sorted(shown) and (shown[0], shown[-1]) == (8, 56) and len(set(shown)) > 2
