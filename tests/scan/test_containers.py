import io
import json

import numpy as np
import pytest
from builders import build, pack
from builders.pack import CONTAINERS
from support import listed, picture, scanned, sha256, tree, write_tree

import gpudec
from gpudec._scan.reread import Rereader
from gpudec._scan.search import signatures as search

A, B = build.svr(seed=1), build.glide(seed=2)
PACKS = [each for each in listed("packs.json") if not each.id.endswith(".pak1")]  # test_game_files.py has those
each_container = pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)


@pytest.mark.parametrize(("folder", "name", "hashes"), PACKS)
def test_listed_packs(decoder, folder, name, hashes):
    errors = []
    textures = list(gpudec.scan(folder / name, decoder=decoder, on_error=errors.append))
    assert [type(error) for error in errors] == ([] if hashes else [gpudec.UnknownFormatError])
    assert sorted(sha256(each.levels[0]) for each in decoder.decode_many(textures, alpha="scaled")) == hashes
    rereader = Rereader()
    for texture in textures:
        assert gpudec.load(folder / name, member=texture.member) == texture
        assert rereader.read(texture._record.origin, len(texture.to_bytes())) == texture.to_bytes()


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize(("folder", "name", "hashes"), PACKS)
def test_listed_packs_export(cli, needs_gl, tmp_path, backend, folder, name, hashes):
    result = cli("export", folder / name, "-o", tmp_path, "--backend", backend, "--alpha=scaled", "--palette-bank=0")
    assert (result.status, result.err) == (0, "") or not hashes
    assert sorted(sha256(picture(tmp_path / file)) for file in tree(tmp_path)) == hashes


