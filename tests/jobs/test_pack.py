"""Texture packs, patch files, dry runs, and textures as they are stored."""

import random
import shutil
import struct
import zlib

import numpy as np
import pytest
from builders import build, consoles, discs, pack
from PIL import Image
from support import CORPUS, DATA, paint, picture, run, tree, unavailable, write_tree
from xxhash import xxh3_64_intdigest, xxh32_intdigest

import gpudec
from gpudec._consoles.ps2.pcsx2 import Pcsx2
from gpudec._consoles.registry import emulators
from gpudec._core.changes import Change, Edited
from gpudec._core.span import Span
from gpudec._edit import xdelta

TEXELS = bytes((7 * n + 3) & 255 for n in range(4096))
COLOURS = bytes((13 * n + 5) & 255 for n in range(512))
PVP = build.chunk(b"PVPL", struct.pack("<H4xH", 2, 256) + COLOURS)


def names_of(emulator, texture):
    return emulators()[emulator].file_names(texture._record)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ((0x01, 1, 16, 16), "750eb127"), ((0x02, 0, 16, 16), "e1af3d1c"), ((0x04, 2, 32, 32), "7d776a7f"),
        ((0x09, 1, 32, 8), "710eb127"), ((0x05, 2, 16, 16), "99a20b8"), ((0x08, 2, 16, 16), "d93614f3"),
    ],
)  # fmt: skip
def test_flycasts_own_values(header, name):
    texture = gpudec.load(consoles.pvrt(*header, body=TEXELS))
    texture = texture.with_palette(gpudec.load_palette(PVP)) if texture.needs_palette else texture
    assert names_of("flycast", texture)[0] == f"{name}.png"


@pytest.mark.parametrize(
    ("header", "palette", "name"),
    [
        ((14, 16, 16, 0x01), b"", "tex1_16x16_m_46fbcfbf0150793f_14"),
        ((5, 10, 6, 0), b"", "tex1_10x6_20eb3632e61275f5_5"),
        ((8, 8, 8, 0x28), COLOURS[:32], "tex1_8x8_23c3c17ef790fd97_41a8e95f7fcbd612_8"),
        ((9, 8, 4, 0x28), COLOURS, "tex1_8x4_23c3c17ef790fd97_5557f762a0683783_9"),
        ((9, 8, 4, 0x02), b"", "tex1_8x4_23c3c17ef790fd97_$_9"),
    ],
)
def test_dolphins_own_values(header, palette, name):
    assert names_of("dolphin", gpudec.load(consoles.gvrt(*header, body=palette + TEXELS)))[0] == f"{name}.png"


def test_16_bit_colours_are_widened_by_texa():
    texture = gpudec.load(build.svr(0x60, 8, 4, 1, body=struct.pack("<4H", 0x801F, 0x03E0, 0, 0x8000)))._record
    for texa, alphas, bits in (("0,0,0x80", (128, 0, 0, 128), "80000082"), ("64,1,255", (255, 64, 0, 255), "ffa00082")):
        rgba = np.c_[[(248, 0, 0), (0, 248, 0), (0, 0, 0), (0, 0, 0)], alphas].astype(np.uint8)
        assert Pcsx2().with_setting(texa).file_names(texture) == [f"{xxh3_64_intdigest(rgba.tobytes()):x}-{bits}.png"]


FILES = {
    "a.svr": build.svr(0x6D, 9, 32, 32, 3),
    "copy.svr": build.svr(0x6D, 9, 32, 32, 3),
    "short.svr": build.svr(0x60, 8),
    "short_palette.svr": build.svr(0x6A, 8),
    "kits.tm2": consoles.tim2(consoles.tim2_picture(4, cluts=2)),
    "d.pvr": consoles.pvrt(),
    "g.gvr": consoles.gvrt(),
}


@pytest.fixture
def exported(cli, tmp_path):
    assert cli("export", write_tree(tmp_path / "in", FILES), "-o", tmp_path / "out").status == 0
    return tmp_path / "out"


def enlarge(path):
    large = picture(path).repeat(3, axis=0).repeat(3, axis=1)
    Image.fromarray(large).save(path)
    return large


def test_edited_pictures_of_any_size_get_each_emulators_names_and_ways(cli, tmp_path, exported):
    large = {name: enlarge(exported / f"{name}.png") for name in ("copy", "d", "g")}
    Image.fromarray(picture(exported / "short.png")).save(exported / "short.png")  # other bytes, but no edit
    large["copy"][..., 3] = (large["copy"][..., 3].astype(int) + 1) // 2
    expected = {
        "pcsx2": ("copy.svr", large["copy"], 4),
        "flycast": ("d.pvr", large["d"][::-1], 1),
        "dolphin": ("g.gvr", large["g"], 2),
    }
    for emulator, (source, rgba, count) in expected.items():
        result = cli("pack", exported, "--for", emulator, "-o", tmp_path / emulator)
        names = [name for name in tree(tmp_path / emulator) if "_mip" not in name]
        assert result.status == 0 and result.err.count("; pack it with --for") == 2 and len(names) == count
        for name in names:
            assert np.array_equal(picture(tmp_path / emulator / name), rgba)
            assert source in cli("info", tmp_path / "in", "--only", name).out


