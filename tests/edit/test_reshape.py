"""--resize, and replace --format."""

import struct

import numpy as np
import pytest
from builders import build, pack
from PIL import Image
from support import DATA, manifest, or_grey, picture, tree, write_tree

import gpudec

SUFFIXES = (".svr", ".svm", ".tm2", ".pvr", ".pvm", ".pvz", ".gvr", ".gvm", ".3df", ".tpl", ".bti", ".txd")
FILES = [
    pytest.param(path, id=path.relative_to(DATA).as_posix())
    for path in sorted(DATA.rglob("*"))
    if path.suffix in SUFFIXES and "released" not in path.parts and not path.name.startswith(("ps2_", "pc_"))
]
# What may refuse a sound file: its console, its format, or its header.
LIMITS = ("it cannot be", "it can become", "shares its data")


def textures_in(path):
    return list(gpudec.scan(path, on_error=lambda error: None))


def doubled(texture):
    return gpudec.decode(or_grey(texture)).repeat(2, axis=0).repeat(2, axis=1)


def replace(cli, tmp_path, source, rgba, *flags):
    Image.fromarray(rgba).save(tmp_path / "new.png", compress_level=0)
    return cli("replace", source, tmp_path / "new.png", "-o", tmp_path / "new", "--overwrite", *flags)


@pytest.mark.parametrize("path", FILES)
def test_a_texture_of_twice_the_size_leaves_the_others_as_they_were(cli, tmp_path, path):
    old = textures_in(path)
    for number in {0, len(old) - 1} if old else ():
        texture, rgba = old[number], doubled(old[number])
        result = replace(cli, tmp_path, f"{path}::{texture.member}".removesuffix("::"), rgba, "--resize")
        if result.status:
            assert any(limit in result.err for limit in LIMITS), result.err
            continue
        assert "more memory" in result.out
        new = textures_in(tmp_path / "new")
        assert [each.member for each in new] == [each.member for each in old]
        assert [each.to_bytes() for each in new if each.member != texture.member] == [
            each.to_bytes() for each in old if each.member != texture.member
        ]
        resized = new[number]
        assert (resized.format, resized.level_count > 1) == (texture.format, texture.level_count > 1)
        for name in ("global_index", "comment", "mask"):
            assert resized.metadata.get(name) == texture.metadata.get(name)
        if resized.needs_palette and not texture.needs_palette:
            resized = resized.with_palette(texture.palette)
        error = np.abs(gpudec.decode(or_grey(resized)).astype(int) - rgba)
        is_lossy = any(word in texture.format for word in ("vq", "yuv", "cmpr", "yiq"))
        assert error.mean() < 8 if is_lossy else not error.any()


@pytest.mark.parametrize(
    ("name", "formats"),
    [
        ("a.svm", ["psmct32", "psmct16", "psmt8", "psmt4"]),
        ("a.tm2", ["psmct24", "psmt4", "psmct16", "psmt8"]),
        ("a.pvm", ["dc_vq_rgb565", "dc_argb4444", "dc_rgb565"]),
        ("a.gvm", ["gx_c8", "gx_cmpr", "gx_argb8888", "gx_c4"]),
        ("a.3df", ["p8", "argb8888", "rgb565"]),
        ("nintendo/tpl/mips.tpl", ["gx_c8", "gx_rgb565", "gx_c4"]),
        ("nintendo/bti/mips.bti", ["gx_c8", "gx_rgb565", "gx_c4"]),
        ("sega/txd/gc_mips.txd", ["gx_c8", "gx_rgb565", "gx_c4"]),
    ],
)
def test_another_format(cli, tmp_path, name, formats):
    source = tmp_path / name.rpartition("/")[2]
    if "/" in name:
        source.write_bytes((DATA / name).read_bytes())
    else:
        pictures = [tmp_path / f"{each}.png" for each in ("ab" if name.endswith("m") and "tm" not in name else "a")]
        for each in pictures:
            Image.new("RGB", (32, 32), "blue").save(each)
        assert cli("create", *pictures, "-o", source, "--mips", "--format", formats[-1]).status == 0
    for format in formats:
        first, *others = textures_in(source)
        rgba = np.full((first.height, first.width, 4), 255, np.uint8)
        rgba[:8, :, 1:3] = 0
        result = replace(
            cli, tmp_path, f"{source}::{first.member}".removesuffix("::"), rgba, "--format", format.upper()
        )
        assert result.status == 0, result.err
        source.write_bytes((tmp_path / "new").read_bytes())
        new, *new_others = textures_in(source)
        assert new.format == format and new.level_count > 1 and np.array_equal(gpudec.decode(new), rgba)
        assert [each.to_bytes() for each in new_others] == [each.to_bytes() for each in others]


