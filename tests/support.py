"""Paths and helpers that several test files use."""

import ctypes
import hashlib
import json
import mmap
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from builders import build, consoles
from PIL import Image

import gpudec

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
EXAMPLES = ROOT / "examples/textures"
CORPUS = Path(os.environ["GPUDEC_CORPUS"]) if os.environ.get("GPUDEC_CORPUS") else None
COLLECTIONS = [DATA, DATA / "ninja", DATA / "ps2"] + ([CORPUS, CORPUS / "ninja", CORPUS / "ps2"] if CORPUS else [])
WINDOWS = sys.platform == "win32"
GPUDEC = [sys.executable, "-m", "gpudec"]


def unavailable(reason):
    """In CI nothing is skipped: a run without GL would compare the CPU with itself."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def listed(index):
    """(folder, file, entry) for everything in the collections' index files of this name."""
    return [
        pytest.param(folder, name, entry, id=name)
        for folder in COLLECTIONS
        if (folder / index).exists()
        for name, entry in json.loads((folder / index).read_text("utf-8")).items()
    ]


def sha256(array):
    return hashlib.sha256(array.tobytes()).hexdigest()


def run(*command, env=None, **options):
    environment = {key: value for key, value in {**os.environ, **(env or {})}.items() if value is not None}
    return subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", env=environment, timeout=120, **options
    )


def start_export(source, out, *flags, files):
    """An export in a process group of its own, once it has written some files."""
    command = [*GPUDEC, "export", source, "-o", out, *flags]
    own_group = {} if WINDOWS else {"start_new_session": True, "preexec_fn": heed_signals}
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **own_group)
    while process.poll() is None and len(list(out.glob("*/*.png"))) < files:
        time.sleep(0.005 if files == 1 else 0.02)
    return process


def heed_signals():
    """To call in a child process. A shell's background job inherits an ignored SIGINT, and nohup's a SIGHUP."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def set_limit(name, most):
    """To call in a child process, with the name of an RLIMIT."""
    import resource

    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))


def fenced(data, side):
    """A copy for a compiled loop. Touching the byte "before" or "behind" it kills the process."""
    size = len(data) + -len(data) % mmap.PAGESIZE
    memory = mmap.mmap(-1, size + 2 * mmap.PAGESIZE)
    start = mmap.PAGESIZE + (size - len(data) if side == "behind" else 0)
    memory[start : start + len(data)] = data
    for fence in (0, mmap.PAGESIZE + size):
        page = ctypes.byref(ctypes.c_char.from_buffer(memory, fence))
        assert ctypes.CDLL(None).mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    return (ctypes.c_char * len(data)).from_buffer(memory, start)


def write_tree(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def tree(folder):
    """Every file under a folder, hidden ones too, but for the manifest."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.jsonl")
    return sorted(path.relative_to(folder).as_posix() for path in files)


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def mutations(data, rng, count, span=None):
    """Copies with a few bytes changed, most of them to values that break sizes and counts."""
    for _ in range(count):
        mutant = bytearray(data)
        for _ in range(rng.choice((1, 1, 2, 4))):
            position = rng.choice(span or range(len(data)))
            patch = rng.choice((b"\0", b"\xff", b"\x7f", b"9", b"\0\0", b"\xff\xff\xff\xff", rng.randbytes(1)))
            mutant[position : position + len(patch)] = patch
        yield bytes(mutant[: rng.randrange(len(data))] if rng.random() < 0.1 else mutant)


def random_textures(seed, count):
    rng = random.Random(seed)
    textures = []
    for _ in range(count):
        data, palette, swizzle = consoles.any_texture(rng) if rng.random() < 0.6 else (*build.any_texture(rng), "none")
        texture = gpudec.load(data).with_swizzle(swizzle)
        textures.append(texture.with_palette(gpudec.load_palette(palette)) if palette else texture)
    return textures


def or_grey(texture):
    return texture.with_palette(gpudec.Palette.grey(texture.palette_size)) if texture.needs_palette else texture


def paint(path):
    """Edits a picture with a colour that it has, and returns the result."""
    edited = picture(path).copy()
    edited[: len(edited) // 2] = edited[-1, -1]
    Image.fromarray(edited).save(path)
    return edited


def textures_of(folder, name, entry):
    """A listed file's textures, with the palettes that its expected values assume."""
    for texture in gpudec.scan(folder / name):
        texture = texture.with_swizzle(entry.get("swizzle", "none"))
        if texture.needs_palette and "palette" in entry:
            texture = texture.with_palette(gpudec.load_palette(folder / entry["palette"]))
        yield or_grey(texture)


def assert_matches_numpy(decoded, alpha="auto"):
    texture = decoded.texture
    assert len(decoded.levels) == texture.level_count
    for number, level in enumerate(decoded.levels):
        assert np.array_equal(level, gpudec.decode(texture, level=number, alpha=alpha)), (texture, number)


def scanned(source, **options):
    """The members found, and the errors."""
    errors = []
    return [texture.member for texture in gpudec.scan(source, on_error=errors.append, **options)], errors


def manifest(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text("ascii").splitlines()]
