import json

import numpy as np
import pytest
from builders import build, consoles, pack
from PIL import Image
from support import DATA, paint, picture, scanned, write_tree

import gpudec

PLAIN = consoles.tim2(consoles.tim2_picture(5, 48, 12))


def test_several_pictures_are_members_and_a_lone_one_is_a_whole_file():
    data = consoles.tim2(consoles.tim2_picture(), consoles.tim2_picture(3, 5, 3))
    assert [(each.member, each.name, each.container) for each in gpudec.scan(data)] == [
        ("#0", "", "tim2"),
        ("#1", "", "tim2"),
    ]
    assert gpudec.load(PLAIN + b"stray").to_bytes() == PLAIN
    members, errors = scanned(data[:-70])
    assert members == ["#0"] and "picture #1 and any after it are lost" in str(errors[0])


def test_metadata():
    metadata = gpudec.load(DATA / "ps2/tim2/user_data_and_comment.tm2").metadata
    assert metadata["comment"] and metadata["gs_tex0"].startswith("0x") and metadata["image_type"] in range(1, 6)


def test_with_several_cluts_an_edit_changes_indices_only():
    texture = gpudec.load(consoles.tim2(consoles.tim2_picture(4, cluts=4, clut_type=0x43)))
    third = texture.with_palette(texture.palettes[2])
    assert third.palette == texture.palettes[2] != texture.palette and third.to_bytes() == texture.to_bytes()
    edited = third.with_image(np.frombuffer(build.noise(1024), np.uint8).reshape(16, 16, 4))
    assert edited.palettes == texture.palettes and edited.to_bytes() != texture.to_bytes()
    assert gpudec.load(build.svr()).palettes == (gpudec.load(build.svr()).palette,)
    assert gpudec.load(build.svr(0x60)).palettes == gpudec.load(build.svr(0x62)).palettes == ()


def test_a_new_palette_fits_a_short_clut():
    texture = gpudec.load(DATA / "ps2/tim2/short_clut.tm2")
    new = np.full((texture.height, texture.width, 4), 255, np.uint8)
    new[..., 0] = np.arange(texture.width)
    assert np.array_equal(gpudec.decode(texture.with_image(new)), new)


@pytest.mark.parametrize(("alphas", "mode"), [([0x80] * 15 + [0xFF], "scaled"), ([0xFF] * 15 + [0x80], "raw")])
@pytest.mark.parametrize("image_type", [3, 4, 5])
def test_auto_alpha_goes_by_most_texels(image_type, alphas, mode):
    colours = b"".join(bytes([1, 2, 3, alpha]) for alpha in alphas)
    body = {
        3: colours * 16,
        4: bytes(low | (low + 1) << 4 for low in range(0, 16, 2)) * 16 + colours,
        5: bytes(range(16)) * 16 + colours + bytes([1, 2, 3, 0xFF]) * 240,  # the unused entries do not count
    }[image_type]
    texture = gpudec.load(consoles.tim2(consoles.tim2_picture(image_type, clut_type=0x83, body=body)))
    assert gpudec.Decoder("cpu").decode(texture).alpha == mode


def test_with_swizzle():
    texture = gpudec.load(PLAIN)
    swizzled = texture.with_swizzle("ct32")
    assert swizzled.to_bytes() == PLAIN and swizzled.metadata["swizzle"] == "ct32"
    assert not np.array_equal(swizzled.indices(), texture.indices())
    assert swizzled.with_swizzle("none") == texture
    with pytest.raises(gpudec.UnsupportedError, match="nearest size that can is 48x8"):
        texture.with_swizzle("psp")
    with pytest.raises(ValueError, match="none, ct32 or psp"):
        texture.with_swizzle("ct16")
    with pytest.raises(ValueError, match="takes no swizzle"):
        gpudec.load(build.svr()).with_swizzle("ct32")


