"""Pictures as editors save them."""

import struct

import numpy as np
import pytest
from builders import build, consoles
from PIL import Image, ImageCms, PngImagePlugin
from support import picture, tree, write_tree

import gpudec

WITH_ALPHA = {
    "direct": consoles.pvrt(1, 2),
    "embedded palette": consoles.gvrt(8, flags=0x28),
    "alpha up to 0xFF": consoles.tim2(consoles.tim2_picture(3)),
}


@pytest.fixture
def exported(cli, tmp_path):
    def export(data, *flags):
        cli("export", write_tree(tmp_path / "game", {"a.x": data}), "-o", tmp_path / "out", *flags)
        return tmp_path / "out/a.png"

    return export


@pytest.mark.parametrize("data", WITH_ALPHA.values(), ids=WITH_ALPHA)
def test_a_picture_without_alpha_keeps_the_old(cli, tmp_path, exported, data):
    path = exported(data)
    expected = picture(path).copy()
    Image.fromarray(expected[..., :3]).save(path)
    assert "0 files written" in cli("import", path.parent, "-o", tmp_path / "new").out
    y, x = np.argwhere(expected[..., 3] == expected[-1, -1, 3])[0]
    expected[y, x, :3] = expected[0, 1, :3] = expected[-1, -2, :3]
    Image.fromarray(expected[..., :3]).save(path)
    result = cli("import", path.parent, "-o", tmp_path / "new")
    assert "a.png: it has no alpha channel" in result.err and "with its old alpha" in result.out
    difference = gpudec.decode(gpudec.load(tmp_path / "new/a.x")).astype(int) - expected
    assert np.abs(difference).mean() < (8 if data.startswith(b"G") else 0.001)  # 16 colours cannot hold more


def test_a_flattened_or_indexed_picture_without_alpha_is_no_edit(cli, tmp_path, exported):
    path = exported(consoles.tim2(consoles.tim2_picture(4, clut_type=1)), "--indexed")
    rgba = picture(path)
    with Image.open(path) as image:
        del image.info["transparency"]
        image.save(path)
    assert "0 files written" in cli("import", path.parent, "-o", tmp_path / "new").out
    Image.fromarray(np.where(rgba[..., 3:] == 0, 255, rgba[..., :3]).astype(np.uint8)).save(path)
    assert "0 files written" in cli("import", path.parent, "-o", tmp_path / "new").out


def test_where_alpha_is_the_intensity_it_follows_the_picture(cli, tmp_path, exported):
    path = exported(consoles.gvrt(1))
    Image.new("L", (16, 16), 77).save(path)
    assert "exact" in cli("import", path.parent, "-o", tmp_path / "new").out
    assert (gpudec.decode(gpudec.load(tmp_path / "new/a.x")) == 77).all()


def test_a_pack_keeps_the_old_alpha_at_any_size(cli, tmp_path, exported):
    path = exported(consoles.pvrt(9, 0, 32, 8, body=bytes(256) + b"\xff" * 256))
    Image.new("RGB", (64, 16), "red").save(path)
    assert "1 picture with no alpha channel" in cli("pack", path.parent, "--for=flycast", "-o", tmp_path / "pack").err
    packed = picture(tmp_path / "pack" / tree(tmp_path / "pack")[0])[::-1]
    assert (packed[:7] == (255, 0, 0, 0)).all() and (packed[9:] == (255, 0, 0, 255)).all()


def test_a_grey_export_that_is_saved_as_indexed_goes_by_its_pixels(cli, tmp_path, exported):
    path = exported(consoles.gvrt(9))
    grey = picture(path)[..., 0].copy()

    def save_indexed():
        shades, indices = np.unique(255 - grey, return_inverse=True)
        image = Image.fromarray(indices.reshape(grey.shape).astype(np.uint8))
        image.putpalette((255 - shades).repeat(3).tobytes())
        image.save(path)

    save_indexed()
    assert "0 files written" in cli("import", path.parent, "-o", tmp_path / "new").out
    assert "0 pictures" in cli("pack", path.parent, "--for=dolphin", "-o", tmp_path / "pack").out
    grey[:3] = 200
    save_indexed()
    assert "exact" in cli("import", path.parent, "-o", tmp_path / "new").out
    assert np.array_equal(gpudec.load(tmp_path / "new/a.x").indices(), grey)


def test_colours_that_were_zeroed_under_alpha_0_are_no_edit_for_a_pack(cli, tmp_path, exported):
    path = exported(consoles.pvrt(1, 0))
    rgba = picture(path)
    Image.fromarray(rgba * (rgba[..., 3:] > 0)).save(path)
    assert "0 pictures" in cli("pack", path.parent, "--for=flycast", "-o", tmp_path / "pack").out


@pytest.mark.parametrize("command", [("import",), ("pack", "--for=flycast")])
def test_a_png_that_ends_in_zeros_and_a_float_tiff_are_refused(cli, tmp_path, exported, command):
    path = exported(consoles.pvrt(1, 1, 64, 64))
    Image.frombytes("RGBA", (64, 64), build.noise(16384)).save(path)
    path.write_bytes(path.read_bytes()[:-6000] + bytes(6000))
    result = cli(command[0], path.parent, *command[1:], "-o", tmp_path / "new")
    assert result.status == 1 and "a.png: cannot read the picture" in result.err
    Image.new("F", (64, 64), 0.5).save(path, "TIFF")
    result = cli(command[0], path.parent, *command[1:], "-o", tmp_path / "new")
    assert result.status == 1 and "floating-point" in result.err and not tree(tmp_path / "new")


def test_a_picture_in_linear_light_gets_a_warning(cli, tmp_path, exported):
    path = exported(consoles.pvrt())
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    curve = srgb.index(b"para")
    linear = srgb[:curve] + b"para" + bytes(8) + struct.pack(">I", 1 << 16) + srgb[curve + 16 :]

    def with_gamma(gamma):
        info = PngImagePlugin.PngInfo()
        info.add(b"gAMA", struct.pack(">I", gamma))
        return {"pnginfo": info}

    warned = []
    for options in (with_gamma(100000), with_gamma(45455), {"icc_profile": linear}, {"icc_profile": srgb}):
        Image.new("RGBA", (16, 16), "grey").save(path, **options)
        warned.append("linear light" in cli("import", path.parent, "-o", tmp_path / "new", "--dry-run").err)
    assert warned == [True, False, True, False]