@pytest.mark.parametrize("jobs", [1, 2])
def test_all_of_them_and_a_second_run(cli, tmp_path, exported, monkeypatch, jobs):
    monkeypatch.setattr("gpudec._jobs.texture_pack.calls._SOURCES_IN_A_CALL", 1)
    command, out = ("pack", exported, "--for=pcsx2", "--all", "-j", jobs, "-o", tmp_path / "pack"), tmp_path / "pack"
    enlarge(exported / "copy.png")
    assert "8 files written, 1 duplicate, 2 skipped" in cli(*command).out
    assert picture(out / names_of("pcsx2", gpudec.load(FILES["a.svr"]))[0]).shape == (96, 96, 4)
    assert set(picture(out / names_of("pcsx2", gpudec.load(FILES["short.svr"]))[0])[..., 3].flat) == {0, 0x80}

    enlarge(exported / "kits.png")
    (out / ".gpudec-1-1.part").touch()
    result = cli(*command)
    assert "0 files written, 8 existing kept" in result.out and "2 existing files kept, though different" in result.err
    assert "2 files written, 6 unchanged" in cli(*command, "--overwrite").out and len(tree(out)) == 8
    kits = gpudec.load(FILES["kits.tm2"])
    away = kits.with_palette(kits.palettes[1])
    assert np.array_equal(picture(out / names_of("pcsx2", away)[0])[::3, ::3, :3], gpudec.decode(away)[..., :3])


@pytest.mark.parametrize("dumped", ["short.svr", "short_palette.svr"])
def test_texa_is_learnt_from_dumps(cli, tmp_path, exported, dumped):
    game = Pcsx2().with_setting("0x80,0,0x7f")
    names = {name: game.file_names(gpudec.load(FILES[name])._record)[0] for name in ("short.svr", "short_palette.svr")}
    dumps = write_tree(tmp_path / "dumps", {names[dumped].upper(): b"", "123456789-00001980.png": b"", "x.txt": b""})
    result = cli("pack", exported, "--for=pcsx2", "--all", "--dumps", dumps, "-o", tmp_path / "pack")
    assert "1 of 2 dumps matched" in result.out and "TEXA 0x80,0,0x7f" in result.out
    assert set(names.values()) <= set(tree(tmp_path / "pack"))
    assert set(picture(tmp_path / "pack" / names["short.svr"])[..., 3].flat) == {0x80, 0x7F}
    assert dumped in cli("info", tmp_path / "in", "--only", names[dumped]).out
    assert "TA0,AEM,TA1" in cli("pack", exported, "--for=pcsx2", "--texa=1,2", "-o", tmp_path / "pack").err


def test_a_pcsx2_export_of_16_bit_colours_imports_and_packs(cli, tmp_path):
    source, out = write_tree(tmp_path / "in", {"a.svr": FILES["short_palette.svr"]}), tmp_path / "out"
    cli("export", source, "-o", out, "--format=pcsx2")
    (name,) = tree(out)
    edited = paint(out / name)
    assert "exact" in cli("import", out, "-o", tmp_path / "new").out
    assert gpudec.load(tmp_path / "new/a.svr").palette.to_bytes() == gpudec.load(source).palette.to_bytes()
    cli("pack", out, "--for=pcsx2", "-o", tmp_path / "pack")
    assert np.array_equal(picture(tmp_path / "pack" / name.rpartition("/")[2]), edited)


@pytest.mark.skipif(not CORPUS, reason="GPUDEC_CORPUS is not set")
def test_nearly_all_real_svrs_get_a_name(cli, tmp_path):
    cli("export", CORPUS / "public/svr", "-o", tmp_path / "out")
    result = cli("pack", tmp_path / "out", "--for=pcsx2", "--all", "-o", tmp_path / "pack")
    assert int(result.out.split()[0]) >= 85


def test_a_literal_patch():
    patch = xdelta.from_changes(Span.from_bytes(b"abcdefgh"), Edited([Change(3, b"XY")], 8))
    assert patch == bytes.fromhex("D6C3C40000 05 08 00 13 08 00 020602 0D94030D 5859 130301021303 0005")


