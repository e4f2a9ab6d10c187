"""What is particular to the Dreamcast's and the GameCube's files."""

import struct

import numpy as np
import pytest
from builders import build, consoles, pack
from PIL import Image
from support import paint, picture, scanned, tree, write_tree

import gpudec

PVR, GVR, TIM2 = (
    consoles.indexed(consoles.pvrt()),
    consoles.indexed(consoles.gvrt()),
    consoles.tim2(consoles.tim2_picture()),
)
FLAT_PVR = consoles.indexed(consoles.pvrt(9, 1, 32, 32, body=b"\x12\x34" * 1000 + build.noise(48)))


def smooth(side):
    y, x = np.mgrid[:side, :side] * 255 // side
    return np.dstack([x, y, (x + y) // 2, np.full_like(x, 255)]).astype(np.uint8)


def psnr(a, b):
    return 10 * np.log10(255**2 / np.square(a.astype(float) - b).mean())


def test_yuv_rounds_toward_zero(decoder):
    texture = gpudec.load(consoles.pvrt(9, 3, 2, 1, body=bytes([127, 100, 125, 200])))  # u is -1 and v is -3
    assert decoder.decode(texture).levels[0].tolist() == [[[96, 102, 99, 255], [196, 202, 199, 255]]]


def test_cmpr_blends_by_eighths_and_keeps_the_hidden_colour(decoder):
    blocks = b"\xff\xff\0\0" + b"\x1b" * 4 + b"\0\0\xff\xff" + b"\x1b" * 4 + bytes(16)
    row = decoder.decode(gpudec.load(consoles.gvrt(14, 8, 1, body=blocks))).levels[0][0]
    assert row[:, 0].tolist() == [255, 0, 159, 95, 0, 255, 127, 127] and row[:, 3].tolist() == [255] * 7 + [0]


@pytest.mark.parametrize(
    ("data", "least"),
    [
        (consoles.pvrt(4, 1, 128, 128), 33),
        (consoles.pvrt(4, 3, 128, 128), 33),
        (consoles.pvrt(2, 3, 128, 128), 43),
        (consoles.gvrt(14, 128, 128, 1), 39),
    ],
    ids=["vq", "vq yuv", "yuv", "cmpr"],
)
def test_a_new_picture_in_a_lossy_format(data, least):
    texture = gpudec.load(data).with_image(smooth(128))
    assert psnr(gpudec.decode(texture), smooth(128)) > least
    assert psnr(gpudec.decode(texture, level=1), smooth(64)) > least - 5
    assert np.abs(gpudec.decode(texture, level=7)[0, 0, :3].astype(int) - 127).max() < 24


@pytest.mark.parametrize(
    ("data", "block_size"), [(consoles.gvrt(14, 64, 64, 1), 8), (consoles.pvrt(2, 3, 64, 64), 4)], ids=["cmpr", "yuv"]
)
def test_a_block_that_an_edit_does_not_touch_keeps_its_bytes(data, block_size):
    texture = gpudec.load(data)
    edited = gpudec.decode(texture)
    edited[21, 42] = 1, 2, 3, 255
    changed = np.frombuffer(texture.with_image(edited).to_bytes(), np.uint8) != np.frombuffer(data, np.uint8)
    for level in texture._record.layout.levels:
        assert 0 < changed[level.offset : level.end].sum() <= block_size


def test_cmpr_keeps_transparency_and_makes_none():
    new = smooth(16)
    new[3:9, 5:14, 3] = 0
    new[12:] = 80, 80, 80, 255  # a flat block's ends are equal, which is the mode with a transparent code
    assert np.array_equal(gpudec.decode(gpudec.load(GVR).with_image(new))[..., 3], new[..., 3])


def test_vq_keeps_a_codebook_that_holds_the_edit():
    texture = gpudec.load(consoles.pvrt(3, 1, 64, 64))
    edited = gpudec.decode(texture)
    edited[:2, :2] = edited[-2:, -2:]
    assert sum(a != b for a, b in zip(texture.with_image(edited).to_bytes(), texture.to_bytes(), strict=True)) == 1


def test_palettes_pair_only_within_a_console(tmp_path):
    files = {"a.pvr": consoles.pvrt(7), "a.gvr": consoles.gvrt(9), "a.svr": build.svr(0x64)}
    write_tree(tmp_path, {**files, "A.PVP": consoles.pvp(), "a.gvp": consoles.gvp()})
    assert [each.palette and each.palette.source[-3:] for each in gpudec.scan(tmp_path)] == ["gvp", "PVP", None]


def test_a_long_palette_has_all_its_colours():
    assert gpudec.load_palette(consoles.pvp(1024)).colors.shape == (1024, 4)


def test_an_archives_own_palette_colours_the_textures_behind_it():
    first, second, texture = consoles.pvp(seed=1), consoles.pvp(seed=2), consoles.pvrt(7)
    data = build.svm(("a", first + texture), ("b", texture), ("c", second + texture))
    expected = [gpudec.load_palette(each).colors.tolist() for each in (first, first, second)]
    assert [each.palette.colors.tolist() for each in gpudec.scan(data)] == expected
    assert len(list(gpudec.scan_palettes(data))) == 2


def test_an_archive_may_mix_consoles():
    data = build.svm(("a", consoles.pvrt()), ("b", build.pvrt()))
    assert [each.container for each in gpudec.scan(data)] == ["pvm", "svm"]


def test_the_search_finds_every_kind_and_takes_no_byte_of_the_next():
    too_long = PVR[:20] + struct.pack("<I", len(PVR) - 16) + PVR[24:]
    archives = build.svm(("p", consoles.pvrt())), consoles.gvm(("g", consoles.gvrt()))
    parts = [
        b"odd",
        too_long,
        GVR,
        TIM2,
        *archives,
        consoles.pvz(FLAT_PVR),
        pack.prsh(GVR),
        consoles.pvp(),
        consoles.gvp(),
    ]
    starts = np.cumsum([len(part) for part in parts])
    found = list(gpudec.scan(b"".join(parts)))
    assert [each.member.partition("/")[0] for each in found] == [f"@{start:#x}" for start in starts[:7]]
    assert [each.container for each in found] == ["pvr", "gvr", "tim2", "pvm", "gvm", "pvr", "gvr"]
    assert found[5].to_bytes() == FLAT_PVR
    assert len(list(gpudec.scan_palettes(b"".join(parts)))) == 2


def test_the_search_finds_nothing_behind_magics_in_noise():
    magics = b"TIM2\4\0\1\0", b"GVRT", b"GVMH", b"GVPL", b"PVRT", b"PVPL", b"GBIX\x08\0\0\0"
    members, errors = scanned(b"?" + b"".join(magics[n % 7] + build.noise(300, n) for n in range(7000)))
    assert not members and [type(error) for error in errors] == [gpudec.UnknownFormatError]


@pytest.mark.parametrize(
    "body", [build.noise(512), bytes(512), bytes(500) + build.noise(12)], ids=["noise", "0", "both"]
)
def test_a_pvr_behind_its_size_is_no_pvz(body):
    plain = consoles.indexed(consoles.pvrt(9, body=body))
    assert [each.to_bytes() for each in gpudec.scan((struct.pack("<I", len(plain)) + plain) * 3)] == [plain] * 3


def test_a_pvz_grows_as_a_file_and_in_a_pack(cli, tmp_path):
    packed = consoles.pvz(FLAT_PVR)
    write_tree(tmp_path, {"a.pvz": packed, "p.afs": pack.afs(("a.pvz", packed), ("next", GVR))})
    noisy = gpudec.decode(gpudec.load(consoles.pvrt(9, 1, 32, 32)))
    Image.fromarray(noisy).save(tmp_path / "noisy.png")
    assert "exact" in cli("replace", tmp_path / "a.pvz", tmp_path / "noisy.png", "-o", tmp_path / "b.pvz").out
    assert np.array_equal(gpudec.decode(gpudec.load(tmp_path / "b.pvz")), noisy)
    result = cli("replace", f"{tmp_path}/p.afs::a.pvz", tmp_path / "noisy.png", "-o", tmp_path / "q.afs")
    assert "shifts 1 member" in result.out and np.array_equal(
        gpudec.decode(next(gpudec.scan(tmp_path / "q.afs"))), noisy
    )


def test_textures_that_differ_only_in_order_are_no_duplicates(cli, tmp_path):
    files = {f"{code}.pvr": consoles.pvrt(code) for code in (1, 9, 0x0D)}
    assert (
        "2 files written, 1 duplicate"
        in cli("export", write_tree(tmp_path / "in", files), "-o", tmp_path / "out", "--unique").out
    )


@pytest.mark.parametrize("flags", [[], ["--indexed", "--mips"], ["--format=dds"]], ids=str)
def test_export_edit_and_import_inside_compression(cli, tmp_path, flags):
    files = {
        "a.pvm": build.svm(("t", consoles.pvrt(8))),
        "a.pvp": consoles.pvp(),
        "b.prs": pack.prs(consoles.gvm(("t", consoles.gvrt(8, flags=0x29)))) + bytes(64),
        "c.tm2": consoles.tim2(consoles.tim2_picture(4, levels=2), consoles.tim2_picture(1)),
    }
    source, out = write_tree(tmp_path / "in", {"game.iso": pack.iso(*files.items())}), tmp_path / "out"
    assert cli("export", source, "-o", out, *flags).status == 0
    edited = {name: paint(out / name) for name in tree(out) if ".mip" not in name}
    assert "4 edited textures" in cli("import", out, "-o", tmp_path / "patched").out
    cli("export", tmp_path / "patched", "-o", tmp_path / "again", *flags)
    assert all(np.array_equal(picture(tmp_path / "again" / name), expected) for name, expected in edited.items())


@pytest.mark.parametrize("padding", [0, 4, 16])
def test_a_pvm_whose_lengths_count_the_chunks_own_header(padding):
    chunks = [b"PVRT" + struct.pack("<IBB2xHH", 144, 1, 1, 8, 8) + build.noise(128, seed) for seed in range(3)]
    table = b"".join(struct.pack("<H28s", number, b"t%d" % number) for number in range(3))
    pvm = b"PVMH" + struct.pack("<IHH", len(table) + 4, 8, 3) + table + bytes(padding).join(chunks)
    textures = list(gpudec.scan(pvm + pvm))
    assert [each.name for each in textures] == ["t0", "t1", "t2"] * 2
    assert [each.to_bytes()[:144] for each in textures] == chunks * 2
