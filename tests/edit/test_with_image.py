import numpy as np
import pytest
from builders import build
from PIL import Image
from support import EXAMPLES, listed, random_textures, textures_of

import gpudec

MODES = ["auto", "scaled", "raw", "opaque"]


def assert_only_texels_and_palette_differ(new, old):
    layout = old._record.layout
    before, after = (np.frombuffer(texture.to_bytes(), np.uint8) for texture in (old, new))
    fixed = np.ones(len(before), bool)
    for level in layout.levels:
        fixed[level.offset : level.end] = False
    if layout.clut:
        fixed[layout.clut.offset : layout.clut.end] = False
    if layout.codebook:
        fixed[layout.codebook.offset :][: layout.codebook.entry_count * 8] = False
    assert np.array_equal(before[fixed], after[fixed])


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.square(a.astype(float) - b).mean(), 1e-9))


def assert_comes_back(texture, picture):
    """Exactly, where the format allows. Mirroring a width that is not whole blocks regroups CMPR's texels."""
    decoded = gpudec.decode(texture)
    if texture.format.endswith(("cmpr", "yuv422")):
        assert psnr(decoded, picture) >= (35 if texture.width % 4 == 0 else 20), texture
    else:
        assert np.array_equal(decoded, picture), texture


@pytest.mark.parametrize(("folder", "name", "entry"), listed("expected.json"))
def test_listed_textures(folder, name, entry):
    file = (folder / name).read_bytes()
    for texture in textures_of(folder, name, entry):
        assert name.endswith(".pvz") or file[texture.offset :].startswith(texture.to_bytes())
        picture = gpudec.decode(texture)
        assert texture.with_image(picture).to_bytes() == texture.to_bytes()
        mirrored = texture.with_image(picture[:, ::-1])
        assert_comes_back(mirrored, picture[:, ::-1])
        assert mirrored.palettes == texture.palettes and mirrored.palette == texture.palette
        assert_only_texels_and_palette_differ(mirrored, texture)


@pytest.mark.parametrize("alpha", MODES)
def test_every_format_and_mode(alpha):
    for texture in random_textures(alpha, 90):
        picture = gpudec.decode(texture, alpha=alpha)
        assert texture.with_image(picture, alpha=alpha).to_bytes() == texture.to_bytes()
        mirrored = texture.with_image(picture[::-1], alpha=alpha)
        # Noise is the worst case for the lossy formats. Two more cannot give every colour the hidden alpha.
        lacks_room = alpha == "opaque" and ("vq" in texture.format or texture.format == "gx_rgb5a3")
        if not (texture.format.endswith(("cmpr", "yuv422")) or lacks_room):
            assert np.array_equal(gpudec.decode(mirrored, alpha=alpha), picture[::-1]), texture
        noise = np.frombuffer(build.noise(picture.size), np.uint8).reshape(picture.shape)
        assert_only_texels_and_palette_differ(texture.with_image(noise, alpha=alpha), texture)


@pytest.mark.parametrize("data", [build.svr(0x60), build.svr(0x62), build.svr(0x6C)], ids=["direct", "external", "8"])
def test_untouched_texels_keep_their_values(data):
    texture = gpudec.load(data)
    texture = (
        texture.with_palette(gpudec.load_palette(build.svp(16, body=bytes(60) + b"1234")))
        if texture.needs_palette
        else texture
    )
    picture = gpudec.decode(texture).copy()
    picture[0, 0] = next(colour for colour in picture.reshape(-1, 4) if (colour != picture[0, 0]).any())
    changed = np.frombuffer(texture.with_image(picture).to_bytes(), np.uint8) != np.frombuffer(data, np.uint8)
    assert 1 <= changed.sum() <= 4


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: build.svr(0x69, 9, 32, 32, 3, seed=seed),
        lambda seed: build.svr(0x6A, 8, 128, 64, seed=seed),
        lambda seed: build.glide("ap88", 32, 1, seed=seed),
    ],
)
def test_few_colours_get_a_new_palette_exactly(make):
    texture, other = gpudec.load(make(1)), gpudec.decode(gpudec.load(make(2)))
    assert np.array_equal(gpudec.decode(texture.with_image(other)), other)
    assert texture.with_image(other, keep_palette=True).palette == texture.palette


