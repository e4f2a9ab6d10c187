"""The viewer on a large folder, drawn offscreen by the code that the window runs."""

import os
import resource
import statistics
import struct
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, row, seconds
from gpudec._scan.selection import Selection
from gpudec._viewer.headless import Headless
from gpudec._viewer.model import keys
from gpudec._viewer.model.pointer import Pointer
from gpudec._viewer.viewer import Options

FEW = 500
SCROLLED_FRAMES = 120  # less than FEW textures fill, so both runs keep meeting new ones


def run(bench: Bench) -> None:
    os.environ["GPUDEC_CACHE"] = str(bench.scratch / "viewer cache")
    if bench.renderer:
        _measure(bench, bench.loose(FEW), bench.loose(bench.count(50_000)))


def _measure(bench: Bench, few: Path, many: Path) -> None:
    started = time.perf_counter()
    with open_view(bench, many) as view:
        while not view.viewer.residency.thumbnails:
            view.woken.wait(0.05)
            view.woken.clear()
            view.viewer.update()
        draw_frame(view)
        row("first thumbnails, context and scanner start included", time.perf_counter() - started, "s", most=1)
        view.picture()
        row("whole scan", time.perf_counter() - started, "s", f"{len(view.viewer.state.catalogue.entries):,} textures")
        slow = _scrolling(bench, view)
        most = 0
        for _ in range(bench.count(300)):
            keys.press(view.viewer.state, "page_down")
            view.picture()
            most = max(most, view.viewer.residency.thumbnail_bytes)
        row("GL textures after a long scroll", most / 2**20, "MiB", most=512)
        row("memory before a search, with the scanner's", _peak_memory(), "MiB", most=600)
        _rearranging(view)
        row("frames due in 100 idle turns", sum(view.viewer.update() for _ in range(100)), "", most=0)
    row("memory, with the search's", _peak_memory(), "MiB", most=1024)
    with open_view(bench, many) as view:
        row("whole scan, the second time", seconds(view.picture), "s")
        keys.press(view.viewer.state, "s")
        row("the first query, the second time", seconds(view.picture), "s")
    with open_view(bench, few) as view:
        view.picture()
        fast = _scrolling(bench, view)
    row("frame while scrolling", slow * 1e3, "ms", most=bench.on_hardware(8))
    row(f"the same, against {FEW} textures", slow / fast, "x", most=1.5)
    row("frames until a palette switch shows", _palette_switch(bench), "", most=1)


def _peak_memory() -> float:
    """Of this process, and of the largest that it has started."""
    return sum(resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def open_view(bench: Bench, path: Path) -> Headless:
    return Headless(Options(Selection([str(path)], cache="on")), bench.device)


def draw_frame(view: Headless) -> None:
    view.viewer.update()
    view.viewer.draw(view.target)
    view.context.finish()


def _rearranging(view: Headless) -> None:
    """Until the grid has its new order, and every thumbnail in sight."""
    viewer, state = view.viewer, view.viewer.state
    keys.press(state, "s")
    row("the first query", seconds(view.picture), "s")
    keys.press(state, "end")
    view.picture()
    actions = {
        "a second query": partial(keys.press, state, "s"),
        "a sort": partial(state.arrange, order="name", distances=None),
        "a click in the tree": partial(state.arrange, folder=state.catalogue.tree.rows[-1].node.path),
    }
    for name, action in actions.items():
        started, frames = time.perf_counter(), 0
        action()
        while not (frames and viewer.is_loaded):
            time.sleep(max(1 / 60 - seconds(partial(draw_frame, view)), 0))
            frames += 1
        row(f"frames until {name} shows", frames, "", f"{(time.perf_counter() - started) * 1e3:.0f} ms", most=10)
    view.picture()


def _scrolling(bench: Bench, view: Headless) -> float:
    pointer, times = Pointer(view.viewer.state), []
    for _ in range(bench.count(SCROLLED_FRAMES)):
        pointer.wheel(-1)
        times.append(seconds(lambda: draw_frame(view)))
        time.sleep(max(1 / 60 - times[-1], 0))
    return statistics.mean(times)


def _palette_switch(bench: Bench) -> int:
    folder = bench.scratch / "palettes"
    folder.mkdir()
    (folder / "a.svr").write_bytes(struct.pack("<4sIBB2xHH8192x", b"PVRT", 8200, 9, 0x62, 128, 128))
    for name, red in (("a", 0), ("b", 255)):
        colours = bytes([red, 0, 0, 0x80]) * 16
        (folder / f"{name}.svp").write_bytes(struct.pack("<4sIH4xH", b"PVPL", 72, 9, 16) + colours)
    with open_view(bench, folder / "a.svr") as view:
        view.picture()
        keys.press(view.viewer.state, "]")
        x, y = map(int, view.viewer.state.stage.centre)
        frames = 0
        while view.target.read((x, y, 1, 1))[0] != 255 and frames < 100:
            draw_frame(view)
            frames += 1
    return frames
