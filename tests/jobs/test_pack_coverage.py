"""Packs for textures that need more than their plain name: regions, small VQ, dumps, upscalers and DDS."""

import struct

import numpy as np
import pytest
from builders import build, consoles
from PIL import Image
from support import CORPUS, DATA, EXAMPLES, paint, picture, tree, write_tree
from xxhash import xxh3_64_intdigest

import gpudec
from gpudec._consoles.gamecube.dolphin import Dolphin
from gpudec._consoles.ps2.pcsx2 import Pcsx2
from gpudec._pictures.mips import chain_that_respects_alpha

TEXELS = bytes((7 * n + 3) & 255 for n in range(1 << 15))
PALETTE = gpudec.Palette.from_raw(bytes((13 * n + 5) & 255 for n in range(1024)), 256, "psmct32", order="csm1")


def pcsx2_names(width, height, format="psmt8"):
    texture = gpudec.Texture.from_raw(TEXELS, width, height, format)
    return Pcsx2().file_names((texture.with_palette(PALETTE) if format == "psmt8" else texture)._record)


def test_region_names():
    def rows(size):
        return f"{xxh3_64_intdigest(TEXELS[:size]):x}-67092c9a05cb2660"

    assert pcsx2_names(24, 10) == ["64556dc6b462a6cf-67092c9a05cb2660-r24x10-00001153.png"]
    assert pcsx2_names(24, 16) == [f"{rows(24 * 16)}-r24x0-00001153.png"]
    assert pcsx2_names(64, 24) == [f"{rows(64 * 24)}-r0x24-00001593.png"]  # no whole blocks, so only from a later row
    assert pcsx2_names(8, 24) == [f"{rows(8 * 24)}-r0x24-000014d3.png"]
    in_blocks, in_rows = pcsx2_names(64, 48)
    assert in_rows == f"{rows(64 * 48)}-r0x48-00001993.png" and in_blocks.endswith("-r0x48-00001993.png")


def test_24_bit_texels_take_their_alpha_from_texa():
    texture = gpudec.Texture.from_raw(bytes([1, 2, 3, 0, 0, 0]), 2, 1, "psmct24")._record
    for texa, alphas, bits in (("0,0,0x80", (0, 0), "80000041"), ("64,1,255", (64, 0), "ffa00041")):
        hashed, emulator = bytes([1, 2, 3, alphas[0], 0, 0, 0, alphas[1]]), Pcsx2().with_setting(texa)
        assert emulator.file_names(texture) == [f"{xxh3_64_intdigest(hashed):x}-{bits}.png"]
        assert emulator.as_it_loads(texture, np.array([[[1, 2, 3, 255], [0, 0, 0, 255]]], np.uint8)).tobytes() == hashed


def test_every_tim2_and_txd_that_the_rules_can_name_is_named():
    folders = [root / name for root in (DATA, CORPUS) if root for name in ("ps2", "sega")]
    textures = [each._record for folder in folders for each in gpudec.scan(folder, on_error=lambda error: None)]
    for texture in textures:
        if texture.layout.format.console == "ps2" and not Pcsx2().file_names(texture):
            palette = texture.palette
            is_odd = palette and (
                palette.clut.entry.name == "psmct24" or palette.clut.entry_count < texture.palette_size
            )
            assert texture.needs_palette or is_odd or max(texture.width, texture.height) > 1024


@pytest.fixture
def packer(cli, tmp_path):
    """Exports the files, and gives a function that packs."""

    def export(files, *flags):
        assert (
            cli("export", write_tree(tmp_path / "in", files), "-o", tmp_path / "out", "--backend=cpu", *flags).status
            == 0
        )
        return lambda emulator, *flags: cli(
            "pack", tmp_path / "out", "--for", emulator, "-o", tmp_path / "pack", *flags
        )

    return export


def enlarged(path, scale=2):
    large = picture(path).repeat(scale, axis=0).repeat(scale, axis=1)
    large[0, 0, 0] ^= 0x80
    Image.fromarray(large).save(path)
    return large


def test_small_vq_gets_its_older_name_unless_another_picture_has_it(packer, tmp_path):
    own, alike = (consoles.pvrt(0x10, 1, body=body) for body in (TEXELS, TEXELS[:100] + bytes(999)))
    other = consoles.pvrt(0x11, 1, body=TEXELS)
    pack = packer({"a.pvr": own, "b.pvr": alike, "c.pvr": other, "copy.pvr": other})
    for name in "ac":
        Image.new("RGBA", (16, 16), "red").save(tmp_path / f"out/{name}.png")
    result = pack("flycast")
    assert tree(tmp_path / "pack") == ["2b5d2dac.png"] and "another texture's too; run the game" in result.err