DISC = pack.iso(("A.SVR", build.svr()), ("PAD", bytes(30_000)), ("B.PRS", pack.prs(build.flat_chain((1, 2, 3)))))
CUE = b'FILE "a.bin" BINARY\n TRACK 01 MODE2/2352\n INDEX 01 00:00:00\nFILE "b.bin" BINARY\n TRACK 02 AUDIO\n'
SOURCES = {
    "iso": ({"a.iso": DISC}, "a.iso", None),
    "track": ({"a.bin": discs.sectors(DISC)}, "a.bin", None),
    "sheet": (
        {"a.cue": CUE + b" INDEX 01 00:00:00\n", "a.bin": discs.sectors(DISC), "b.bin": bytes(2352)},
        "a.bin",
        None,
    ),
    "cso": ({"a.cso": discs.cso(DISC)}, "a.iso", DISC),
    "pvz": ({"a.pvz": consoles.pvz(consoles.indexed(consoles.pvrt(body=bytes(512))))}, "a.pvz", None),
}


@pytest.mark.parametrize(("files", "name", "plain"), SOURCES.values(), ids=SOURCES)
@pytest.mark.posix("xdelta3")
def test_xdelta3_applies_a_patch(cli, tmp_path, monkeypatch, files, name, plain):
    if not shutil.which("xdelta3"):
        unavailable("needs xdelta3")
    monkeypatch.setattr(xdelta, "WINDOW", 30 if name == "a.pvz" else 7000)
    out, patches = tmp_path / "out", tmp_path / "patches"
    cli("export", write_tree(tmp_path / "in", files), "-o", out)
    for path in out.rglob("*.png"):
        edited = picture(path).copy()
        edited[:4, :8, :3] = np.frombuffer(build.noise(96), np.uint8).reshape(4, 8, 3)
        Image.fromarray(edited).save(path)
    dry = cli("import", out, "-o", patches, "--patch", "--dry-run")
    assert dry.status == 0 and f"would write {patches / name}.xdelta" in dry.out and not patches.exists()
    assert cli("import", out, "-o", patches, "--patch").status == cli("import", out, "-o", tmp_path / "new").status == 0
    assert tree(patches) == [f"{name}.xdelta"]

    def applied(old):
        (tmp_path / "old").write_bytes(old)
        result = run("xdelta3", "-dfs", tmp_path / "old", patches / f"{name}.xdelta", tmp_path / "applied")
        return result.returncode == 0 and (tmp_path / "applied").read_bytes()

    assert applied(plain or files[name]) == (tmp_path / "new" / name).read_bytes()
    assert not applied(b"?" + (plain or files[name])[1:])


def test_a_dry_run_reports_what_an_import_would(cli, tmp_path, exported):
    paint(exported / "a.png")
    enlarge(exported / "d.png")
    dry = cli("import", exported, "-o", tmp_path / "new", "--dry-run")
    assert not (tmp_path / "new").exists()
    real = cli("import", exported, "-o", tmp_path / "new")
    assert (dry.status, dry.err, dry.out.splitlines()[0]) == (1, real.err, real.out.splitlines()[0])


def test_stored_files(cli, tmp_path):
    two = consoles.tim2(consoles.tim2_picture(), consoles.tim2_picture(seed=1))
    members = {"kit.svr": build.svr(0x62), "kit.svp": build.svp(16), "d.bin": consoles.pvrt(), "e.3df": build.glide()}
    files = {"p.afs": pack.afs(*[(name, pack.prs(data)) for name, data in members.items()]), "two.tm2": two}
    source = write_tree(tmp_path, {**files, "a.svm": build.svm(("water", build.pvrt()))})
    before, out = list(gpudec.scan(source)), source / "stored"
    assert cli("export", source, "-o", out, "--format=stored").status == 0
    expected = {name.replace(".bin", ".pvr"): data for name, data in members.items()}
    assert {name: (out / "p.afs" / name).read_bytes() for name in tree(out / "p.afs")} == expected
    pictures = [sorted(gpudec.decode(each).tobytes() for each in found) for found in (before, gpudec.scan(out))]
    assert pictures[0] == pictures[1] and tree(out / "two.tm2") == ["#0.tm2", "#1.tm2"]
    assert " 0 files written" in cli("export", source, "-o", out, "--format=stored").out


@pytest.mark.parametrize(("data_format", "name"), [(0x10, "b64919e3"), (0x11, "2b5d2dac")])
def test_only_takes_flycasts_older_name_of_small_vq(cli, tmp_path, data_format, name):
    write_tree(tmp_path, {"a.pvr": consoles.pvrt(data_format, 1, body=TEXELS), "b.pvr": consoles.pvrt(data_format)})
    assert cli("info", tmp_path, "--only", f"{name}.png").out.split()[-1].endswith("a.pvr")


