"""Palettes that are made, recoloured, saved and put back."""

import numpy as np
import pytest
from builders import build, consoles, pack
from PIL import Image
from support import tree, write_tree

import gpudec
from gpudec import Palette

FILES = [build.svp(256), build.svp(16, 8), build.svp(32), consoles.pvp(1024), consoles.pvp(16, 6), consoles.gvp(256)]


@pytest.mark.parametrize("data", FILES, ids=len)
def test_a_file_keeps_its_layout(data):
    palette = gpudec.load_palette(data + b"\0")
    assert palette.to_bytes() == palette.with_colors(palette.colors).to_bytes() == data
    reversed_ = palette.with_colors(palette.colors[::-1]).to_bytes()
    assert reversed_[:16] == data[:16] and np.array_equal(gpudec.load_palette(reversed_).colors, palette.colors[::-1])
    with pytest.raises(ValueError, match=f"expected {len(palette)} colours"):
        palette.with_colors(palette.colors[1:])


@pytest.mark.parametrize("count", [3, 16, 200, 256])
def test_from_colors(decoder, count):
    colours = gpudec.load_palette(build.svp(256)).colors[:count]
    palette = Palette.from_colors(colours.tolist())
    texture = gpudec.Texture.from_raw(bytes(range(count)), count, 1, "psmt8" if count > 16 else "dc_pal8")
    assert np.array_equal(palette.colors, colours)
    assert np.array_equal(decoder.decode(texture.with_palette(palette)).levels[0][0], colours)
    assert np.array_equal(gpudec.load_palette(palette.to_bytes()).colors[:count], colours)


def test_a_raw_palette_is_just_its_entries():
    assert (
        Palette.from_raw(b"..\xff\x7f", 1, "psmct16", offset=2).with_colors([[0, 0, 255, 255]]).to_bytes() == b"\0\xfc"
    )


EMBEDDED = [build.svr(0x6C), build.svr(0x66, 8), build.glide("p8"), consoles.gvrt(9, flags=0x28)]


@pytest.mark.parametrize("data", EMBEDDED, ids=len)
def test_to_bytes_has_the_palette_that_replaced_an_embedded_one(data):
    texture = gpudec.load(data)
    assert np.array_equal(gpudec.load_palette(texture.palette.to_bytes()).colors, texture.palette.colors)
    recoloured = texture.with_palette(Palette.from_colors(texture.palette.colors[::-1]))
    assert np.array_equal(gpudec.decode(gpudec.load(recoloured.to_bytes())), gpudec.decode(recoloured))
    assert texture.with_palette(texture.palette).to_bytes() == data


def test_of_several_it_replaces_the_one_in_use():
    texture = gpudec.load(consoles.tim2(consoles.tim2_picture(4, clut_type=0x43, cluts=4)))
    first, second, *rest = texture.palettes
    assert texture.with_palette(second).to_bytes() == texture.to_bytes()
    new = gpudec.load(texture.with_palette(second).with_palette(first.with_colors(rest[0].colors)).to_bytes())
    for palette, like in zip(new.palettes, (first, rest[0], *rest), strict=True):
        assert np.array_equal(palette.colors, like.colors)


KIT = {"kit.svr": build.svr(0x62), "kit.svp": build.svp(16), "bare.svr": build.svr(0x62, seed=1)}
COLOURS = gpudec.load_palette(build.svp(16, seed=5)).colors


def save_recoloured(path, texture, *, is_sorted=False):
    indices, colours = texture.indices(), COLOURS
    if is_sorted:  # as some editors do
        indices, colours = 15 - indices, colours[::-1]
    image = Image.fromarray(indices)
    image.putpalette(colours.tobytes(), "RGBA")
    image.save(path)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_replace_updates_a_palette_file_on_request(cli, tmp_path, is_sorted):
    source, out = write_tree(tmp_path / "in", KIT) / "kit.svr", tmp_path / "out"
    save_recoloured(tmp_path / "a.png", gpudec.load(source), is_sorted=is_sorted)
    assert "--update-palette" in cli("replace", source, tmp_path / "a.png", "-o", out / "plain.svr").err
    result = cli("replace", source, tmp_path / "a.png", "-o", out / "new.svr", "--update-palette")
    assert "exact" in result.out and "0 other textures, and perhaps by 1 without" in result.err
    assert tree(out) == ["new.svp", "new.svr", "plain.svr"] and (out / "new.svr").read_bytes() == KIT["kit.svr"]
    assert np.array_equal(gpudec.load(out / "new.svr").palette.colors, COLOURS)


@pytest.mark.parametrize(
    ("files", "palette", "picture", "written"),
    [
        ({f"x/{name}": data for name, data in KIT.items()}, "x/kit.svp", "x/kit.png", "x/kit.svp"),
        ({"p.afs": pack.afs(*[(n, pack.prsh(d)) for n, d in KIT.items()])}, "p.afs::kit.svp", "p.afs/kit.png", "p.afs"),
    ],
    ids=["loose", "packed"],
)
def test_import_updates_it_and_counts_its_other_users(cli, tmp_path, files, palette, picture, written):
    source, out, new = write_tree(tmp_path / "in", files), tmp_path / "out", tmp_path / "new"
    cli("export", source, "-o", out, "--indexed", "--palette", source / palette)
    save_recoloured(out / picture, gpudec.load(KIT["kit.svr"]))
    result = cli("import", out, "-o", new, "--update-palette")
    assert result.status == 0 and "used by 1 other texture" in result.err and tree(new) == [written]
    assert np.array_equal(next(gpudec.scan_palettes(new)).colors, COLOURS)

    Image.new("P", (16, 16)).save(out / picture.replace("kit", "bare"))
    assert "different edits" in cli("import", out, "-o", tmp_path / "none", "--update-palette").err