def test_tables_that_are_kept_match_to_the_nearest_colour():
    short = gpudec.load(build.svr(0x64, body=bytes(256))).with_palette(gpudec.load_palette(build.svp(32)))
    yiq = gpudec.load(build.glide("yiq", 16, body=build.noise(80) + bytes(range(256))))
    picture = gpudec.decode(gpudec.load(build.svr(0x60, 10)))
    for texture, colours in ((short, short.palette.colors), (yiq, gpudec.decode(yiq).reshape(-1, 4))):
        least = np.square(picture[:, :, None].astype(int) - colours).sum(-1).min(-1)
        assert np.array_equal(
            np.square(gpudec.decode(texture.with_image(picture)).astype(int) - picture).sum(-1), least
        )


@pytest.mark.parametrize(("data_format", "entries"), [(0x68, 16), (0x6C, 256)])
def test_quantising_beats_pillow(data_format, entries):
    planet = Image.fromarray(gpudec.decode(gpudec.load(EXAMPLES / "ps2/planet.svr"))).resize((128, 128))
    ours = gpudec.decode(gpudec.load(build.svr(data_format, 9, 128, 128)).with_image(planet))
    theirs = np.asarray(planet.quantize(entries).convert("RGBA"))
    assert psnr(ours, np.asarray(planet)) > psnr(theirs, np.asarray(planet)) + 3


def test_lower_levels_are_weighted_by_alpha():
    picture = np.array([[[200, 0, 0, 255], [0, 255, 0, 0]], [[0, 0, 100, 85], [9, 9, 9, 0]]], np.uint8)
    texture = gpudec.load(build.glide("argb8888", 2, 1))
    assert gpudec.decode(texture.with_image(picture), level=1).tolist() == [[[150, 0, 25, 85]]]
    picture[..., 3] = 0
    assert gpudec.decode(texture.with_image(picture), level=1, alpha="raw").tolist() == [[[52, 66, 27, 0]]]


@pytest.mark.parametrize(
    ("data", "alpha"),
    [
        (build.glide("argb4444", 4, 1, body=bytes(42)), "auto"),
        (build.svr(0x61, levels=3), "opaque"),
        (build.svr(), "opaque"),
    ],
    ids=["auto", "direct", "palette"],
)
def test_alpha_that_the_picture_hid_is_kept(data, alpha):
    texture = gpudec.load(data)
    picture = gpudec.decode(texture, alpha=alpha) ^ np.array([255, 255, 255, 0], np.uint8)
    new = texture.with_image(picture, alpha=alpha)
    assert np.array_equal(gpudec.decode(new, alpha=alpha), picture)
    for level in range(texture.level_count):
        assert np.array_equal(*(gpudec.decode(each, level=level, alpha="raw")[..., 3] for each in (new, texture)))


@pytest.mark.parametrize("array", [np.zeros((16, 8, 4), np.uint8), np.zeros((16, 16, 4)), np.zeros((16, 16), np.uint8)])
def test_a_wrong_array(array):
    with pytest.raises(ValueError, match=r"8x16|expected") as caught:
        gpudec.load(build.svr()).with_image(array)
    assert isinstance(caught.value, gpudec.Error)


def test_every_colour_of_a_yiq_table_can_be_reached():
    table = build.glide("yiq", 16)[:-256]
    wanted = gpudec.decode(gpudec.load(table + bytes(range(256))))
    assert np.array_equal(gpudec.decode(gpudec.load(table + bytes(256)).with_image(wanted)), wanted)