def test_a_stride_texture_is_padded_and_then_flipped(packer, tmp_path):
    pack = packer({"a.pvr": consoles.pvrt(0x0B, 1, 96, 32)})
    large = enlarged(tmp_path / "out/a.png")
    pack("flycast")
    packed = picture(tmp_path / "pack" / tree(tmp_path / "pack")[0])
    assert packed.shape == (64, 256, 4) and np.array_equal(packed[::-1, :192], large)


def test_mips_do_not_bleed_hidden_colours():
    rgba = np.array([[[255, 0, 0, 255], [0, 255, 0, 0], [9, 9, 9, 0], [9, 9, 9, 0]]] * 2, np.uint8)
    assert [level.tolist() for level in chain_that_respects_alpha(rgba)[1:]] == [
        [[[255, 0, 0, 128], [9, 9, 9, 0]]],
        [[[255, 0, 0, 64]]],
    ]


def test_dolphin_gets_both_names_and_intensity_for_alpha(packer, tmp_path):
    pack = packer({"a.gvr": consoles.gvrt(1, 8, 8)})
    Image.fromarray(np.array([[10, 250]] * 2, np.uint8)).save(tmp_path / "out/a.png")
    assert pack("dolphin").out == "1 picture for Dolphin: 4 files written\n"
    names = tree(tmp_path / "pack")
    assert sorted(("_m_" in name, "_mip1" in name) for name in names) == [
        (False, False),
        (False, True),
        (True, False),
        (True, True),
    ]
    for name in names:
        assert picture(tmp_path / "pack" / name)[0].tolist() == (
            [[130] * 4] if "_mip1" in name else [[10] * 4, [250] * 4]
        )


def test_a_grey_export_is_packed_only_if_it_is_edited(packer, tmp_path):
    pack = packer({"a.gvr": consoles.gvrt(9, 8, 4, 0x02)})
    assert "would turn the game's grey" in pack("dolphin", "--all").err and not tree(tmp_path / "pack")
    paint(tmp_path / "out/a.png")
    assert "exported grey" in pack("dolphin").err and all("_$_" in name for name in tree(tmp_path / "pack"))
    dump = tree(tmp_path / "pack")[0].replace("$", "0123456789abcdef")
    assert "1 of 1 dump matched" in pack("dolphin", "--dumps", write_tree(tmp_path / "dumps", {dump: b""})).out


def test_a_second_run_writes_only_what_changed_and_leaves_nothing_stale(packer, tmp_path):
    pack = packer({"a.gvr": consoles.gvrt(5, 8, 8), "b.gvr": consoles.gvrt(4, 8, 8)})
    enlarged(tmp_path / "out/a.png", 4)
    assert "20 files written" in pack("dolphin", "--all").out
    assert "0 files written, 20 unchanged" in pack("dolphin", "--all", "--overwrite").out
    Image.new("RGBA", (4, 4), "red").save(tmp_path / "out/a.png")
    assert "0 files written, 20 existing kept" in pack("dolphin", "--all").out
    assert (
        "6 files written, 8 unchanged" in pack("dolphin", "--all", "--overwrite").out
        and len(tree(tmp_path / "pack")) == 14
    )
    assert "0 files written" in pack("dolphin", "--all", "--format=dds").out
    pack("dolphin", "--all", "--format=dds", "--overwrite")
    assert [name[-4:] for name in tree(tmp_path / "pack")] == [".dds"] * 4


@pytest.mark.parametrize(("side", "is_bc7"), [(64, True), (30, False)])
def test_dds_is_bc7_with_mips_where_its_sides_allow(packer, tmp_path, side, is_bc7):
    pack = packer({"a.svr": build.svr(0x60, 9)})
    Image.new("RGBA", (side, side), (200, 100, 50, 255)).save(tmp_path / "out/a.png")
    assert "cannot load DDS" in pack("flycast", "--format=dds").err and pack("pcsx2", "--format=dds").status == 0
    (path,) = (tmp_path / "pack").iterdir()
    data = path.read_bytes()
    assert struct.unpack_from("<I", data, 28) == (side.bit_length(),) and (data[128:132] == b"b\0\0\0") == is_bc7
    assert np.abs(picture(path).astype(int) - (200, 100, 50, 0x80)).max() <= 1


def save_dumps(folder, dumps):
    folder.mkdir(exist_ok=True)
    for name, rgba in dumps.items():
        Image.fromarray(np.ascontiguousarray(rgba)).save(folder / name)
    return folder


def padded_with_noise(rgba, width, height):
    dump = np.frombuffer(build.noise(4 * width * height, 9), np.uint8).reshape(height, width, 4).copy()
    dump[: rgba.shape[0], : rgba.shape[1]] = rgba
    return dump


