"""The search for textures in a screenshot, and the cache."""

import os
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec
from benchmarks import scenes
from benchmarks.discs import write_varied_chd
from benchmarks.harness import Bench, Run, python, row
from gpudec._find.index import find_features
from gpudec._find.scene import FeatureSearch, Scene


def run(bench: Bench) -> None:
    os.environ["GPUDEC_CACHE"] = str(bench.scratch / "cache")
    textures = distinct_pictures(bench.textures)
    started = time.process_time()
    index = Index(textures)
    row("making the index, for each texture", (time.process_time() - started) / len(textures) * 1e3, "ms")
    for scene, count in scenes.SCENES.items():
        share = index.share_found(scene, bench.rounds(60 if count == 1 else 12), seed=0)
        is_plain = scene in (scenes.part, scenes.wall, scenes.room)
        name = f"{scene.__name__.replace('_', ' ')}: in the first {3 if count == 1 else 10}"
        row(name, share * 100, "%", f"among {len(textures):,}", least=90 if is_plain else None)
    _whole_processes(bench, index.shown)
    _second_summary("a PRS pack", bench.packed(bench.count(20_000)), least=3)
    if shutil.which("chdman"):
        _second_summary("the CHD", write_varied_chd(bench), least=10)


def distinct_pictures(folder: Path) -> list[scenes.Pixels]:
    textures = (each for each in gpudec.scan(folder, on_error=lambda error: None) if not each.needs_palette)
    return list({rgba.tobytes(): rgba for rgba in map(gpudec.decode, textures)}.values())


class Index:
    def __init__(self, textures: list[scenes.Pixels]) -> None:
        self._textures = textures
        self._features = find_features(textures)
        self._numbers = [number for number, rgba in enumerate(textures) if scenes.is_worth_showing(rgba)]
        self.shown = [textures[number] for number in self._numbers]

    def share_found(
        self, make: Callable[[Sequence[scenes.Pixels], np.random.Generator], Image.Image], pictures: int, seed: int
    ) -> float:
        rng, count, hits = np.random.default_rng(seed), scenes.SCENES[make], []
        for _ in range(pictures):
            wanted = rng.choice(self._numbers, count, replace=False).tolist()
            picture = scenes.as_captured(make([self._textures[number] for number in wanted], rng), rng)
            scene = Scene(np.asarray(picture.convert("RGBA")))
            search = FeatureSearch(scene, len(self._textures))
            search.add(np.arange(len(self._textures)), self._features)
            first = scene.seen(search.sightings({}, self._textures.__getitem__))[: 3 if count == 1 else 10]
            hits += [number in [seen.texture for seen in first] for number in wanted]
        return float(np.mean(hits))


def _whole_processes(bench: Bench, shown: list[scenes.Pixels]) -> None:
    rng, picture = np.random.default_rng(0), bench.scratch / "room.png"
    scenes.as_captured(scenes.room([shown[number] for number in rng.choice(len(shown), 5)], rng), rng).save(picture)

    def find(count: int) -> tuple[Run, Run]:
        first, *later = (python("-m", "gpudec", "find", picture, bench.loose(count)) for _ in range(3))
        return first, min(later)

    (_, few), (first, many) = find(bench.count(2000)), find(bench.count(50_000))
    row("find in a room, with a cached index", few.seconds, "s")
    row("the same, with 25 times the textures", many.seconds / few.seconds, "x", f"{many.seconds:.1f} s", most=5)
    row("the first time", first.seconds, "s")
    row("its memory", max(first.mebibytes, many.mebibytes), "MiB", most=1536)


def _second_summary(name: str, path: Path, least: float) -> None:
    first, *later = (python("-m", "gpudec", "info", path, "--summary").seconds for _ in range(4))
    row(f"a second info --summary of {name}", first / min(later), "x", f"{first:.2f} s; {min(later):.2f}", least=least)
    path.unlink()