def test_an_archives_table_follows_and_its_chunks_stay_aligned(cli, tmp_path):
    for name in "ab":
        Image.new("RGB", (16, 16), "blue").save(tmp_path / f"{name}.png")
    cli("create", tmp_path / "a.png", tmp_path / "b.png", "-o", tmp_path / "a.pvm", "--format=dc_rgb565")
    replace(cli, tmp_path, f"{tmp_path}/a.pvm::a", np.zeros((32, 128, 4), np.uint8), "--resize", "--format=dc_argb4444")
    old, new = (tmp_path / "a.pvm").read_bytes(), (tmp_path / "new").read_bytes()
    assert struct.unpack_from("<BBH", new, 12 + 30) == (2, 0x0D, 5 | 3 << 4)
    assert new.rindex(b"PVRT") % 32 == old.rindex(b"PVRT") % 32


def test_import_resizes_some_and_edits_others_in_one_compressed_archive(cli, tmp_path):
    svm = build.svm(*((name, build.svr(seed=ord(name))) for name in "abcd"))
    source, out = (
        write_tree(tmp_path, {"a.afs": pack.afs(("s", pack.prs(svm)), ("z", build.svr()))}) / "a.afs",
        tmp_path / "out",
    )
    cli("export", source, "-o", out, "--backend=cpu")
    wanted = {each["member"]: picture(out / each["output"]) for each in manifest(out)}
    wanted |= {"s/a": wanted["s/a"].repeat(8, 0).repeat(8, 1), "s/b": wanted["s/b"][::-1], "s/c": wanted["s/c"][:8, :8]}
    for each in manifest(out):
        Image.fromarray(wanted[each["member"]]).save(out / each["output"])
    refused = cli("import", out, "-o", tmp_path / "new")
    assert refused.status == 1 and refused.err.count("add --resize") == 2
    dry = cli("import", out, "-o", tmp_path / "new", "--resize", "--dry-run")
    assert "16,128 bytes more memory" in dry.out and "192 bytes less" in dry.out and "shifts 1 member" in dry.out
    assert not tree(tmp_path / "new") and cli("import", out, "-o", tmp_path / "new", "--resize").status == 0
    for texture in gpudec.scan(tmp_path / "new/a.afs"):
        assert np.array_equal(gpudec.decode(texture), wanted.pop(texture.member))
    assert not wanted


@pytest.mark.parametrize(
    ("data", "size", "flags", "cause"),
    [
        ((DATA / "sega/txd/ps2_padded.txd").read_bytes(), 256, [], "GS's memory"),
        ((DATA / "nintendo/j3d/shared.bmd").read_bytes(), 256, [], "its BMD file"),
        (build.svr(), 2048, [], "up to 1024"),
        (b"junk" + build.svr(), 32, [], "a plug-in for its archive"),
        (build.svr(), 16, ["--format=gx_cmpr"], "it can become psmt4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_give_their_reason(cli, tmp_path, data, size, flags, cause):
    source = write_tree(tmp_path, {"a": data}) / "a"
    member = textures_in(source)[0].member
    result = replace(
        cli, tmp_path, f"{source}::{member}".removesuffix("::"), np.zeros((size, size, 4), np.uint8), "--resize", *flags
    )
    assert result.status == 1 and cause in result.err and tree(tmp_path) == ["a", "new.png"]