def tim2(width, height, seed, format="psmct32", mips=False):
    rgba = np.frombuffer(build.noise(4 * width * height, seed), np.uint8).reshape(height, width, 4)
    return gpudec.Texture.from_image(rgba, "tim2", format, mips=mips)


def test_dumps_match_by_pixels_and_get_the_edit_cropped_or_padded(packer, tmp_path):
    odd, atlas, short = tim2(40, 24, 1), tim2(64, 64, 2, "psmt8", mips=True), tim2(24, 24, 3, "psmct16")
    pack = packer({"odd.tm2": odd.to_bytes(), "atlas.tm2": atlas.to_bytes(), "short.tm2": short.to_bytes()})
    raw = {
        name: gpudec.decode(each, alpha="raw") for name, each in {"odd": odd, "atlas": atlas, "short": short}.items()
    }
    dumps = {
        "a0000001-00001580.png": padded_with_noise(raw["odd"], 64, 32),
        "a0000002-r16x0-00001580.png": padded_with_noise(raw["odd"][:, 8:24], 16, 32),
        "a0000003-b0000003-r20x10-00001993.png": raw["atlas"][30:40, 7:27],
        "a0000004-b0000003-00001553.png": gpudec.decode(atlas, level=1, alpha="raw"),
        "a0000005-40001542.png": padded_with_noise(raw["short"] & 0xF8, 32, 32),
        "a0000006-00001580.png": padded_with_noise(raw["odd"][1:], 64, 32) ^ 1,
        "a0000007-r20x10-00001980.png": raw["atlas"][30:40, 7:27],  # of another PSM
    }
    large = {name: enlarged(tmp_path / f"out/{name}.png")[..., :3] for name in raw}
    result = pack("pcsx2", "--dumps", save_dumps(tmp_path / "dumps", dumps))
    assert "5 of 7 dumps matched, 5 of those only by their pixels" in result.out
    assert [line.split()[0][-21:] for line in result.out.splitlines() if "matches nothing" in line] == [
        name[-21:] for name in list(dumps)[5:]
    ]
    padded, mixed, cropped, lower, widened = (picture(tmp_path / "pack" / name) for name in list(dumps)[:5])
    assert np.array_equal(padded[:48, :80, :3], large["odd"]) and padded.shape == (64, 128, 4)
    assert np.array_equal(padded[48::2, ::2], dumps["a0000001-00001580.png"][24:])
    assert np.array_equal(mixed[:48, :, :3], large["odd"][:, 16:48]) and mixed.shape == (64, 32, 4)
    assert np.array_equal(cropped[..., :3], large["atlas"][60:80, 14:54]) and np.array_equal(
        lower[..., :3], large["atlas"]
    )
    assert np.array_equal(widened[:48, :48, :3], large["short"]) and widened[:48, :48, 3].max() == 0x40


def test_flat_colours_and_near_copies_get_no_wrong_match(packer, tmp_path):
    base = gpudec.decode(tim2(32, 32, 1), alpha="scaled")
    near, flat = base.copy(), np.full((32, 32, 4), 255, np.uint8)
    near[31, 31, 0] ^= 1
    textures = {
        name: gpudec.Texture.from_image(rgba, "tim2", "psmct32")
        for name, rgba in {"a": base, "b": near, "c": flat}.items()
    }
    pack = packer({f"{name}.tm2": each.to_bytes() for name, each in textures.items()})
    a, b, c = (gpudec.decode(each, alpha="raw") for each in textures.values())
    dumps = {
        "a0000001-00001540.png": b,
        "a0000002-r16x16-00001540.png": a[16:, 16:],
        "a0000003-r16x16-00001540.png": a[:16, :16],
    }
    dumps |= {"a0000004-00001540.png": c, "a0000005-r16x16-00001540.png": c[:16, :16]}
    result = pack("pcsx2", "--all", "--dumps", save_dumps(tmp_path / "dumps", dumps))
    assert {name: picture(tmp_path / "pack" / name).tobytes() for name in tree(tmp_path / "pack") if name in dumps} == {
        name: dumps[name].tobytes() for name in list(dumps)[:2]
    }
    assert result.out.count("fits several") == 1 and result.out.count("matches nothing") == 2


def test_a_flycast_dump_reaches_a_texture_that_has_no_name(packer, tmp_path):
    data = consoles.pvrt(0x0B, 1, 96, 24)
    pack = packer({"a.pvr": data})
    large = enlarged(tmp_path / "out/a.png")
    assert "--dumps" in pack("flycast").err
    dumps = save_dumps(
        tmp_path / "dumps", {"1234abcd.png": padded_with_noise(gpudec.decode(gpudec.load(data)), 128, 32)[::-1]}
    )
    assert pack("flycast", "--dumps", dumps).err == ""
    assert np.array_equal(picture(tmp_path / "pack/1234abcd.png")[::-1][:48, :192], large)