def test_the_swizzle_flag_reaches_only_what_can_have_it_and_the_manifest_remembers(cli, tmp_path):
    files = {
        "a.prs": pack.prs(PLAIN) + bytes(99),
        "b.svr": build.svr(),
        "c.tm2": consoles.tim2(consoles.tim2_picture(3)),
    }
    source, out = write_tree(tmp_path / "in", files), tmp_path / "out"
    cli("export", source, "-o", out)
    assert "1 kept picture out of date" in cli("export", source, "-o", out, "--swizzle=ct32").err
    assert cli("export", source, "-o", out, "--swizzle=ct32", "--refresh").status == 0
    assert np.array_equal(picture(out / "a.png"), gpudec.decode(gpudec.load(PLAIN).with_swizzle("ct32")))

    edited = paint(out / "a.png")
    assert cli("import", out, "-o", tmp_path / "patched").status == 0
    assert np.array_equal(gpudec.decode(gpudec.load(tmp_path / "patched/a.prs").with_swizzle("ct32")), edited)
    cli("replace", source / "a.prs", out / "a.png", "-o", tmp_path / "a.prs", "--swizzle=ct32")
    assert (tmp_path / "a.prs").read_bytes() == (tmp_path / "patched/a.prs").read_bytes()

    result = cli("info", source, "--swizzle=psp", "--json")
    assert result.status == 1 and "a.prs: 48x12 psmt8 cannot have" in result.err
    assert [json.loads(line)["metadata"].get("swizzle") for line in result.out.splitlines()] == [None, "psp"]


def apart(image_type, clut_type, cluts):
    """A picture, the same without its CLUTs, and those as a picture of their own."""
    palette = consoles.tim2_palette(image_type, cluts * (16 if image_type == 4 else 256), clut_type)
    bare = consoles.tim2_picture(image_type, clut_type=3, cluts=0)
    whole = consoles.tim2_picture(image_type, clut_type=clut_type, cluts=cluts, body=bare[48:] + palette[48:])
    return gpudec.load(consoles.tim2(whole)), bare[:18] + b"\0" + bare[19:], palette


@pytest.mark.parametrize(("image_type", "clut_type", "cluts"), [(4, 3, 1), (4, 0x41, 4), (5, 3, 2), (5, 0x82, 1)])
def test_a_palette_of_its_own_colours_texels_as_an_embedded_one_does(decoder, tmp_path, image_type, clut_type, cluts):
    whole, bare, palette = apart(image_type, clut_type, cluts)
    files = {
        "a.tm2": consoles.tim2(bare),
        "A.CL2": consoles.tim2(palette, magic=b"CLT2"),
        "b.bin": consoles.tim2(bare),
        "b.pal": consoles.tim2(palette[:19] + b"\0" + palette[20:]),
        "c.bin": b"junk" + consoles.tim2(palette, bare),
    }
    textures = list(gpudec.scan(write_tree(tmp_path, files)))
    assert [each.palette_bank_count for each in textures] == [cluts] * 3
    for decoded in decoder.decode_many(each.with_palette_bank(cluts - 1) for each in textures):
        assert np.array_equal(decoded.levels[0], gpudec.decode(whole.with_palette_bank(cluts - 1), alpha=decoded.alpha))


def test_the_search_finds_texels_without_a_clut_and_a_cl2():
    _, bare, palette = apart(5, 3, 1)
    blob = b"junk" + consoles.tim2(bare) + consoles.tim2(palette, magic=b"CLT2")
    assert gpudec.load(blob).needs_palette and len(gpudec.load_palette(blob)) == 256


def test_an_svr_keeps_its_svp_beside_a_cl2(tmp_path):
    cl2 = consoles.tim2(consoles.tim2_palette(4, 16), magic=b"CLT2")
    files = {"a.svr": build.svr(0x62), "a.svp": build.svp(16), "a.cl2": cl2, "a.tm2": consoles.tim2(apart(4, 3, 1)[1])}
    assert [each.palette.source[-3:] for each in gpudec.scan(write_tree(tmp_path, files))] == ["svp", "cl2"]


def test_a_palette_among_pictures_is_stored_and_recoloured(cli, tmp_path):
    _, bare, palette = apart(4, 1, 1)
    source = write_tree(tmp_path, {"a.tm2": consoles.tim2(palette, bare)}) / "a.tm2"
    cli("export", source, "--format=stored", "-o", tmp_path / "stored")
    assert (tmp_path / "stored/a.tm2/#0.cl2").read_bytes() == consoles.tim2(palette, magic=b"CLT2")
    red = np.full((16, 16, 4), (255, 0, 0, 255), np.uint8)
    Image.fromarray(red).save(tmp_path / "red.png")
    assert cli("replace", source, tmp_path / "red.png", "--update-palette", "-o", tmp_path / "b.tm2").status == 0
    assert np.array_equal(gpudec.decode(gpudec.load(tmp_path / "b.tm2")), red)
