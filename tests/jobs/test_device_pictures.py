"""PNG files from the shaders, as other people's programs see them."""

import json
import shutil

import numpy as np
import pytest
from builders import build
from PIL import Image
from support import COLLECTIONS, EXAMPLES, WINDOWS, picture, run, sha256, textures_of, unavailable

import gpudec
from gpudec._backend.local_device import LocalDevice
from gpudec._consoles.registry import applied_alpha
from gpudec._gpu.raw_gl import RawGl
from gpudec._jobs.export.encoder import Encoder, Order
from gpudec._jobs.export.settings import Settings


@pytest.fixture
def write(gpu, tmp_path):
    """Every level's file, once pngcheck has passed it."""
    device = LocalDevice(None)
    device._gpu = gpu._backend.gpu

    def write_levels(textures, indexed=False):
        orders = []
        for record in (texture._record for texture in textures):
            is_indexed = indexed and record.layout.format.is_only_an_index
            orders.append(Order(record, applied_alpha(record, "scaled"), list(range(record.level_count)), is_indexed))
        paths = []
        for files in Encoder(Settings("", backend="gpu"), device).encode(orders):
            for data in files:
                paths.append(tmp_path / f"{len(paths)}.png")
                paths[-1].write_bytes(data)
        if not WINDOWS:
            if not shutil.which("pngcheck"):
                unavailable("needs pngcheck")
            checked = run("pngcheck", "-q", *(path.name for path in paths), cwd=tmp_path)
            assert (checked.returncode, checked.stdout) == (0, "")
        return paths

    return write_levels


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("folder", COLLECTIONS, ids=lambda folder: folder.name)
def test_every_listed_texture_has_its_expected_pixels(write, folder, indexed):
    textures, expected = [], []
    for name, entry in json.loads((folder / "expected.json").read_text("utf-8")).items():
        textures += textures_of(folder, name, entry)
        expected += [level for texture in entry["textures"] for level in texture["levels"]]
    assert [sha256(picture(path)) for path in write(textures, indexed)] == expected != []


@pytest.mark.parametrize("kind", ["noise", "flat"])
def test_the_smallest_and_a_middling_picture(write, kind):
    for side in (1, 500):
        texels = build.noise(side * side * 4) if kind == "noise" else b"\x10\x20\x30\x40" * side * side
        texture = gpudec.Texture.from_raw(texels, side, side, "psmct32")
        assert np.array_equal(picture(write([texture])[0]), gpudec.decode(texture, alpha="scaled"))


def test_the_largest_picture(gpu, write):
    if gpu._backend.gpu.device.kind == "osmesa":
        pytest.skip("it is slow, and EGL has the same driver")
    indices = np.resize(np.frombuffer(build.noise(100_003), np.uint8).repeat(9), (8192, 8192))
    palette = gpudec.Palette.from_colors(np.frombuffer(build.noise(1024), np.uint8).reshape(256, 4))
    (path,) = write([gpudec.Texture.from_raw(indices.tobytes(), 8192, 8192, "psmt8", palette=palette)])
    with Image.open(path) as image:
        assert image.size == (8192, 8192) and image.tobytes() == palette.colors.view("<u4")[indices].tobytes()


def test_no_texel_is_read_back(gpu, write, monkeypatch):
    textures = list(gpudec.scan(EXAMPLES))
    write(textures)  # with the driver's check
    sizes = []

    def read(gl, buffer, address, size, original=RawGl.read):
        sizes.append(size)
        original(gl, buffer, address, size)

    monkeypatch.setattr(RawGl, "read", read)
    monkeypatch.setattr(gpu._backend.gpu.decoder, "readback", None)
    monkeypatch.setattr("gpudec._consoles.codec.Codec.decode_level", None)
    paths = write(textures)
    assert len(sizes) == 2 and sum(sizes) <= sum(path.stat().st_size for path in paths)
