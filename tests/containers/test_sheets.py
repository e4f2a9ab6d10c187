"""CUE and GDI sheets, as people have them."""

import random
import shutil

import pytest
from builders import build, discs
from support import DATA, mutations, scanned, tree, write_tree

import gpudec

FILES = [(name, build.svr(0x60, 9, 32, 32, seed=name)) for name in "AB"]
TRACKS = {"ゲーム (Track 1).bin": discs.sectors(discs.iso_at(0, *FILES)), "ゲーム (Track 2).bin": bytes(2352 * 9)}
CUE = """\
REM made by hand
FILE "ゲーム (Track 1).bin" BINARY
  TRACK 01 MODE2/2352
    INDEX 01 00:00:00
FILE "ゲーム (Track 2).bin" BINARY
  TRACK 02 AUDIO
    INDEX 00 00:00:00
    INDEX 01 00:00:04
"""
SPELLINGS = {
    "cr lf": CUE.replace("\n", "\r\n").encode(),
    "cr": CUE.replace("\n", "\r").encode(),
    "byte-order mark": CUE.partition("\n")[2].encode("utf-8-sig"),
    "utf-16": CUE.encode("utf-16"),
    "shift-jis": CUE.encode("cp932"),
    "lower case, tabs, no last line end": CUE.lower().replace("  ", "\t").rstrip().encode(),
    "upper case": CUE.upper().encode(),
    "no quotes": CUE.replace('"', "").encode(),
    "its maker's folder": CUE.replace('FILE "', 'FILE "C:\\Rips\\').encode(),
    "the wrong mode": CUE.replace("MODE2", "MODE1").encode(),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    write_tree(tmp_path, {**TRACKS, "GAME.CUE": text})
    for source in (tmp_path / "GAME.CUE", tmp_path):
        assert [(each.member, each.to_bytes()) for each in gpudec.scan(source)] == FILES


@pytest.mark.parametrize("folder", ["../", "..\\", "{outside}/"])
def test_a_name_never_leads_outside(tmp_path, folder):
    text = CUE.replace('FILE "', f'FILE "{folder.format(outside=tmp_path)}')
    members, errors = scanned(write_tree(tmp_path, {**TRACKS, "in/a.cue": text.encode()}) / "in/a.cue")
    assert not members and "the track ゲーム (Track 1).bin is missing" in str(errors[0])


def test_tracks_in_a_subfolder_are_read_once(tmp_path):
    text = CUE.replace('FILE "', 'FILE "Tracks\\').encode()
    write_tree(tmp_path, {"a.cue": text, **{f"tracks/{name}": data for name, data in TRACKS.items()}})
    assert scanned(tmp_path) == (["A", "B"], [])


def test_a_disc_of_one_file_keeps_its_files_name(cli, tmp_path):
    text = "".join(CUE.splitlines(keepends=True)[:4]).encode()
    source = write_tree(tmp_path / "in", {"a.cue": text, "ゲーム (Track 1).bin": TRACKS["ゲーム (Track 1).bin"]})
    for number, paths in enumerate([[source], list(source.iterdir())]):
        cli("export", *paths, "-o", tmp_path / f"{number}")
        assert tree(tmp_path / f"{number}") == ["ゲーム (Track 1).bin/A.png", "ゲーム (Track 1).bin/B.png"]


def test_a_sheet_named_with_its_tracks_or_twice_over_gives_each_texture_once(cli, tmp_path):
    write_tree(tmp_path, {**TRACKS, "a.cue": CUE.encode(), "b.cue": CUE.encode()})
    assert cli("info", *tmp_path.iterdir()).out.count("\n") == cli("info", tmp_path).out.count("\n") == 2


@pytest.mark.parametrize(
    ("missing", "is_costly"), [("track01.bin", None), ("track04.raw", False), ("track05.bin", True)]
)
def test_a_missing_track_is_named_and_costs_only_its_textures(tmp_path, missing, is_costly):
    folder = shutil.copytree(DATA / "discs/gdi", tmp_path / "gdi")
    whole, _ = scanned(folder)
    (folder / missing).unlink()
    some, errors = scanned(folder)
    assert errors and all(f"the track {missing} is missing" in str(error) for error in errors)
    assert some and set(some) <= set(whole) and is_costly in (None, some != whole)


def test_a_games_own_cue_file_is_no_sheet(tmp_path):
    assert scanned(write_tree(tmp_path, {"sound.cue": build.noise(300), "t.cue": FILES[0][1]})) == ([""], [])


@pytest.mark.parametrize("name", ["a.cue", "disc.gdi"])
def test_mutations_raise_only_gpudec_errors(tmp_path, name):
    folder = write_tree(shutil.copytree(DATA / "discs/gdi", tmp_path / "gdi"), {**TRACKS, "a.cue": CUE.encode()})
    outcomes = set()
    for mutant in mutations((folder / name).read_bytes(), random.Random(name), 250):
        (folder / name).write_bytes(mutant)
        outcomes.add(bool(scanned(folder / name)[1]))
    assert outcomes == {True, False}