def test_flycasts_older_vq_names_come_behind_the_present_one(cli, tmp_path):
    source = write_tree(tmp_path, {"a.pvr": consoles.pvrt(3, 1, 64, 64, body=TEXELS)}) / "a.pvr"
    older = xxh32_intdigest(TEXELS[:512], 7)
    present, *others = names_of("flycast", gpudec.load(source))
    assert others == [f"{older ^ 0x48000000:x}.png", f"{older:x}.png"]
    cli("export", source, "--only", others[1], "-o", tmp_path / "out")
    cli("pack", tmp_path / "out", "--all", "--for=flycast", "-o", tmp_path / "pack")
    assert tree(tmp_path / "pack") == [present]


def test_textures_that_share_a_name_count_once_and_an_edit_beats_a_picture_that_was_only_saved(cli, tmp_path):
    write_tree(tmp_path / "game", dict.fromkeys(("a.pvr", "b.pvr", "c.pvr"), consoles.pvrt()))
    cli("export", tmp_path / "game", "-o", tmp_path / "out")
    Image.fromarray(picture(tmp_path / "out/a.png")).save(tmp_path / "out/a.png")
    edited = paint(tmp_path / "out/b.png")
    result = cli("pack", tmp_path / "out", "--all", "--for=flycast", "-o", tmp_path / "pack")
    assert result.out == "1 picture for Flycast: 1 file written, 2 duplicates\n"
    assert np.array_equal(picture(tmp_path / "pack" / tree(tmp_path / "pack")[0])[::-1], edited)


def test_a_banks_own_edit_beats_anothers_recoloured(cli, tmp_path):
    data = consoles.tim2(consoles.tim2_picture(4, cluts=3))
    cli("export", write_tree(tmp_path, {"a.tm2": data}) / "a.tm2", "--palette-bank=all", "-o", tmp_path / "out")
    for name, colour in (("a.png", "red"), ("a.bank2.png", "blue")):
        Image.new("RGBA", (32, 32), colour).save(tmp_path / "out" / name)
    assert cli("pack", tmp_path / "out", "--for=pcsx2", "-o", tmp_path / "pack").err == ""
    name = names_of("pcsx2", gpudec.load(data).with_palette_bank(2))[0]
    assert len(tree(tmp_path / "pack")) == 3 and (picture(tmp_path / "pack" / name)[..., :3] == (0, 0, 255)).all()


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_patch_comes_with_its_sources_checksum_and_says_what_it_holds(cli, tmp_path, is_compressed):
    data = pack.afs(("a", pack.prs(build.svr()) if is_compressed else build.svr()))
    cli("export", write_tree(tmp_path, {"x.afs": data}) / "x.afs", "-o", tmp_path / "out")
    paint(tmp_path / "out/x.afs/a.png")
    result = cli("import", tmp_path / "out", "--patch", "-o", tmp_path / "new")
    assert f"x.afs must be {len(data):,} bytes with the CRC-32 {zlib.crc32(data):08x}" in result.out
    assert ("holds the game's own data" in result.out) == is_compressed


def test_a_patch_for_a_gd_roms_chd_says_which_image_it_fits(cli, tmp_path):
    if not shutil.which("chdman"):
        unavailable("needs chdman")
    chd = DATA / "discs/gd_from_gdi.chd"
    cli("export", chd, "-o", tmp_path / "out")
    Image.new("RGBA", picture(path := next((tmp_path / "out").rglob("*.png"))).shape[1::-1]).save(path)
    result = cli("import", tmp_path / "out", "--patch", "-o", tmp_path / "new")
    assert "as a GDI, not to Redump's" in result.out
    run("chdman", "extractcd", "-i", chd, "-o", tmp_path / "gd_from_gdi.gdi")
    (patch,) = tree(tmp_path / "new")
    assert f"{zlib.crc32((tmp_path / patch.removesuffix('.xdelta')).read_bytes()):08x}" in result.out


def test_many_changes_across_windows(tmp_path, monkeypatch):
    if not shutil.which("xdelta3"):
        unavailable("needs xdelta3")
    monkeypatch.setattr(xdelta, "WINDOW", 1000)
    old, rng = build.noise(9500), random.Random(0)
    for size in (9500, 7000, 12000):
        new = bytes(byte if rng.random() < 0.8 else 0 for byte in old.ljust(size, b"x")[:size])
        changes = [Change(at, new[at : at + rng.randrange(1500)]) for at in rng.sample(range(size), 9)]
        edited = Edited([*changes, Change(9500, new[9500:])], size)
        write_tree(tmp_path, {"old": old, "patch": xdelta.from_changes(Span.from_bytes(old), edited)})
        run("xdelta3", "-d", "-f", "-s", tmp_path / "old", tmp_path / "patch", tmp_path / "new")
        assert (tmp_path / "new").read_bytes() == edited.applied_to(Span.from_bytes(old)).read(0, size)
