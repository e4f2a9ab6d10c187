"""New textures and archives."""

import struct

import numpy as np
import pytest
from builders import consoles
from PIL import Image
from support import EXAMPLES, or_grey, random_textures, tree, write_tree

import gpudec
from benchmarks import baseline
from gpudec import Palette, Texture
from gpudec._edit.create import texture_type

CONTAINERS = ("svr", "tim2", "pvr", "gvr", "3df")
FORMATS = [
    (each, format.name)
    for each in CONTAINERS
    for format in texture_type(each).load_writer()().formats
    if "yiq" not in format.name
]
PLANET = gpudec.decode(gpudec.load(EXAMPLES / "ps2/planet.svr"))


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def that_it_can_hold(format, width, height):
    texture = Texture.from_raw(noise(1 << 18).tobytes(), width, height, format)
    if texture.palette_size:
        entry = {"p": "psmct32" if format.startswith("ps") else "xrgb8888", "a": "xrgb8888"}
        entry |= {"d": "dc_argb8888", "g": "gx_rgb5a3"}
        texture = texture.with_palette(Palette.from_raw(noise(1024, 1).tobytes(), 256, entry[format[0]]))
    return gpudec.decode(texture, alpha="scaled")


def reloaded(texture):
    loaded = gpudec.load(texture.to_bytes())
    return loaded.with_palette(gpudec.load_palette(texture.palette.to_bytes())) if loaded.needs_palette else loaded


@pytest.mark.parametrize(("side", "mips"), [(16, False), (128, True)])
@pytest.mark.parametrize(("container", "format"), FORMATS)
def test_a_picture_that_it_can_hold_comes_back_exactly(needs_gl, container, format, side, mips):
    mips &= format != "dc_abgr8888"
    rgba = that_it_can_hold(format, side, side)
    texture = reloaded(Texture.from_image(rgba, container, format, mips=mips))
    assert (texture.container, texture.format, texture.level_count > 1) == (container, format, mips)
    assert np.array_equal(gpudec.decode(texture, alpha="scaled"), rgba)
    if container in ("svr", "3df"):
        assert np.array_equal(baseline.decode(texture.to_bytes()), rgba)


def test_the_shaders_agree(gpu):
    pictures = [that_it_can_hold(format, 32, 32) for _, format in FORMATS]
    textures = [reloaded(Texture.from_image(rgba, *pair)) for rgba, pair in zip(pictures, FORMATS, strict=True)]
    for rgba, decoded in zip(pictures, gpu.decode_many(textures, alpha="scaled"), strict=True):
        assert np.array_equal(decoded.levels[0], rgba)


@pytest.mark.parametrize(
    ("container", "format", "width", "height"),
    [
        ("svr", "psmt8", 640, 480), ("svr", "psmct16", 128, 64), ("tim2", "psmt4", 33, 7), ("gvr", "gx_c4", 10, 6),
        ("pvr", "dc_rgb565", 64, 8), ("pvr", "dc_rgb565", 96, 50), ("pvr", "dc_pal8", 8, 32), ("3df", "p8", 4, 32),
    ],
)  # fmt: skip
def test_other_shapes(container, format, width, height):
    rgba = np.resize(that_it_can_hold(format, 64, 64), (height, width, 4))
    assert np.array_equal(gpudec.decode(reloaded(Texture.from_image(rgba, container, format)), alpha="scaled"), rgba)


