import json

import numpy as np
import pytest
from builders import build, pack
from support import manifest, picture, tree, write_tree
from xxhash import xxh3_64_intdigest

import gpudec
from gpudec._consoles.ps2.pcsx2 import Pcsx2
from gpudec._scan.selection import Selection
from gpudec._viewer.model.catalogue import Arrangement, Catalogue
from gpudec._viewer.model.entry import make_entry

PALETTE = bytes((13 * n + 5) & 255 for n in range(1024))


def names_of(texture):
    return Pcsx2().file_names(texture._record)


@pytest.mark.parametrize(
    ("width", "height", "name"),
    [
        (1, 1, "13e608bc156defed-67092c9a05cb2660-00000013.png"),
        (8, 8, "287eb1fa9e4be2c1-67092c9a05cb2660-00000cd3.png"),
        (16, 16, "2530f7e8f17c7e16-67092c9a05cb2660-00001113.png"),
        (64, 32, "9697b6ef995b8ba1-67092c9a05cb2660-00001593.png"),
    ],
)
def test_published_values(width, height, name):
    indices = bytes((7 * n + 3) & 255 for n in range(width * height))
    assert names_of(gpudec.load(build.svr(0x6C, 9, width, height, body=PALETTE + indices))) == [name]


def gs_blocks(data, width):
    """The 8x8 blocks of a PSMCT32 picture, with each word's address bits y2 y1 x2 x1 y0 x0."""
    words = np.frombuffer(data, "<u4").reshape(-1, 4, 2, width // 8, 4, 2)
    return words.transpose(0, 3, 1, 4, 2, 5).reshape(-1, width // 8, 64)


def test_blocks_are_hashed_as_the_upload_leaves_them():
    data = build.noise(8192)
    blocks = gs_blocks(data, 64)
    direct = gpudec.load(build.svr(0x60, 9, 64, 32, body=data))
    assert names_of(direct) == [f"{xxh3_64_intdigest(blocks.tobytes()):x}-00001580.png"]
    # A PSMT4 page has the same blocks, with rows and columns exchanged.
    nibbles = gpudec.load(build.svr(0x68, 9, 128, 128, body=PALETTE[:64] + data))
    hashes = xxh3_64_intdigest(blocks.swapaxes(0, 1).tobytes()), xxh3_64_intdigest(PALETTE[:64])
    assert names_of(nibbles) == ["{:x}-{:x}-00001dd4.png".format(*hashes)]


def test_every_run_of_levels_has_a_name():
    data = build.noise(96)
    runs = [(0, 64, 0x880), (0, 84, 0x880), (0, 80, 0x880), (64, 80, 0x440), (64, 84, 0x440), (80, 84, 0)]
    expected = [f"{xxh3_64_intdigest(data[start:end]):x}-{bits:08x}.png" for start, end, bits in runs]
    assert names_of(gpudec.load(build.svr(0x61, 9, 4, 4, body=data))) == expected


CHAIN = build.svr(0x6D, 9, 32, 32, 3)
FILES = {
    "a.svr": build.svr(0x60),
    "disc.afs": pack.afs(("chain", pack.prs(CHAIN)), ("copy", CHAIN)),
    "kit.svr": build.svr(0x62),
    "odd.svr": build.svr(width=24),
    "short.svr": build.svr(0x60, 8),
    "short_palette.svr": build.svr(0x6A, 8),
    "voodoo.3df": build.glide(),
}


def test_a_pack(cli, tmp_path):
    source, out = write_tree(tmp_path / "in", FILES), tmp_path / "out"
    result = cli("export", source, "-o", out, "--format", "pcsx2", "--indexed")
    assert result.status == 0 and "8 files written, 1 duplicate, 2 skipped" in result.out
    assert result.err.count("no PCSX2 name for 1 texture") == 2
    direct, chain = (names_of(gpudec.load(data)) for data in (FILES["a.svr"], CHAIN))
    written = [chain[number] for number in (0, 1, 4, 5)]  # level 0 alone, and from each level to the last
    assert f"a.svr/{direct[0]}" in tree(out) and tree(out / "disc.afs") == sorted(written)
    assert set(picture(next(out.glob("short.svr/*")))[..., 3].flat) == {0, 0x80}
    for name in written:
        assert np.array_equal(picture(out / "disc.afs" / name), gpudec.decode(gpudec.load(CHAIN), alpha="raw"))
    records = manifest(out)
    assert records[1]["pcsx2"] == chain and [records[n]["kind"] for n in (2, -1)] == ["duplicate", "skipped"]
    assert "0 files written, 8 existing kept" in cli("export", source, "-o", out, "--format", "pcsx2").out
    assert manifest(out) == records


def test_a_dump_is_traced_to_its_place(cli, tmp_path):
    source = write_tree(tmp_path, FILES)
    catalogue = Catalogue()
    catalogue.add(map(make_entry, Selection([str(source)]).everything()))
    names = json.loads(cli("info", source, "--only", "chain", "--json").out)["pcsx2"]
    kit = names_of(gpudec.load(FILES["kit.svr"]).with_palette(gpudec.load_palette(build.svp(16))))[0]
    old_dump = "C:\\my dumps\\" + names[0].replace("-00001", "-00005").upper()
    for name, expected in ((names[-1], 2), (names[1][:-4], 2), (old_dump, 2), (kit, 1), ("0" * 16 + names[0][16:], 0)):
        assert len(cli("info", source, "--only", name).out.splitlines()) == expected
        catalogue.arrange(Arrangement(filter=name))
        assert len(catalogue.shown) == expected
