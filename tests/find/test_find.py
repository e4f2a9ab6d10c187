"""The search by picture."""

import io
import json

import numpy as np
import pytest
from builders import build
from PIL import Image
from support import CORPUS, EXAMPLES, or_grey, random_textures

import gpudec
from gpudec._core.descriptor import describe
from gpudec._gpu.buffers import Limits

TEXTURES = list(gpudec.scan(EXAMPLES))


def as_seen_in_a_pack(rgba):
    darker = Image.fromarray((rgba[1:-1, 1:-1, :3] * 0.8).astype(np.uint8))
    file = io.BytesIO()
    darker.resize((darker.width * 3, darker.height * 3)).save(file, "JPEG", quality=70)
    return Image.open(file)


def over(rgba, grey):
    return (rgba[..., :3] * (rgba[..., 3:] / 255) + grey * (1 - rgba[..., 3:] / 255)).astype(np.uint8)


CHANGES = {
    "pack": as_seen_in_a_pack,
    "dump": lambda rgba: rgba[::-1] // np.array([1, 1, 1, 2], np.uint8),
    "over black": lambda rgba: over(rgba, 0),
    "over white": lambda rgba: over(rgba, 255),
    "rough crop": lambda rgba: np.pad(over(rgba, 30), ((3, 7), (6, 4), (0, 0)), constant_values=30),
}


def test_literal_cells():
    rgba = np.zeros((3, 20, 4), np.uint8)
    rgba[..., 0], rgba[..., 1] = np.arange(20), np.arange(3)[:, None]
    assert describe(rgba)[0, :, 0].tolist() == [0.5, 3, 5.5, 8, 10.5, 13, 15.5, 18]
    assert describe(rgba)[:, 0, 1].tolist() == [0, 0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("limits", [None, Limits(1 << 20)], ids=["whole", "strips"])
def test_the_shaders_descriptors_are_numpys(gpu, monkeypatch, limits):
    if limits:
        monkeypatch.setattr(gpu._backend.gpu.decoder, "limits", limits)
    large = gpudec.Texture.from_raw(build.noise(1 << 20), 999, 1027, "psmt8")
    textures = [or_grey(each) for each in (*random_textures(5, 150), large, *TEXTURES)]
    found = np.concatenate(list(gpu._backend.describe(each._record for each in textures)))
    assert np.array_equal(found, [describe(gpudec.decode(each)) for each in textures])


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_picture_finds_its_texture(change):
    with gpudec.Decoder("cpu") as decoder:
        for texture in TEXTURES:
            assert decoder.find(change(gpudec.decode(texture)), TEXTURES, top=1)[0].texture is texture


def test_matches_come_nearest_first_and_a_missing_palette_is_no_error(decoder):
    bare = gpudec.load(build.svr(0x62))
    matches = decoder.find(gpudec.decode(or_grey(bare)), iter([*TEXTURES, bare]), top=4)
    distances = [match.distance for match in matches]
    assert matches[0] == (bare, 0) and len(matches) == 4 and distances == sorted(distances)
    assert decoder.find(np.zeros((1, 1, 3), np.uint8), []) == []


def test_the_texture_itself_comes_before_a_crop_of_it():
    whole = gpudec.load(EXAMPLES / "ps2/planet.svr")
    rgba = gpudec.decode(whole)
    middle = rgba[20:-20, 20:-20]  # one of the margins that a query tries
    cropped = gpudec.Texture.from_image(middle, "tim2", "psmct32")
    with gpudec.Decoder("cpu") as decoder:
        first, second = decoder.find(rgba, [cropped, whole])
    assert first.texture is whole
    assert second.distance == pytest.approx(0.02, abs=0.002)


@pytest.mark.skipif(not CORPUS, reason="GPUDEC_CORPUS is not set")
def test_real_textures_among_those_of_the_benchmark():
    from benchmarks.find import share_found
    from benchmarks.workload import Mix

    assert share_found(Mix(CORPUS / "public"), 4000) >= 0.95


def test_the_command(cli, tmp_path):
    as_seen_in_a_pack(gpudec.decode(gpudec.load(EXAMPLES / "ps2/planet.svr"))).save(tmp_path / "見た.jpg")
    lines = cli("find", tmp_path / "見た.jpg", EXAMPLES, "--top=3").out.splitlines()
    assert len(lines) == 3 and lines[0].endswith("planet.svr")
    first = json.loads(cli("find", tmp_path / "見た.jpg", EXAMPLES, "--json").out.splitlines()[0])
    assert first.pop("region") == [0, 0, 762, 762]
    assert first.pop("distance") < 0.05 and first == json.loads(cli("info", first["source"], "--json").out)
    result = cli("find", EXAMPLES / "ps2/planet.svr.png", EXAMPLES)
    assert result.status == 1 and "planet.svr.png" in result.err
