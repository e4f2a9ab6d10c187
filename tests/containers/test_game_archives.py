"""What the listed files of tests/files/test_game_files.py do not show of their archives."""

import struct

import pytest
from builders import build, pack
from support import DATA, scanned, tree, write_tree

import gpudec

SEGA = DATA / "sega"
ARCHIVES = [
    "sega/cpk/toc_crilayla.cpk",
    "sega/cpk/toc_last.cpk",
    "sega/cpk/itoc_masked.cpk",
    "sega/img/v2.img",
    "sega/one/heroes_ps2.one",
    "sega/one/shadow060_ps2.one",
]


@pytest.mark.parametrize("name", ARCHIVES)
def test_the_search_finds_an_archive_and_goes_on_behind_it(name):
    data, (members, _) = (DATA / name).read_bytes(), scanned(DATA / name)
    found, errors = scanned(build.noise(2048) + data + bytes(-len(data) % 2048) + data)
    second = 2048 + len(data) + -len(data) % 2048
    assert not errors and found == [f"@{start:#x}/{member}" for start in (2048, second) for member in members]


@pytest.mark.parametrize("name", [*ARCHIVES, "sega/bml/dreamcast.bml"])
def test_stray_bytes_change_nothing_and_a_cut_is_reported(name):
    data = (DATA / name).read_bytes()
    assert scanned(data + b"\r\n\x1a") == scanned(data)
    _, errors = scanned(data[: len(data) // 2])
    assert errors and all(isinstance(error, gpudec.CorruptError) for error in errors)


def test_an_img_finds_its_directory_in_any_case_and_on_a_disc(tmp_path, cli):
    files = {"GTA3.IMG": (SEGA / "img/v1.img").read_bytes(), "gta3.Dir": (SEGA / "img/v1.dir").read_bytes() + b"\n"}
    members, _ = scanned(SEGA / "img/v2.img")
    assert scanned(write_tree(tmp_path / "loose", files) / "GTA3.IMG") == (members, [])
    assert scanned(pack.iso(*files.items())) == ([f"GTA3.IMG/{member}" for member in members], [])
    cli("extract", tmp_path / "loose/GTA3.IMG", "-o", tmp_path / "out")
    assert "car.txd" in tree(tmp_path / "out")
    alone, errors = scanned(files["GTA3.IMG"])
    assert not errors and [each.rpartition("/")[2] for each in alone] == [each.rpartition("/")[2] for each in members]


def test_a_cpk_member_goes_by_its_own_bytes():
    data = (SEGA / "cpk/toc_crilayla.cpk").read_bytes()
    members, _ = scanned(data)
    assert scanned(data.replace(b"CRILAYLA", bytes(8))) == (members, [])
    found, errors = scanned(data.replace(b"CRILAYLA", b"whatever"))
    assert len(errors) == data.count(b"CRILAYLA") and all("in no known way" in str(error) for error in errors)
    assert not any("@" in member for member in found)


def test_a_member_that_is_no_prs_is_reported_and_never_searched():
    texture = build.svr()
    names = struct.pack("<III", 1, 192, 7) + bytes(128) + b"A.TXD".ljust(64, b"\0")
    body = names + struct.pack("<III", 2, len(texture) + 4, 7) + b"\2\1\0\0" + texture
    members, errors = scanned(struct.pack("<III", 0, len(body), 7) + body)
    assert not members and [error.member for error in errors] == ["A.TXD"] and "PRS" in str(errors[0])


def test_extract_can_leave_a_member_compressed(cli, tmp_path):
    for flags in ([], ["--stored"]):
        cli("extract", SEGA / "one/heroes_ps2.one", "-o", tmp_path / str(len(flags)), *flags)
    plain, stored = (tmp_path / name / "STAGE.TXD" for name in "01")
    assert stored.read_bytes() in (SEGA / "one/heroes_ps2.one").read_bytes()
    assert stored.read_bytes() != plain.read_bytes() and scanned(stored) == scanned(plain)
