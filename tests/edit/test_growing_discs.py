"""Files that outgrow their places on a disc, and what other programs make of the result."""

import io
import os
import random
import shutil
import struct
import zipfile

import numpy as np
import pytest
from builders import build, discs, pack
from PIL import Image
from support import DATA, manifest, run, tree, unavailable, write_tree

import gpudec

NEW = b"new " + random.Random(1).randbytes(9000)
BOOT = b"SEGA SEGAKATANA "


def tool(name, *arguments, **options):
    path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/games")
    if path is None:
        unavailable(f"{name} is not installed")
    result = run(path, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def files_of(path):
    return {each.member: each.read() for each in gpudec.files(path) if each.member and "@" not in each.member}


@pytest.fixture
def insert(cli, tmp_path):
    def put(source, member, *flags, data=NEW, output="out/new"):
        write_tree(tmp_path, {"contents": data})
        suffix = os.path.splitext(source)[1]
        return cli(
            "insert",
            f"{tmp_path / source}::{member}",
            tmp_path / "contents",
            "-o",
            tmp_path / (output + suffix),
            *flags,
        )

    return put


@pytest.mark.posix("genisoimage and 7-Zip")
@pytest.mark.parametrize("size", [100, 2048, 9004])
def test_all_three_directories_of_a_dvd(insert, tmp_path, size):
    import pycdlib

    files = {"DATA/A.BIN": b"a" * 1000, "DATA/B.BIN": b"b" * 5000, "C.BIN": b"c"}
    tool("genisoimage", "-quiet", "-J", "-udf", "-o", tmp_path / "a.iso", write_tree(tmp_path / "in", files))
    result = insert("a.iso", "DATA/A.BIN", "--move-files", data=NEW[:size])
    assert (result.status, result.err) == (0, "") and ("moves to sector" in result.out) == (size > 2048)
    files["DATA/A.BIN"], old, new = NEW[:size], (tmp_path / "a.iso").read_bytes(), tmp_path / "out/new.iso"
    assert new.read_bytes().find(b"b" * 5000) == old.find(b"b" * 5000) and (b"a" * 1000 in new.read_bytes()) == (
        size > 2048
    )

    image = pycdlib.PyCdlib()
    image.open(str(new))
    for name, data in files.items():
        for directory, path in {"iso_path": f"/{name};1", "joliet_path": f"/{name}", "udf_path": f"/{name}"}.items():
            image.get_file_from_iso_fp(read := io.BytesIO(), **{directory: path})
            assert read.getvalue() == data, path
    image.close()
    for kind in ("udf", "iso"):
        tool("7z", "x", f"-t{kind}", f"-o{tmp_path / kind}", new)
        assert {name: (tmp_path / kind / name).read_bytes() for name in tree(tmp_path / kind)} == files


@pytest.mark.parametrize(
    "name", [*sorted(path.name for path in (DATA / "sega/cpk").glob("*.cpk")), "../lzss/mixed.afs"]
)
@pytest.mark.posix("cricodecs")
def test_cricodecs_reads_a_rebuilt_pack(insert, tmp_path, name):
    import cricodecs

    def read_by_it(path):
        (cricodecs.afs if name.endswith("afs") else cricodecs.cpk).extract(str(path), str(path) + ".files")
        return sorted((tmp_path / f"{path}.files" / each).read_bytes() for each in tree(tmp_path / f"{path}.files"))

    source = shutil.copy(DATA / "sega/cpk" / name, tmp_path)
    old = next(each for each in gpudec.files(source) if each.member and each.size)
    data = b"new " + random.Random(1).randbytes(40_000).hex().encode()
    assert insert(os.path.basename(source), old.member, data=data).status == 0
    before, after = read_by_it(source), read_by_it(tmp_path / f"out/new{name[-4:]}")
    (added,) = set(after) - set(before)
    assert len(after) == len(before) and next(gpudec.files(added)).read() == data


@pytest.mark.posix("dolphin-tool")
def test_a_gamecube_disc_moves_a_file_into_its_noise(insert, tmp_path):
    shutil.copy(DATA / "nintendo/discs/junk_lzma_32k.rvz", tmp_path / "a.rvz")
    old = files_of(tmp_path / "a.rvz")
    data = NEW * 40
    assert "--move-files" in insert("a.rvz", "sega/a.gvr", data=data).err
    assert "moves to offset" in insert("a.rvz", "sega/a.gvr", "--move-files", data=data).out
    new = tmp_path / "out/new.iso"
    assert new.stat().st_size == 2_523_136 and files_of(new) == old | {"sega/a.gvr": data}
    tool(
        "dolphin-tool",
        "convert",
        "-u",
        tmp_path,
        "-s",
        "-f",
        "gcz",
        "-b",
        32768,
        "-i",
        new,
        "-o",
        tmp_path / "scrubbed.gcz",
    )
    assert files_of(tmp_path / "scrubbed.gcz") == files_of(new)  # scrubbing zeroes all that Dolphin finds no file in


@pytest.mark.parametrize(("stride", "mode"), [(2352, 1), (2352, 2), (2336, 2), (2448, 2)])
def test_raw_sectors_are_added_with_their_addresses_and_checksums(insert, cli, tmp_path, stride, mode):
    image = discs.iso_at(0, ("A", b"a"), ("B", build.svr()), sectors=20)
    write_tree(tmp_path, {"a.bin": discs.sectors(image, stride, mode)})
    assert insert("a.bin", "A", "--move-files").status == 0
    new = (tmp_path / "out/new.bin").read_bytes()
    assert files_of(tmp_path / "out/new.bin") == {"A": NEW, "B": build.svr()} and len(new) == 25 * stride
    wanted, checked = (
        discs.sectors(pack.padded(NEW), stride, mode, lba=20),
        (2068 if mode == 1 else 2076) - 16 * (stride == 2336),
    )
    for number in range(4):
        assert new[(20 + number) * stride :][:checked] == wanted[number * stride :][:checked]
    assert mode == 1 or new[24 * stride :][16 * (stride > 2336) :][:8] == b"\0\0\x89\0" * 2


@pytest.mark.posix("chdman")
@pytest.mark.parametrize("source", ["a.cue", "a.chd"])
def test_chdman_takes_a_grown_cd(insert, tmp_path, source):
    cue = b'FILE "a.bin" BINARY\n TRACK 01 MODE2/2352\n INDEX 01 00:00:00\n'
    write_tree(tmp_path, {"a.cue": cue, "a.bin": discs.sectors(discs.iso_at(0, ("A", b"a"), ("B", b"b"), ("C", b"c")))})
    tool("chdman", "createcd", "-c", "none", "-i", tmp_path / "a.cue", "-o", tmp_path / "a.chd")
    assert insert(source, "A", "--move-files").status == 0
    tool("chdman", "createcd", "-c", "none", "-i", tmp_path / "out/new.cue", "-o", tmp_path / "new.chd")
    assert files_of(tmp_path / "new.chd") == {"A": NEW, "B": b"b", "C": b"c"}


def gd_rom(folder, free_sectors, *entries):
    """The files are at the end of the high-density area's last track."""
    first, records, body = 45000 + 18 + free_sectors + 300, b"", b""
    for name, data in entries:
        records += pack.record(f"{name};1".encode(), first + len(body) // 2048, len(data))
        body += pack.padded(data)
    volume = bytearray(discs.iso_at(45000, sectors=first + len(body) // 2048))
    volume[:16], volume[17 * 2048 + 34 : 17 * 2048 + 34 + len(records)] = BOOT, records
    tracks = [
        (0, 4, discs.iso_at(0, ("LOW", b"low"))),
        (600, 0, None),
        (45000, 4, bytes(volume) + bytes(2048 * free_sectors)),
    ]
    tracks += [(first - 150, 0, None), (first, 4, body)]
    lines = [f"{n} {lba} {kind} 2352 t{n}.bin 0" for n, (lba, kind, _) in enumerate(tracks, 1)]
    files = {
        f"t{n}.bin": discs.sectors(data, mode=1, lba=lba) if data else b"\1" * 23520
        for n, (lba, _, data) in enumerate(tracks, 1)
    }
    return write_tree(folder, {"a.gdi": "\n".join(["5", *lines]).encode(), **files}) / "a.gdi"


def test_a_gd_rom_has_its_free_room_before_the_first_file(insert, tmp_path):
    gd_rom(tmp_path, 180, ("A", b"a"), ("1ST_READ.BIN", b"boot"))
    assert (
        "dcp" in insert("a.gdi", "A").err
        and "the disc is full" in insert("a.gdi", "A", "--move-files", data=NEW * 9).err
    )
    assert insert("a.gdi", "A", "--move-files", output="out/a").status == 0
    assert files_of(tmp_path / "out/a.gdi") == {"LOW": b"low", "A": NEW, "1ST_READ.BIN": b"boot"}
    for name in tree(tmp_path / "out"):
        old, new = (tmp_path / name).read_bytes(), (tmp_path / "out" / name).read_bytes()
        assert len(old) == len(new) and (old == new) == (name != "t3.bin")


def form_2_image():
    image = bytearray(discs.sectors(discs.iso_at(0, ("A", pack.afs(("a", b"a"), ("b", bytes(5000)))))))
    image[19 * 2352 + 18] = image[19 * 2352 + 22] = 0x28
    return bytes(image)


SMALL = [("A", b"a"), ("B", b"b")]
REFUSALS = {
    "first layer": (discs.dual_layer(SMALL, [("C", b"c")]), "A", "first volume"),
    "cdi": (discs.cdi((discs.sectors(discs.iso_at(0, *SMALL), 2336), 2336, 2, 0)), "A", "dcp"),
    "nero": (discs.nero(discs.iso_at(0, *SMALL)), "A", "Nero"),
    "full dvd": (discs.iso_at(0, *SMALL, sectors=4_173_822), "A", "the disc is full"),
    "full cd": (discs.sectors(discs.iso_at(0, *SMALL, sectors=359_999)), "A", "the disc is full"),
    "form 2": (form_2_image(), "A/a", "form 2"),
}


@pytest.mark.parametrize(("image", "member", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_a_disc_that_cannot_take_it_says_why(insert, tmp_path, image, member, cause):
    write_tree(tmp_path, {"a.bin": image})
    result = insert("a.bin", member, "--move-files")
    assert result.status == 1 and cause in result.err
    assert tree(tmp_path) == ["a.bin", "contents"] and (tmp_path / "a.bin").read_bytes() == image


def test_outgrowing_one_layer_gets_a_warning(insert, tmp_path):
    write_tree(tmp_path, {"a.iso": discs.iso_at(0, *SMALL, sectors=2_295_102)})
    result = insert("a.iso", "A", "--move-files", "--dry-run")
    assert result.status == 0 and "cannot be burnt" in result.err and "moves to sector 2,295,102" in result.out


def test_the_second_layer_of_a_dvd_can_grow(insert, tmp_path):
    write_tree(tmp_path, {"a.iso": discs.dual_layer(SMALL, [("C", b"c"), ("D", b"d")])})
    assert insert("a.iso", "C", "--move-files").status == 0
    assert files_of(tmp_path / "out/new.iso") == {"A": b"a", "B": b"b", "C": NEW, "D": b"d"}


@pytest.mark.parametrize(
    ("image", "member", "sign"),
    [
        (
            pack.iso(("A", b"a" * 77), ("SLUS_200.01", struct.pack("<4I", 5, 18, 0, 77))),
            "A",
            "seems to hold its sector",
        ),
        (pack.iso(*SMALL) + build.noise(3 << 20), "A", "in no directory"),
        (pack.iso(("X.CVM", pack.cvm(*SMALL))), "X.CVM/A", "Persona"),
        (pack.iso(("A", b"a" * 77), ("SLUS_200.01", struct.pack("<4I", 5, 18, 0, 78))), "A", None),
    ],
    ids=["program", "unlisted", "cvm", "no sign"],
)
def test_a_warning_where_the_game_may_go_by_sectors(insert, tmp_path, image, member, sign):
    write_tree(tmp_path, {"a.iso": image})
    result = insert("a.iso", member, "--move-files")
    assert result.status == 0 and (sign in result.err if sign else not result.err)


def test_a_cvm_states_its_new_sizes(insert, tmp_path):
    image = pack.iso(*SMALL)
    header = bytearray(struct.pack(">4s24xQ100xI", b"CVMH", 0x1800 + len(image), 3).ljust(0x1800, b"\0"))
    struct.pack_into(">Q36xQ", header, 0x804, 0x1800 + len(image) - 0x80C, len(image))
    write_tree(tmp_path, {"a.cvm": bytes(header) + image})
    insert("a.cvm", "A", "--move-files")
    new = (tmp_path / "out/new.cvm").read_bytes()
    assert [int.from_bytes(new[at : at + 8]) for at in (0x1C, 0x804, 0x830)] == [
        len(new) - less for less in (0, 0x80C, 0x1800)
    ]


def enlarge_first_picture(cli, source, out):
    cli("export", source, "-o", out, "--backend=cpu")
    Image.fromarray(np.random.default_rng(0).integers(0, 2, (64, 64, 3), np.uint8) * 255).save(
        out / manifest(out)[0]["output"]
    )


LARGE = build.noise(1 << 20, 5)
PACK = pack.padded(pack.raw_afs([(2048, len(build.svr())), (4096, len(LARGE))], b"")) + pack.padded(build.svr()) + LARGE
DISC = discs.iso_at(0, ("P.AFS", PACK), ("Z", b"z"))
SOURCES = {
    "a.afs": (PACK, 8000),
    "a.zip": (pack.zipped(("a", build.svr()), ("b", LARGE)), 8000),
    "a.iso": (DISC, 8000),
    "a.cso": (discs.cso(DISC), 8000),
    "a.bin": (discs.sectors(DISC), 170_000),  # a moved sector has another address, and with it other parity
}


@pytest.mark.parametrize("name", [*SOURCES, "a.cue", "a.chd"])
@pytest.mark.posix("xdelta3")
def test_a_patch_copies_what_has_shifted(cli, tmp_path, name):
    data, largest = SOURCES.get(name, SOURCES["a.bin"])
    write_tree(
        tmp_path,
        {
            name if name in SOURCES else "a.bin": data,
            "a.cue": b'FILE "a.bin" BINARY\n TRACK 01 MODE2/2352\n INDEX 01 00:00:00\n',
        },
    )
    if name == "a.chd":
        tool("chdman", "createcd", "-c", "none", "-i", tmp_path / "a.cue", "-o", tmp_path / name)
    write_tree(tmp_path, {"plain": DISC if name == "a.cso" else data})
    enlarge_first_picture(cli, tmp_path / name, tmp_path / "pictures")
    for output, flags in {"copy": [], "patch": ["--patch"]}.items():
        assert (
            cli("import", tmp_path / "pictures", "-o", tmp_path / output, "--resize", "--move-files", *flags).status
            == 0
        )
    (patch,) = (tmp_path / "patch").iterdir()
    tool("xdelta3", "-d", "-s", tmp_path / "plain", patch, tmp_path / "patched")
    assert (tmp_path / "patched").read_bytes() == (tmp_path / "copy" / patch.stem).read_bytes()
    assert patch.stat().st_size < largest and next(gpudec.scan(tmp_path / "patched")).width == 64


@pytest.mark.posix("xdelta3")
def test_a_dcp_has_a_delta_for_each_changed_file_and_needs_no_room(cli, tmp_path):
    source = gd_rom(tmp_path / "in", 0, ("P.AFS", PACK), ("1ST_READ.BIN", b"boot"))
    enlarge_first_picture(cli, source, tmp_path / "pictures")
    report = gpudec.import_edits(tmp_path / "pictures", tmp_path / "out", resize=True, patch_format="dcp")
    assert report.written == 1 and (tmp_path / "out/a.dcp").stat().st_size < 8000
    with zipfile.ZipFile(tmp_path / "out/a.dcp") as dcp:
        assert dcp.namelist() == ["P.AFS.xdelta"]
        write_tree(tmp_path, {"old": PACK, "delta": dcp.read("P.AFS.xdelta")})
    tool("xdelta3", "-d", "-s", tmp_path / "old", tmp_path / "delta", tmp_path / "new")
    assert next(gpudec.scan(tmp_path / "new")).width == 64 and files_of(tmp_path / "new")["#1"] == LARGE


@pytest.mark.parametrize(
    "image", [DISC, PACK, BOOT + pack.iso(*SMALL)[16:] + build.svr()], ids=["ps2", "no disc", "no file"]
)
def test_a_dcp_is_only_for_the_files_of_a_dreamcast_disc(cli, tmp_path, image):
    cli("export", write_tree(tmp_path, {"a": image}) / "a", "-o", tmp_path / "pictures", "--backend=cpu")
    path = tmp_path / "pictures" / manifest(tmp_path / "pictures")[0]["output"]
    Image.new("RGBA", (16, 16), "red").save(path)
    result = cli("import", tmp_path / "pictures", "-o", tmp_path / "out", "--patch-format=dcp")
    assert result.status == 1 and "use --patch-format xdelta" in result.err and not tree(tmp_path / "out")
