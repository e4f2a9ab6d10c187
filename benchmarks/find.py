"""The search by picture."""

import io
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec
from benchmarks.harness import Bench, best_of, drain, python, row
from benchmarks.workload import Mix
from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._find.likeness import Candidates, Query


def run(bench: Bench) -> None:
    row("changed pictures found in the first three", share_found(bench.mix, bench.count(4000)) * 100, "%", least=95)
    fewer, many = bench.loose(bench.count(20_000)), bench.loose(bench.count(50_000))
    picture = bench.scratch / "seen.jpg"
    picture.write_bytes(_changed(next(bench.mix.picks(1))))
    backends: list[BackendName] = ["cpu", "gpu"] if bench.renderer else ["cpu"]
    for name in backends:
        with gpudec.Decoder(name, device=bench.device if name == "gpu" else None) as decoder:
            finding, decoding = best_of(
                bench.rounds(3), partial(_find, decoder, picture, many), partial(_decode, decoder, many)
            )
        note = f"{finding:.1f} s; {decoding:.1f}"
        row(f"find on {name}, against a scan and decode", finding / decoding, "x", note, most=1.3)
        flags = [f"--backend={name}", "--no-cache"]
        if name == "gpu" and bench.device:
            flags.append(f"--device={bench.device}")
        small, large = (python("-m", "gpudec", "find", picture, folder, *flags).mebibytes for folder in (fewer, many))
        row("its memory, with 2.5 times the textures", large / small, "x", f"{large:.0f} MiB", most=1.25)


def share_found(mix: Mix, count: int) -> float:
    """Textures made from one file count as one."""
    originals = list(mix.picks(count))
    textures = (gpudec.load(data)._record for data in mix.files(count))
    candidates = Candidates(np.concatenate(list(Backend("cpu").describe(textures))))
    found = []
    for original in set(originals):
        query = Query(np.asarray(Image.open(io.BytesIO(_changed(original))).convert("RGBA")))
        nearest = dict.fromkeys(originals[number] for number in candidates.distances(query).argsort())
        found.append(original in list(nearest)[:3])
    return float(np.mean(found))


def _changed(data: bytes) -> bytes:
    rgba = gpudec.decode(gpudec.load(data))
    darker = Image.fromarray((rgba[1:-1, 1:-1, :3] * 0.8).astype(np.uint8))
    file = io.BytesIO()
    darker.resize((darker.width * 3, darker.height * 3)).save(file, "JPEG", quality=70)
    return file.getvalue()


def _find(decoder: gpudec.Decoder, picture: Path, folder: Path) -> None:
    decoder.find(picture, gpudec.scan(folder))


def _decode(decoder: gpudec.Decoder, folder: Path) -> None:
    drain(decoder.decode_many(gpudec.scan(folder)))
