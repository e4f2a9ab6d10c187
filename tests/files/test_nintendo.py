"""What the listed values of test_game_files.py do not show of Nintendo's and RenderWare's files."""

import json
import struct

import numpy as np
import pytest
from builders import build
from PIL import Image
from support import DATA, manifest, paint, scanned, tree

import gpudec
import gpudec.pillow

NINTENDO = DATA / "nintendo"
EXPECTED = json.loads((NINTENDO / "expected.json").read_text("utf-8"))
WITH_MAGIC = [
    NINTENDO / "tpl/every_format.tpl",
    NINTENDO / "tpl/wide_1120.tpl",
    NINTENDO / "j3d/shared.bmd",
    NINTENDO / "j3d/tex1_before_mdl3.bdl",
    NINTENDO / "brres/palettes.brres",
    DATA / "sega/txd/ps2_names.txd",
    DATA / "sega/txd/gc_palettes.txd",
]


def pictures(source):
    return [gpudec.decode(texture).tobytes() for texture in gpudec.scan(source)]


@pytest.mark.parametrize("path", [*WITH_MAGIC, NINTENDO / "rarc/plain.arc", NINTENDO / "u8/plain.arc"], ids=str)
def test_the_search_finds_it_at_any_alignment_and_goes_on(path):
    data = path.read_bytes()
    assert pictures(build.noise(1001) + data + bytes(7) + data + build.noise(99)) == pictures(path) * 2


def test_a_bti_is_known_by_filling_its_file_or_by_its_name_and_never_searched_for(tmp_path):
    data = (NINTENDO / "bti/mips.bti").read_bytes()
    assert len(pictures(data)) == 1
    assert not scanned(data + build.noise(64))[0] and not scanned(build.noise(2048) + data)[0]
    (tmp_path / "A.BTI").write_bytes(data + build.noise(64))
    assert pictures(tmp_path / "A.BTI") == pictures(data)
    (tmp_path / "A.BTI").write_bytes(data[:100])
    assert "truncated" in str(scanned(tmp_path / "A.BTI")[1][0])


@pytest.mark.parametrize("path", [*WITH_MAGIC, NINTENDO / "bti/c8.bti"], ids=str)
def test_pillow_opens_every_texture_as_a_frame(path):
    with Image.open(path) as image:
        frames = [image.seek(number) or np.asarray(image).tobytes() for number in range(image.n_frames)]
        assert (image.format, frames) == (path.suffix[1:].upper(), pictures(path))


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith(("bti/mip", "j3d/", "tpl/mips"))])
def test_dolphins_first_name_follows_the_stated_filter(cli, name):
    lines = cli("info", NINTENDO / name, "--json").out.splitlines()
    has_marker = ["_m_" in json.loads(line)["dolphin"][0] for line in lines]
    assert has_marker == [each["mip_filter"] for each in EXPECTED[name]["textures"]]


@pytest.mark.parametrize("name", ["j3d/shared.bmd", "tpl/shared_data.tpl"])
def test_an_edit_of_shared_data_says_so_and_spoils_no_other_palette(cli, tmp_path, name):
    before = list(gpudec.scan(NINTENDO / name))
    sharing = {each["index"] for each in EXPECTED[name]["textures"] if "shares" in each}
    assert sharing and all("shared_with" in before[index].metadata for index in sharing)
    for index in sharing:
        out, new = tmp_path / f"out{index}", tmp_path / f"new{index}"
        cli("export", NINTENDO / name, "-o", out, "--backend=cpu")
        path = out / next(each["output"] for each in manifest(out) if each.get("member") == before[index].member)
        edited = paint(path)
        result = cli("import", out, "-o", new)
        assert result.status == 0 and "shares its data with" in result.err
        after = list(gpudec.scan(new / tree(new)[0]))
        assert after[index].format == "gx_cmpr" or np.array_equal(gpudec.decode(after[index]), edited)
        for old, other in zip(before, after, strict=True):
            assert "shared_with" in old.metadata or old.to_bytes() == other.to_bytes()
            assert not old.palette_size or old.palette.to_bytes() == other.palette.to_bytes()


def test_one_picture_cannot_be_listed_without_end():
    count, image = 60_000, struct.pack(">HHII24x", 1024, 1024, 6, 480_064)
    table = struct.pack(">II", 480_012, 0) * count
    members, errors = scanned((b"\0\x20\xaf\x30" + struct.pack(">II", count, 12) + table + image).ljust(5 << 20, b"\0"))
    assert len(members) < 40 and "share the same bytes" in str(errors[0])


def test_a_gamecube_dictionary_says_that_a_texture_has_gained_alpha():
    texture = next(each for each in gpudec.scan(DATA / "sega/txd/gc_direct.txd") if each.format == "gx_rgb5a3")
    rgba, flag = gpudec.decode(texture).copy(), 28 + 24 + 103
    rgba[..., 3] = 255
    opaque = bytearray(texture.with_image(rgba).to_bytes())
    opaque[flag] = 0
    rgba[0, 0, 3] = 0
    assert gpudec.load(bytes(opaque)).with_image(rgba).to_bytes()[flag] == 1