def smooth(seed, width=32, height=32):
    small = np.frombuffer(build.noise(64, seed), np.uint8).reshape(4, 4, 4)
    rgba = np.array(Image.fromarray(small[..., :3]).resize((width, height), Image.Resampling.BICUBIC).convert("RGBA"))
    rgba[:4, :, 3] = 0
    return gpudec.Texture.from_image(rgba, "gvr", "gx_argb8888").to_bytes()


def upscale(source, target, scale=2.5):
    target.parent.mkdir(parents=True, exist_ok=True)
    rgb = Image.fromarray(picture(source)[..., :3])
    rgb.resize((int(rgb.width * scale), int(rgb.height * scale)), Image.Resampling.LANCZOS).save(target)


def packed_for(tmp_path, source):
    texture = gpudec.load(tmp_path / "in" / source)._record
    return picture(tmp_path / "pack" / Dolphin().file_names(texture)[0])


@pytest.mark.parametrize(
    "name",
    [
        "wall_out.png",
        "WALL.webp",
        "wall.png.jpg",
        "wall_upscayl_4x_realesrgan-x4plus.png",
        "upscayl_png_model_4x/wall.png",
        "wall-gigapixel-standard v2-2x.jpeg",
        "wall(CUnet)(noise_scale)(Level1)(x2.000000).png",
        "stage/wall.tga",
    ],
)
def test_an_upscalers_picture_is_found_and_gets_its_alpha_back(packer, tmp_path, name):
    pack = packer({"stage/wall.gvr": smooth(1), "stage/wal.gvr": smooth(2)})
    upscale(tmp_path / "out/stage/wall.png", tmp_path / "out/results" / name)
    result = pack("dolphin", "--from", tmp_path / "out/results")
    packed = packed_for(tmp_path, "stage/wall.gvr")
    assert (result.err, result.out[:9], packed.shape) == ("", "1 picture", (80, 80, 4))
    assert packed[:8, :, 3].max() == 0 and packed[12:, :, 3].min() == 255


def test_a_name_that_fits_two_pictures_is_settled_by_path_then_by_pixels_or_refused(packer, tmp_path):
    files = {
        "a/x.gvr": smooth(1),
        "b/x.gvr": smooth(2),
        "a/y.gvr": smooth(3),
        "b/y.gvr": smooth(4),
        "a/z.gvr": smooth(5),
        "b/z.gvr": smooth(6),
    }
    pack = packer(files | {"w.gvr": smooth(7), "w_out.gvr": smooth(8), "long.gvr": smooth(9, 64, 8)}, "--mips")
    results = tmp_path / "results"
    upscale(tmp_path / "out/b/x.png", results / "x_out.png", 2)
    upscale(tmp_path / "out/b/y.png", results / "a/y.png", 3)  # its path wins
    upscale(tmp_path / "out/w.png", results / "w_out.png", 4)
    for name in ("z_out.png", "long_out.png", "other.png"):
        Image.new("RGB", (64, 64), "red").save(results / name)
    result = pack("dolphin", "--from", results)
    assert [packed_for(tmp_path, name).shape[0] for name in ("b/x.gvr", "a/y.gvr", "w.gvr")] == [64, 96, 128]
    assert result.out.startswith("3 pictures") and "keep their folders: z_out.png" in result.err
    assert "aspect: long_out.png, other.png" in result.err


def test_the_mips_that_a_killed_run_left_are_made_again(packer, tmp_path):
    pack = packer({"a.gvr": consoles.gvrt(5, 8, 8)})
    pack("dolphin", "--all")
    whole = {name: (tmp_path / "pack" / name).read_bytes() for name in tree(tmp_path / "pack")}
    main, mip, *_ = whole
    (tmp_path / "pack" / main).unlink()
    (tmp_path / "pack" / mip).write_bytes(b"")
    assert "2 files written" in pack("dolphin", "--all").out
    assert {name: (tmp_path / "pack" / name).read_bytes() for name in tree(tmp_path / "pack")} == whole


def test_a_dry_run_counts_what_would_be_written(cli, tmp_path):
    cli("export", EXAMPLES, "-o", tmp_path / "out")
    command = "pack", tmp_path / "out", "--for=pcsx2", "--all", "-o", tmp_path / "pack"
    dry = cli(*command, "--dry-run")
    assert "would be written" in dry.out and not (tmp_path / "pack").exists()
    assert dry.out.replace("would be ", "") == cli(*command).out
    spoilt = next((tmp_path / "pack").iterdir())
    spoilt.write_bytes(b"mine")
    assert "1 file would be written" in cli(*command, "--dry-run", "--overwrite").out and spoilt.read_bytes() == b"mine"
