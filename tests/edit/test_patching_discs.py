"""Edits into raw sectors, sets of tracks and compressed images."""

import gzip
import shutil
import zlib

import numpy as np
import pytest
from builders import build, discs, pack
from PIL import Image
from support import DATA, manifest, paint, picture, run, tree, unavailable, write_tree

import gpudec
from gpudec._containers.discs.cd.checksums import repair
from gpudec._containers.discs.cd.loops import edc

FILES = [(name, build.svr(0x60, 9, 32, 32, seed=name)) for name in "AB"]
ISO = discs.iso_at(0, *FILES)


def repaired(stored, size):
    front = discs.SYNC + b"\0\0\0\2" if size == 2336 else b""
    sectors = np.frombuffer(bytearray(front + stored), np.uint8)[None]
    repair(sectors)
    return sectors.tobytes()[len(front) :]


def test_a_repaired_sector_has_the_published_values():
    data = bytes(number % 251 for number in range(2048))
    first, second = (repaired(discs.sectors(data, mode=mode, lba=16), 2352) for mode in (1, 2))
    assert edc(b"123456789") == 0x6EC2EDC4
    assert (first[2064:2068] + first[2076:2080] + first[2248:2252]).hex() == "cf1aad7c013529596cd28b4e"
    assert (second[2072:2076] + second[2076:2080] + second[2248:2252]).hex() == "78852cb73400d2e63c37fcaa"
    assert (zlib.crc32(first), zlib.crc32(second)) == (0x03B3B5E7, 0x4E2B452E)
    assert repaired(discs.sectors(data, 2336), 2336) == second[16:]


@pytest.mark.parametrize(("stride", "mode"), [(2352, 1), (2352, 2), (2336, 2), (2448, 1)])
def test_only_a_changed_sector_is_repaired(cli, tmp_path, stride, mode):
    image = discs.sectors(ISO, stride, mode)
    edited = gpudec.decode(gpudec.load(FILES[1][1]))
    edited[20, 5] = 1, 2, 3, 255
    Image.fromarray(edited).save(tmp_path / "p.png")
    source = write_tree(tmp_path, {"a.bin": image}) / "a.bin"
    assert "exact" in cli("replace", f"{source}::B", tmp_path / "p.png", "-o", tmp_path / "b.bin").out
    new = (tmp_path / "b.bin").read_bytes()
    (start,) = [at for at in range(0, len(image), stride) if new[at : at + stride] != image[at : at + stride]]
    size = min(stride, 2352)
    assert new[start : start + size] == repaired(new[start : start + size], size) and len(new) == len(image)
    assert new[start : start + 8] == image[start : start + 8] and new[start + size :] == image[start + size :]


def edit_all_and_import(cli, tmp_path, source):
    """Checks the patched disc's pictures, and returns what `import` said."""
    cli("export", source, "-o", tmp_path / "out")
    edited = {record["output"]: paint(tmp_path / "out" / record["output"]) for record in manifest(tmp_path / "out")}
    result = cli("import", tmp_path / "out", "-o", tmp_path / "patched")
    assert edited and (result.status, result.err) == (0, "")
    assert cli("export", tmp_path / "patched", "-o", tmp_path / "again").status == 0
    before, after = tree(tmp_path / "out"), tree(tmp_path / "again")
    for old, new in zip(before, after, strict=True):
        assert np.array_equal(picture(tmp_path / "out" / old), picture(tmp_path / "again" / new))
    return result.out


