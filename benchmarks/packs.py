"""Texture packs: packing enlarged pictures, and matching dumps."""

import json
import multiprocessing
import os
import random
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec
from benchmarks.harness import CHECKOUT, Bench, python, row, seconds

_PSM = {"psmct32": 0x00, "psmct16": 0x02, "psmt8": 0x13, "psmt4": 0x14}


def run(bench: Bench) -> None:
    _for_pcsx2(bench)
    _for_dolphin(bench)
    _dumps(bench)


def _for_pcsx2(bench: Bench) -> None:
    count, exported, out = bench.count(5000), bench.scratch / "pictures", bench.scratch / "pack"
    python("-m", "gpudec", "export", bench.packed(count), "-o", exported)
    paths = list(exported.rglob("*.png"))
    with multiprocessing.get_context("spawn").Pool(os.cpu_count()) as pool:
        pool.map(_enlarge, paths)
        out.mkdir()
        theirs = seconds(lambda: pool.starmap(_copy, [(path, out / f"{n}.png") for n, path in enumerate(paths)]))
    shutil.rmtree(out)
    ours = python("-m", "gpudec", "pack", exported, "--for=pcsx2", "-o", out).seconds
    note = f"{ours:.1f} s; Pillow {theirs:.1f}"
    row(f"packing {count:,} enlarged pictures, against Pillow", ours / theirs, "x", note, most=1.2)
    shutil.rmtree(out)
    shutil.rmtree(exported)


def _enlarge(path: Path) -> None:
    with Image.open(path) as image:
        image.resize((image.width * 2, image.height * 2)).save(path, compress_level=1)


def _copy(path: Path, target: Path) -> None:
    with Image.open(path) as image:
        image.save(target)


def _for_dolphin(bench: Bench) -> None:
    """The other release writes one file for each, and no mips."""
    count, game, exported, out = bench.count(5000), *(bench.scratch / name for name in ("cube.bin", "pictures", "pack"))
    pictures = [gpudec.decode(gpudec.load(data)) for data in bench.mix.picks(100, with_glide=False)]
    files = [gpudec.Texture.from_image(rgba, "gvr", "gx_rgb5a3").to_bytes() for rgba in pictures]
    game.write_bytes(b"".join(files[number % 100][:-4] + number.to_bytes(4) for number in range(count)))
    python("-m", "gpudec", "export", game, "-o", exported)
    with multiprocessing.get_context("spawn").Pool(os.cpu_count()) as pool:
        pool.map(_enlarge, list(exported.rglob("*.png")))

    def time_in(site: Path) -> float:
        os.sync()
        measured = python("-m", "gpudec", "pack", exported, "--for=dolphin", "-o", out, site=site).seconds
        shutil.rmtree(out)
        return measured

    ours = time_in(CHECKOUT)
    row(f"packing {count:,} enlarged pictures for Dolphin", ours, "s")
    if bench.release:
        theirs = time_in(bench.release)
        row("the same, against the release", ours / theirs, "x", f"release {theirs:.1f} s", most=2)
    shutil.rmtree(exported)


def _dumps(bench: Bench) -> None:
    """No name matches, so every dump goes by its pixels. The textures are near copies of a hundred or so."""
    game, exported, dumps, out = (
        bench.packed(bench.count(20_000)),
        *(bench.scratch / name for name in ("pictures", "dumps", "pack")),
    )
    exporting = python("-m", "gpudec", "export", game, "-o", exported).seconds
    dumps.mkdir()
    rng, sources, pictures = random.Random(0), {}, {}
    for number, texture in enumerate(gpudec.scan(game)):
        pictures[texture.member] = hash(gpudec.decode(texture)[..., :3].tobytes())
        if number % 4 == 0:
            name = f"{number + 0xA0000000:x}-{_PSM[texture.format]:08x}.png"
            Image.fromarray(_as_dumped(texture, rng)).save(dumps / name, compress_level=1)
            sources[name] = texture.member
    matching = python("-m", "gpudec", "pack", exported, "--for=pcsx2", "--dumps", dumps, "-o", out, "--quiet").seconds
    times = f"{matching:.1f} s; {exporting:.1f}"
    row(f"matching {len(sources):,} dumps, against an export", matching / exporting, "x", times, most=3)

    # Each dump's texture gets a picture that spells its number, which shows where the dump was found.
    records = map(json.loads, (exported / "manifest.jsonl").read_text().splitlines())
    colours = {}
    for number, record in enumerate(records):
        colours[record["member"]] = (*(number + 1).to_bytes(3), 255)
        Image.new("RGBA", (record["width"], record["height"]), colours[record["member"]]).save(
            exported / record["output"], compress_level=1
        )
    python("-m", "gpudec", "pack", exported, "--for=pcsx2", "--dumps", dumps, "-o", out, "--quiet")
    members = {colour[:3]: member for member, colour in colours.items()}
    seen = {
        name: tuple(np.asarray(Image.open(out / name))[0, 0, :3].tolist()) for name in sources if (out / name).exists()
    }
    wrong = sum(pictures[members[colour]] != pictures[sources[name]] for name, colour in seen.items())
    row("dumps that got another picture", wrong, "", f"{len(seen):,} were matched", most=0)
    for folder in (exported, dumps, out):
        shutil.rmtree(folder)


def _as_dumped(texture: gpudec.Texture, rng: random.Random) -> np.ndarray:
    """Whole, padded, a part, or a lower level."""
    kind = rng.choice(("whole", "padded", "part", "lower"))
    rgba = gpudec.decode(texture, level=min(texture.level_count - 1, 1) if kind == "lower" else 0, alpha="raw")
    height, width, _ = rgba.shape
    if not texture._record.has_scalable_alpha:
        rgba &= 0xF8  # the GS does not repeat bits
    if kind == "padded":
        return np.pad(rgba, ((0, 0), (0, width), (0, 0)), "reflect")
    if kind == "part":
        top, left = rng.randrange(height // 2), rng.randrange(width // 2)
        return rgba[top : top + height // 2, left : left + width // 2].copy()
    return rgba