@each_container
@pytest.mark.parametrize("inner", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container_in_any_other(container, inner):
    data = container(("顔.svr", A), ("in", inner(("b.3df", B), ("readme", b"text"))))
    first, second = gpudec.scan(io.BytesIO(data))
    assert (first.member, first.name, second.member) == ("顔.svr", "顔", "in/b.3df")
    assert second.to_bytes() == B
    assert first.offset is None or data[first.offset :].startswith(A)


@each_container
def test_palettes_pair_inside_containers(container):
    red, blue = build.svp(16, seed=1), build.svp(16, seed=2)
    kit = build.svr(0x62)
    data = container(
        ("KIT.SVP", red), ("kit.svr", kit), ("b.svr.prs", pack.prs(kit)), ("b.svp", pack.prsh(blue)), ("c.svr", kit)
    )
    assert [texture.palette and texture.palette.member for texture in gpudec.scan(data)] == ["KIT.SVP", "b.svp", None]
    assert np.array_equal(gpudec.load(data, member="b.svr.prs").palette.colors, gpudec.load_palette(blue).colors)


def test_repeated_names_pair_in_turn():
    entries = [entry for n in range(300) for entry in (("k.svr", build.svr(0x62)), ("k.svp", build.svp(16, seed=n)))]
    assert [texture.palette.member for texture in gpudec.scan(pack.binpac(*entries))] == [
        f"k.svp#{2 * n + 1}" for n in range(300)
    ]


def test_a_printed_member_works_in_the_flags(cli, tmp_path):
    palettes = pack.afs(("home.svp", build.svp(16, seed=1)), ("away.svp", build.svp(16, seed=2)), ("big", build.svp()))
    disc = tmp_path / "my disc.iso"
    disc.write_bytes(pack.iso(("K[1].BIN", b"junk" + pack.prsh(build.svr(0x62))), ("P.AFS", palettes), ("A.SVR", A)))
    kit, home, *_ = map(json.loads, cli("info", disc, "--json").out.splitlines())
    assert (kit["member"], kit["offset"], kit["name"]) == ("K[1].BIN/@0x4", None, "")
    for out, palette, names in (("one", home["member"], [""]), ("all", "P.AFS", [".away", ".home"])):
        result = cli("export", disc, "-o", tmp_path / out, "--only", kit["member"], "--palette", f"{disc}::{palette}")
        assert (result.status, result.err) == (0, "")
        assert tree(tmp_path / out) == [f"my disc.iso/K[1].BIN/@0x4{name}.png" for name in names]
    one, home, away = (picture(next(tmp_path.rglob(name))) for name in ("@0x4.png", "*.home.png", "*.away.png"))
    assert np.array_equal(one, home) and not np.array_equal(one, away)


@pytest.mark.parametrize(
    "entry", [A, B, build.svm(("a", build.pvrt())), pack.prsh(A)], ids=["svr", "3df", "svm", "prsh"]
)
def test_hits_across_a_read_boundary(monkeypatch, entry):
    monkeypatch.setattr(search, "BLOCK", 256)
    for offset in range(225, 260):
        found, errors = scanned(build.noise(offset, 9) + entry + b"PVRT")
        assert [member.split("/")[0] for member in found] == [f"@{offset:#x}"] and not errors


def test_headerless_packs():
    assert scanned(A + B + pack.prsh(A))[0] == ["@0x0", f"@{len(A):#x}", f"@{len(A + B):#x}"]
    assert scanned(A + b"stray bytes, PVRT and GBIX among them") == ([""], [])
    assert scanned(b"GBIX" + bytes(12) + A) == (["@0x10"], [])
    assert scanned(b"\xff" * 4000 + A) == (["@0xfa0"], [])
    assert scanned(pack.afs(("", pack.prs(bytes(300) + A))))[0] == ["#0/@0x12c"]


def test_search_can_be_turned_off(cli, tmp_path):
    files = {"a.bin": b"junk" + A, "b.iso": pack.iso(("A.SVR", A)) + B, "c.cvm": pack.cvm(("A.SVR", A), flags=0x10)}
    assert len(cli("info", write_tree(tmp_path, files)).out.splitlines()) == 4
    assert len(cli("info", tmp_path, "--no-search").out.splitlines()) == 1


def test_a_directory_without_data_is_no_error():
    header = pack.binpac(("a.svr", A))[:76]
    assert scanned(pack.iso(("A.HED", header), ("A.SVR", A))) == (["A.SVR"], [])


def test_a_file_in_several_records():
    texture = pack.padded(build.svr(width=64, height=32))
    records = [pack.record(b"A;1", 18, 2048, 0x80), pack.record(b"A;1", 19, 2048)]
    assert scanned(pack.raw_iso(records, texture)) == (["A"], [])


@pytest.mark.parametrize("wrap", [bytes, pack.prs], ids=["loose", "prs"])
def test_salvage(cli, tmp_path, wrap):
    whole = build.svr(0x60, 9, 32, 32)
    source = write_tree(tmp_path, {"a.svr": wrap(whole)[:3000]}) / "a.svr"
    assert cli("export", source, "-o", tmp_path / "out").status == 1 and tree(tmp_path / "out") == []
    assert "picture may be wrong" in cli("export", source, "-o", tmp_path / "out", "--salvage").err
    assert np.array_equal(picture(tmp_path / "out/a.png")[:16], gpudec.decode(gpudec.load(whole))[:16])


def test_a_lying_length_in_a_run_of_textures_swallows_none_of_the_rest():
    sound = build.pvrt(0x66)
    liar = sound[:4] + (len(sound) * 40).to_bytes(4, "little") + sound[8:]
    members, _ = scanned(sound * 3 + liar + sound * 50)
    assert members == [f"@{number * len(sound):#x}" for number in range(54) if number != 3]


def test_a_stream_is_expanded_without_reading_on_to_the_end_of_the_file():
    padding = [(f"pad{number}", b"\1" * 100_000) for number in range(30)]
    file = io.BytesIO(pack.iso(("A", pack.prsh(build.svr())), *padding))
    next(gpudec.scan(file))
    assert file.tell() < 500_000


def test_extended_attribute_records_are_skipped_in_front_of_files_and_directories():
    def behind_attributes(record):
        return record[:1] + b"\1" + record[2:]

    texture, attributes = build.svr(seed=5), b"\xee" * pack.SECTOR
    folder = pack.padded(behind_attributes(pack.record(b"A.SVR;1", 20, len(texture))))
    root = [behind_attributes(pack.record(b"DIR", 18, pack.SECTOR, 2))]
    (found,) = gpudec.scan(pack.raw_iso(root, attributes + folder + attributes + texture), search=False)
    assert (found.member, found.offset, found.to_bytes()) == ("DIR/A.SVR", 21 * pack.SECTOR, texture)


def test_an_entry_that_repeats_a_truncated_one_is_truncated_too():
    members, errors = scanned(pack.raw_afs([(2048, 9000), (2048, 9000)], build.noise(3000)))
    assert not members and [error.member for error in errors if "truncated" in str(error)] == ["#0", "#1"]
