"""The search for textures anywhere in a picture."""

import json
import pickle

import numpy as np
import pytest
from builders.paintings import as_texture, painting, screenshot
from PIL import Image, ImageDraw, ImageFont
from support import CORPUS, write_tree

import gpudec
from benchmarks import scenes
from gpudec._find import shelf
from gpudec._find.blocks import Sampler
from gpudec._find.index import find_features
from gpudec._find.spots import find_spots, mirrored

PAINTINGS = [painting(seed) for seed in range(24)]
TEXTURES = [as_texture(each) for each in PAINTINGS]
SCREENSHOT = screenshot(PAINTINGS[3], PAINTINGS[7])


def find(picture, textures=TEXTURES, **options):
    with gpudec.Decoder("cpu") as decoder:
        return decoder.find(picture, textures, **options)


def matched(picture, textures=TEXTURES):
    return [textures.index(match.texture) for match in find(picture, textures) if match.distance <= 0.04]


def test_each_match_says_where_it_is(decoder):
    floor, sign, third, *_ = matches = decoder.find(SCREENSHOT, iter(TEXTURES))
    assert floor.texture is TEXTURES[3] and sign.texture is TEXTURES[7] and third.distance > 0.04
    assert np.allclose(floor.region, (0, 130, 320, 110), atol=40) and np.allclose(
        sign.region, (200, 10, 100, 100), atol=24
    )
    assert len(matches) == 10 and sorted(matches, key=lambda match: match.distance) == matches


def test_a_match_is_still_a_pair():
    (match,) = find(PAINTINGS[5], top=1)
    texture, distance = match
    assert match == (texture, distance) == gpudec.Match(TEXTURES[5], 0)
    assert pickle.loads(pickle.dumps(match)).region == (0, 0, 64, 64)


@pytest.mark.parametrize("degrees", [0, 35, 90, 200])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_part_at_any_angle(degrees, is_mirrored):
    image = Image.fromarray(PAINTINGS[9][:, ::-1] if is_mirrored else PAINTINGS[9]).resize((170, 170))
    assert matched(image.rotate(degrees, Image.Resampling.BILINEAR).crop((30, 25, 140, 135))) == [9]


@pytest.mark.parametrize("make", [scenes.foggy_room, scenes.fading_room, scenes.room_behind_text, scenes.room_at_4x])
def test_rooms_as_games_draw_them(make):
    rng = np.random.default_rng(0)
    found = set(matched(scenes.as_captured(make(PAINTINGS[:5], rng), rng)))
    hidden = {0} if make is scenes.room_behind_text else set()
    assert found | hidden == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("colour", ["white", "black"])
def test_lettering_that_is_only_alpha(colour):
    alpha = Image.new("L", (128, 64))
    ImageDraw.Draw(alpha).text((4, 0), "GAME\nOVER 9", 255, ImageFont.load_default(28))
    lettering = Image.new("RGBA", alpha.size, colour)
    lettering.putalpha(alpha)
    screen = SCREENSHOT.copy()
    scenes.lay(screen, np.asarray(lettering), [(10, 20), (170, 20), (170, 100), (10, 100)])
    assert sorted(matched(screen, [*TEXTURES, as_texture(np.asarray(lettering))])) == [3, 7, 24]