@pytest.mark.parametrize(
    ("container", "rgba", "format"),
    [
        ("svr", that_it_can_hold("psmt4", 64, 64), "psmt4"),
        ("svr", PLANET, "psmt8"),
        ("svr", that_it_can_hold("psmct16", 64, 64), "psmct16"),
        ("svr", noise((64, 64, 4)), "psmct32"),
        ("pvr", that_it_can_hold("dc_vq_rgb565", 128, 128), "dc_vq_rgb565"),
        ("pvr", noise((64, 64, 3)), "dc_rgb565"),
        ("pvr", noise((64, 64, 4)), "dc_argb4444"),
        ("gvr", that_it_can_hold("gx_cmpr", 32, 32), "gx_cmpr"),
        ("3df", that_it_can_hold("i8", 32, 32), "i8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_smallest_exact_format_or_else_the_best(container, rgba, format):
    assert Texture.from_image(rgba, container, None).format == format


@pytest.mark.parametrize(
    ("arguments", "choices"),
    [
        (((8, 8), "png", None), "svr, tim2, pvr, gvr or 3df"),
        (((8, 8), "svr", "gx_cmpr"), "psmt4, psmt8, psmct16 or psmct32"),
        (((8, 8), "3df", "dxt1"), "rgb332"),
        (((4, 64), "3df", None), "8 times"),
        (((20, 20), "pvr", None), "multiple of 32"),
        (((8, 16), "pvr", "dc_vq_rgb565"), "square"),
        (((130, 130), "svr", "psmt4"), "128x128"),
    ],
)
def test_what_cannot_be_is_refused_with_the_choices(arguments, choices):
    with pytest.raises(ValueError, match=choices):
        Texture.from_image(noise((*arguments[0], 4)), *arguments[1:])


def test_literal_headers():
    rgba = np.full((16, 16, 4), 255, np.uint8)
    starts = {
        "svr": b"GBIX\x08\0\0\0" + bytes(8) + b"PVRT\xc8\0\0\0\x08\x67\0\0\x10\0\x10\0",
        "pvr": b"GBIX\x08\0\0\0" + bytes(8) + b"PVRT\xb4\x02\0\0\0\x02\0\0\x10\0\x10\0",
        "3df": b"3df v1.1\nrgb332\nlod range: 1 16\naspect ratio: 1 1\n",
    }
    for container, start in starts.items():
        assert Texture.from_image(rgba, container, None, mips=True).to_bytes()[: len(start)] == start


@pytest.mark.parametrize(("suffix", "alignment"), [("svm", 16), ("PVM", 32), ("gvm", 16)])
def test_an_archive_of_pictures_and_textures(cli, tmp_path, suffix, alignment):
    flat = np.full((8, 8, 4), 255, np.uint8)
    Image.fromarray(flat).save(tmp_path / "顔 1.PNG")
    out = tmp_path / f"new.{suffix}"
    result = cli("create", tmp_path, EXAMPLES / "ps2/stage.svm", "-o", out, "--global-index=70", "--mips")
    assert result.status == 0 and result.out.splitlines()[0].endswith("exact")
    textures = list(gpudec.scan(out))
    assert [each.name for each in textures] == ["顔 1", "cobbles", "planks", "water"]
    assert [each.metadata["global_index"] for each in textures] == [70, 71, 72, 73]
    assert all((each.offset + 16) % alignment == 0 for each in textures)
    assert np.array_equal(gpudec.decode(textures[0]), flat)
    assert struct.unpack_from(">H" if suffix == "gvm" else "<H", out.read_bytes(), 8)[0] & 0xF == 0xF


def test_the_command(cli, tmp_path):
    source, out = EXAMPLES / "dreamcast/ring.pvr", tmp_path / "out"
    assert cli("create", source, "-o", out / "a.gvr").out.endswith(f"exact\nwrote {out / 'a.gvr'}\n")
    assert np.array_equal(gpudec.decode(gpudec.load(out / "a.gvr")), gpudec.decode(gpudec.load(source)))
    assert "PSNR" in cli("create", source, "-o", out / "b.pvr", "--format=dc_pal4").out
    assert not gpudec.load(out / "b.pvr").needs_palette
    refused = {
        "--overwrite": (source, "-o", out / "a.gvr"),
        "one of the inputs": (out / "a.gvr", "-o", out / "a.gvr", "--overwrite"),
        "one texture": (source, source, "-o", out / "c.svr"),
        ".svm": (source, "-o", out / "c.png"),
        "neither": (__file__, "-o", out / "c.svr"),
    }
    for message, arguments in refused.items():
        assert message in cli("create", *arguments).err
    assert tree(out) == ["a.gvr", "b.pvp", "b.pvr"]


@pytest.mark.parametrize("format", ["yiq", "ayiq8422"])
def test_a_yiq_table_is_fitted_to_the_picture(decoder, format):
    def error_of(rgba, format):
        texture = reloaded(Texture.from_image(rgba, "3df", format, mips=True))
        decoded = decoder.decode(texture, alpha="scaled").levels[0]
        assert np.array_equal(decoded, baseline.decode(texture.to_bytes()))
        assert (decoded[..., 3] == (rgba[..., 3] if format.startswith("a") else 255)).all()
        return np.square(decoded[..., :3].astype(int) - rgba[..., :3]).mean()

    assert error_of(PLANET, format) < error_of(PLANET, "rgb332") / 8
    assert error_of(noise((16, 16, 1)).repeat(4, axis=2) // 16 * 17, format) == 0
    assert error_of(np.full((8, 8, 4), (200, 10, 90, 255), np.uint8), format) == 0


def levels_of(texture):
    return [gpudec.decode(or_grey(texture), level=number).tobytes() for number in range(texture.level_count)]


@pytest.mark.parametrize("suffix", ["svr", "svm", "tm2", "pvr", "pvm", "gvr", "gvm", "3df"])
def test_a_texture_that_the_output_can_hold_is_copied(cli, tmp_path, suffix):
    family = {"tm2": "ti"}.get(suffix, suffix[:2])
    textures = [each for each in random_textures(5, 120) if each.container.startswith(family)]
    textures = [each for each in textures if "swizzle" not in each.metadata]
    assert len(textures) > 8
    for number, texture in enumerate(textures):
        folder = write_tree(tmp_path / f"{number}", {"a.x": texture.to_bytes()})
        if gpudec.load(texture.to_bytes()).needs_palette:
            write_tree(folder, {"a.pal": texture.palette.to_bytes()})
        assert "copied" in cli("create", folder / "a.x", "-o", folder / f"b.{suffix}").out
        copy = gpudec.load(folder / f"b.{suffix}")
        assert (copy.format, levels_of(copy)) == (texture.format, levels_of(texture))


def test_a_texture_that_is_converted_keeps_its_mips_if_it_can(cli, tmp_path):
    write_tree(tmp_path, {"a.pvr": consoles.pvrt(2, 1, 32, 32), "b.gvr": consoles.gvrt(4, 32, 8, flags=1)})
    assert "copied" not in cli("create", tmp_path / "a.pvr", "--format=dc_argb8888", "-o", tmp_path / "c.pvr").out
    cli("create", tmp_path / "a.pvr", "-o", tmp_path / "c.gvr")
    assert "mips are dropped" in cli("create", tmp_path / "b.gvr", "-o", tmp_path / "d.pvr").err
    assert [gpudec.load(tmp_path / name).level_count for name in ("c.pvr", "c.gvr", "d.pvr")] == [6, 6, 1]


@pytest.mark.parametrize("colour_count", [8, 100])
@pytest.mark.parametrize(
    ("first", "second", "palette"),
    [
        ("x.svm", "y.svr", "p.svp"),
        ("x.pvm", "y.pvr", "p.pvp"),
        ("x.gvm", "y.gvr", "p.gvp"),
        ("x.tm2", "y.tm2", "p.cl2"),
    ],
)
def test_textures_share_a_palette_that_is_made_once(cli, tmp_path, first, second, palette, colour_count):
    colours = shared_colours(2 * colour_count)
    pictures = [colours[noise((16, 16)) % colour_count + start] for start in (0, colour_count)]
    pictures = pictures[:1] if first.endswith("tm2") else pictures
    paths = [tmp_path / f"{number}.png" for number in range(len(pictures))]
    for rgba, path in zip(pictures, paths, strict=True):
        Image.fromarray(rgba).save(path)
    flags = "--palette", tmp_path / palette
    assert cli("create", *paths, "-o", tmp_path / first, *flags).out.count("exact") == len(paths)
    made = (tmp_path / palette).read_bytes()
    assert "exact" in cli("create", paths[-1], "-o", tmp_path / second, "--overwrite", *flags).out
    assert (tmp_path / palette).read_bytes() == made and len(tree(tmp_path)) == len(paths) + 3
    shared = gpudec.load_palette(made)
    assert len(shared) == (16 if colour_count == 8 else 256)
    textures = [*gpudec.scan(tmp_path / first), gpudec.load(tmp_path / second)]
    for texture, rgba in zip(textures, [*pictures, pictures[-1]], strict=True):
        assert texture.needs_palette and np.array_equal(gpudec.decode(texture.with_palette(shared)), rgba)


def shared_colours(count):
    """Opaque, in five bits a channel, which every console's entries can hold."""
    fives = noise((count, 4)) >> 3 | np.array([0, 0, 0, 31], np.uint8)
    return fives << 3 | fives >> 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "a.3df", "--palette", "p.pvp"], "its own palette"),
        (["-o", "a.svr", "--palette", "p.pvp"], "cannot take its 16 dc_argb4444"),
        (["-o", "a.pvr", "--palette", "p.pvp", "--format", "dc_pal8"], "cannot take its 16"),
        (["-o", "a.pvr", "--palette", "p.pvp", "--format", "dc_rgb565"], "has none"),
        (["-o", "a.pvr", "--palette", "typo.png"], "must be .pvp"),
    ],
)
def test_a_palette_that_cannot_be_shared(cli, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(write_tree(tmp_path, {"p.pvp": consoles.pvp(16)}))
    Image.new("RGB", (8, 8)).save("a.png")
    assert cause in cli("create", "a.png", *flags).err and tree(tmp_path) == ["a.png", "p.pvp"]