@pytest.mark.parametrize(
    ("name", "data", "written", "command"),
    [
        ("game.CSO", discs.cso(ISO), "game.iso", "maxcso"),
        ("game.iso.gz", gzip.compress(ISO), "game.iso", "gzip"),
        ("game.cdi", discs.cdi((discs.sectors(ISO, 2336), 2336, 2, 0)), "game.cdi", None),
        ("game.nrg", discs.nero(discs.sectors(ISO)), "game.nrg", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_import_into_an_image(cli, tmp_path, name, data, written, command):
    said = edit_all_and_import(cli, tmp_path, write_tree(tmp_path / "in", {name: data}) / name)
    assert tree(tmp_path / "patched") == [written]
    assert f"to compress it again, run: {command}" in said if command else "compress" not in said


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("dvd_default.chd", "dvd_default.iso"),
        ("cd_audio_tracks.chd", "cd_audio_tracks.cue"),
        ("gd_from_gdi.chd", "gd_from_gdi.gdi"),
    ],
)
@pytest.mark.posix("chdman")
def test_import_into_a_chd_writes_what_chdman_extracts_and_takes(cli, tmp_path, name, written):
    if not shutil.which("chdman"):
        unavailable("needs chdman")
    assert "chdman create" in edit_all_and_import(cli, tmp_path, DATA / "discs" / name)
    is_dvd, ours = written.endswith(".iso"), tmp_path / "patched" / written
    create = ["createraw", "-hs", "4096", "-us", "2048"] if is_dvd else ["createcd"]
    assert run("chdman", *create, "-i", ours, "-o", tmp_path / "new.chd").returncode == 0
    assert [each.to_bytes() for each in gpudec.scan(tmp_path / "new.chd")] == [
        each.to_bytes() for each in gpudec.scan(ours)
    ]

    theirs = write_tree(tmp_path / "theirs", {"empty": b""}) / written
    run("chdman", "extractraw" if is_dvd else "extractcd", "-i", DATA / "discs" / name, "-o", theirs)
    tracks = [file for file in tree(ours.parent) if not file.endswith((".cue", ".gdi"))]
    old, new = (b"".join((folder / file).read_bytes() for file in tracks) for folder in (theirs.parent, ours.parent))
    assert len(old) == len(new) and 0 < sum(a != b for a, b in zip(old, new, strict=True)) < len(old) // 4
    assert is_dvd or old[-2352 * 5 :] == new[-2352 * 5 :] or name.startswith("gd")  # audio


def test_import_into_a_gdi_writes_the_whole_set(cli, tmp_path):
    source = shutil.copytree(DATA / "discs/gdi", tmp_path / "in")
    (source / "track03.bin").rename(source / "TRACK03.BIN")
    edit_all_and_import(cli, tmp_path, source)
    assert tree(tmp_path / "patched") == tree(DATA / "discs/gdi")
    for name in ("disc.gdi", "track02.raw"):
        assert (tmp_path / "patched" / name).read_bytes() == (source / name).read_bytes()


CUE = b'FILE "game.bin" BINARY\r\n  TRACK 01 MODE2/2352\r\n    INDEX 01 00:00:00\r\n'


def test_import_into_a_lone_bin_brings_its_sheet(cli, tmp_path):
    edit_all_and_import(cli, tmp_path, write_tree(tmp_path / "in", {"game.bin": discs.sectors(ISO), "game.cue": CUE}))
    assert tree(tmp_path / "patched") == ["game.bin", "game.cue"]


def test_a_set_under_another_name_may_share_the_folder(cli, tmp_path):
    files = {"game.bin": discs.sectors(ISO), "game.cue": CUE}
    Image.new("RGB", (32, 32)).save(write_tree(tmp_path, files) / "p.png")
    arguments = "replace", f"{tmp_path}/game.cue::A", tmp_path / "p.png", "-o"
    assert cli(*arguments, tmp_path / "my mod.cue").status == 0
    assert (tmp_path / "my mod.cue").read_bytes() == CUE.replace(b"game", b"my mod")
    assert not gpudec.decode(gpudec.load(tmp_path / "my mod.cue", member="A"))[..., :3].any()
    assert "exists already" in cli(*arguments, tmp_path / "my mod.cue").err
    assert "never written to" in cli(*arguments, tmp_path / "game.bin", "--overwrite").err
    assert tree(tmp_path) == ["game.bin", "game.cue", "my mod.bin", "my mod.cue", "p.png"]
    assert all((tmp_path / name).read_bytes() == data for name, data in files.items())


def test_a_damaged_image_leaves_no_copy(cli, tmp_path):
    source = write_tree(tmp_path / "in", {"a.cso": discs.cso(ISO)[:-300]}) / "a.cso"
    Image.new("RGB", (32, 32)).save(tmp_path / "p.png")
    result = cli("replace", f"{source}::A", tmp_path / "p.png", "-o", tmp_path / "out/a.iso")
    assert result.status == 1 and "a.cso: truncated" in result.err and tree(tmp_path / "out") == []


def test_another_discs_tracks_are_not_taken_for_the_same_disc_moved(cli, tmp_path):
    for region, files in (("eu", FILES[:1]), ("jp", [("A", FILES[1][1])])):
        folder = write_tree(tmp_path / region, {"game.bin": discs.sectors(discs.iso_at(0, *files)), "game.cue": CUE})
        assert "1 file written" in cli("export", folder / "game.cue", "-o", tmp_path / "out").out
        shutil.rmtree(folder)


def test_gzip_inside_a_pack_is_compressed_again(cli, tmp_path):
    source = write_tree(tmp_path, {"p.afs": pack.afs(("a.gz", gzip.compress(FILES[0][1])), FILES[1])}) / "p.afs"
    Image.new("RGB", (32, 32)).save(tmp_path / "p.png")
    assert "exact" in cli("replace", f"{source}::a.gz", tmp_path / "p.png", "-o", tmp_path / "q.afs").out
    assert (tmp_path / "q.afs").stat().st_size == source.stat().st_size