def test_a_texture_whose_alpha_the_game_ignores():
    with_junk = np.dstack([PAINTINGS[3][..., :3], painting(99)[..., 0] // 128 * 255])
    assert matched(SCREENSHOT, [as_texture(with_junk), TEXTURES[0]]) == [0]


def test_the_true_one_of_many_near_copies_comes_first_and_they_make_way_for_others():
    copies = []
    for number in range(12):
        copy = PAINTINGS[3].copy()
        if number % 2:
            copy[..., number % 3] //= 2
        else:
            copy[4 * number : 4 * number + 16, 20:40] = PAINTINGS[number + 10][:16, :20]
        copies.append(as_texture(copy))
    matches = find(SCREENSHOT, [*copies, *[TEXTURES[3]] * 9, TEXTURES[7]])
    assert [match.texture for match in matches[:3]] == [TEXTURES[3], TEXTURES[7], TEXTURES[3]]


def test_whole_stops_there_and_so_does_a_close_match(monkeypatch):
    monkeypatch.setattr("gpudec._find.indexing.find_features", None)
    assert find(SCREENSHOT, whole=True)[0].distance > 0.1
    assert matched(PAINTINGS[5]) == [5]
    assert matched(np.pad(PAINTINGS[5], ((0, 3), (3, 0), (0, 0)), "edge")) == [5]


@pytest.mark.parametrize("shape", [(1, 1), (5, 900), (13, 13), (20, 3000), (700, 17), (300, 300)])
def test_any_shape_of_picture_and_texture(shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 4), dtype=np.uint8)
    odd = gpudec.Texture.from_raw(noise.tobytes(), shape[1], shape[0], "psmct32")
    assert len(find(np.roll(noise[..., :3], 1, axis=2), TEXTURES[:3])) == 3
    assert len(find(np.full((*shape, 3), 90, np.uint8), TEXTURES[:3])) == 3
    assert matched(PAINTINGS[0][:40, 10:50], [odd, TEXTURES[0]]) == [1]


def test_features_do_not_depend_on_their_batch():
    together, alone = find_features(PAINTINGS), find_features(PAINTINGS[5:6])
    assert alone.counts[0] > 50
    for ours, theirs in zip(together.of_textures(np.arange(24) == 5), alone, strict=True):
        assert np.array_equal(ours, theirs)


def test_a_mirror_image_has_mirrored_vectors():
    plain, mirror = (find_spots(np.array([each]), 64, wraps=True) for each in (PAINTINGS[0], PAINTINGS[0][:, ::-1]))
    assert plain.x[0] == pytest.approx(64 - mirror.x[0], abs=0.01)
    assert np.abs(mirrored(plain.vectors)[0].astype(int) - mirror.vectors[0]).max() <= 4


def test_the_sampler_repeats_and_takes_any_matrix():
    sampler, rows, columns = Sampler(PAINTINGS[0]), np.array([0, -1]), np.array([1, 10])
    drawn, densities = sampler.draw(np.diag([1 / 64, 1 / 64, 1]), rows, columns)
    assert densities.tolist() == [1, 1]
    assert np.array_equal(drawn[0, 0].reshape(6, 6), PAINTINGS[0][:6, 6:12, 0])
    assert np.array_equal(drawn[1, 2].reshape(6, 6), PAINTINGS[0][-6:, [60, 61, 62, 63, 0, 1], 2])
    rng = np.random.default_rng(0)
    for _ in range(2000):
        matrix = rng.choice([0, 1, -1, 1e-9, -1e-9, 0.3, 1e30, np.inf, np.nan], (3, 3))
        assert (np.abs(sampler.draw(matrix, rows, columns)[0] - 127.5) < 128).all()


def test_textures_that_are_not_held_are_read_again(monkeypatch, cli, tmp_path):
    folder = write_tree(tmp_path / "in", {f"{n:02}.svr": each.to_bytes() for n, each in enumerate(TEXTURES)})
    SCREENSHOT.save(tmp_path / "seen.png")
    before = find(SCREENSHOT, gpudec.scan(folder)), cli("find", tmp_path / "seen.png", folder, "--json")
    monkeypatch.setattr(shelf, "_MOST_HELD", 0)
    assert (find(SCREENSHOT, gpudec.scan(folder)), cli("find", tmp_path / "seen.png", folder, "--json")) == before


def test_the_command(cli, tmp_path):
    folder = write_tree(tmp_path / "in", {f"{n:02}.svr": each.to_bytes() for n, each in enumerate(TEXTURES)})
    SCREENSHOT.save(tmp_path / "seen.png")
    screenshot(painting(50), painting(51)).save(tmp_path / "other.png")

    floor, sign = cli("find", tmp_path / "seen.png", folder).out.splitlines()
    records = [json.loads(line) for line in cli("find", tmp_path / "seen.png", folder, "--json").out.splitlines()]
    assert floor.endswith("03.svr") and sign.endswith("07.svr") and len(records) == 10
    assert "{2}x{3} at {0},{1}".format(*records[1]["region"]) in sign

    for arguments in ([tmp_path / "other.png"], [tmp_path / "seen.png", "--whole"]):
        result = cli("find", arguments[0], folder, *arguments[1:])
        assert result.status == 0 and result.out.startswith("No texture matches") and result.out.count("\n") == 4
    assert cli("find", tmp_path / "other.png", folder, "--json").out.count("\n") == 10


@pytest.mark.skipif(not CORPUS, reason="GPUDEC_CORPUS is not set")
def test_real_textures():
    from benchmarks.screenshots import Index, distinct_pictures

    index = Index(distinct_pictures(CORPUS / "ninja/public") + distinct_pictures(CORPUS / "ps2/public"))
    assert index.share_found(scenes.part, 10, seed=1) >= 0.9
    assert index.share_found(scenes.room, 3, seed=1) >= 0.8
