"""Data with no header: guessing its layout, and the explorer."""

import os

import numpy as np
from PIL import Image

import gpudec
from benchmarks import baseline
from benchmarks.harness import Bench, best_of, row, seconds
from benchmarks.viewer import draw_frame, open_view

_KEYS = ("page_down", "right", "d", "s", "c", "]", "e", "down", "d", "d", "d", "d", ".")


def run(bench: Bench) -> None:
    _guess(bench)
    if bench.renderer:
        _explorer(bench)


def _guess(bench: Bench) -> None:
    source = bench.mix.one_of_256()
    if source is None:
        return
    texels = np.tile(gpudec.load(source).indices(), (2, 2)).tobytes()
    theirs, ours = best_of(
        bench.rounds(5),
        lambda: Image.fromarray(baseline.decode(source)).save(bench.scratch / "exported.png"),
        lambda: gpudec.guess(texels),
    )
    row("a guess on 256 KiB, against exporting 256x256", ours / theirs, "x", f"{ours * 1e3:.0f} ms", most=50)


def _explorer(bench: Bench) -> None:
    path = bench.scratch / "unknown.bin"
    with path.open("wb") as file:
        file.writelines(os.urandom(1 << 20) for _ in range(bench.count(1000)))
    size = path.stat().st_size
    with open_view(bench, path) as view:
        view.picture()
        explorer, uploaded, waits, times = view.viewer.state.explorer, view.viewer.explorer_pictures, [], []
        assert explorer is not None
        for place in (1, 5, 9):
            explorer.change(width=256, height=256, format="psmt8", offset=size * place // 10)
            for key in _KEYS:
                view.picture()
                view.viewer.events.key(key)
                times.append(seconds(lambda: draw_frame(view)))
                wanted, frames = gpudec.decode(gpudec.Texture(explorer.texture)).tobytes(), 1
                while not (uploaded.main and uploaded.main.read() == wanted) and frames < 100:
                    draw_frame(view)
                    frames += 1
                waits.append(frames)
    note = f"median {np.median(times) * 1e3:.0f} ms"
    row(f"frames until a change shows, in {size / 1e9:.1f} GB", max(waits), "", note, most=1)
    path.unlink()
