"""CUE and GDI sheets, as people have them."""

import random
import shutil

import pytest
from builders import build, discs
from support import DATA, mutations, paint, run, scanned, tree, unavailable, write_tree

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
    "ctrl-z": CUE.rstrip().encode() + b"\x1a",
    "no-break spaces": CUE.replace("  ", "\xa0\xa0").replace("TRACK ", "TRACK\xa0").encode(),
    "no type of file": CUE.replace(" BINARY", "").encode(),
    "other lines": f'CATALOG 0\n; a note\n{CUE}FLAGS DCP\nTITLE "x"\n'.encode(),
    "the wrong mode": CUE.replace("MODE2", "MODE1").encode(),
}


@pytest.mark.filterwarnings("error")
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


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["a.cue", "disc.gdi"])
def test_mutations_raise_only_gpudec_errors(tmp_path, name):
    folder = write_tree(shutil.copytree(DATA / "discs/gdi", tmp_path / "gdi"), {**TRACKS, "a.cue": CUE.encode()})
    outcomes = set()
    for mutant in mutations((folder / name).read_bytes(), random.Random(name), 250):
        (folder / name).write_bytes(mutant)
        outcomes.add(bool(scanned(folder / name)[1]))
    assert outcomes == {True, False}


ISO = discs.iso_at(0, *FILES)
WRONG_SHEETS = {
    "a cue says 2048": ("a.cue", 'FILE "t.bin" BINARY\nTRACK 01 MODE1/2048\nINDEX 01 00:00:00', 2352),
    "a gdi says 2048": ("a.gdi", "1\n1 0 4 2048 t.bin 0", 2352),
    "a cue says 2352 of 2336": ("a.cue", 'FILE "t.bin" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00', 2336),
    "a gdi says 2352 of 2048": ("a.gdi", "1\n1 0 4 2352 t.bin 0", 2048),
    "a cue says audio": ("a.cue", 'FILE "t.bin" BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00', 2352),
}


@pytest.mark.parametrize(("name", "text", "stride"), WRONG_SHEETS.values(), ids=WRONG_SHEETS)
def test_the_sectors_win_over_a_sheet_that_is_wrong(cli, tmp_path, name, text, stride):
    write_tree(tmp_path, {name: text.encode(), "t.bin": discs.sectors(ISO, stride)})
    result = cli("export", tmp_path / name, "-o", tmp_path / "out")
    assert result.status == 0 and f"track 1 is data in sectors of {stride} bytes, not" in result.err
    edited = paint(tmp_path / "out" / name / "B.png")
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new").status == 0
    first, second = gpudec.scan(tmp_path / "new/t.bin")
    assert first.to_bytes() == FILES[0][1] and (gpudec.decode(second) == edited).all()


def test_a_chd_that_was_made_with_a_wrong_sheet(tmp_path):
    name, text, _ = WRONG_SHEETS["a cue says 2048"]
    write_tree(tmp_path, {name: text.encode(), "t.bin": discs.sectors(ISO) + bytes(4096)})
    make_chd(tmp_path / name, tmp_path / "a.chd")
    assert [(each.member, each.to_bytes()) for each in gpudec.scan(tmp_path / "a.chd")] == FILES


def make_chd(sheet, chd):
    """Not compressed: chdman spoils the map of so few hunks."""
    if not shutil.which("chdman"):
        unavailable("needs chdman")
    assert run("chdman", "createcd", "-i", sheet, "-o", chd, "-c", "none").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("TRACK 02", "TRAKC 02", 6),
        ('\nFILE "ゲーム (Track 2)', '\nFLIE "ゲーム (Track 2)', 5),
        ("01 00:00:00", "01 0:0", 4),
    ],
)
def test_a_line_that_would_lose_a_track_is_named(tmp_path, old, new, line):
    text = CUE.replace(old, new).replace("INDEX 01 00:00:04", "INDEX 01 00:00:00").replace("\n", "\r\n")
    _, errors = scanned(write_tree(tmp_path, {**TRACKS, "a.cue": text.encode()}) / "a.cue")
    assert [f"line {line} (`" in str(error) for error in errors] == [True]


def test_another_unknown_line_is_named_in_a_warning(cli, tmp_path):
    result = cli("info", write_tree(tmp_path, {**TRACKS, "a.cue": f"{CUE}\nenjoy!".encode()}))
    assert result.status == 0 and result.out.count("\n") == 2 and "line 10 (`enjoy!`) is not understood" in result.err


def test_a_name_in_another_code_page_is_blamed_on_the_encoding(tmp_path):
    tracks = {name.replace("ゲーム", "Игра"): data for name, data in TRACKS.items()}
    _, errors = scanned(
        write_tree(tmp_path, {**tracks, "a.cue": CUE.replace("ゲーム", "Игра").encode("cp1251")}) / "a.cue"
    )
    assert errors and all("encoding is not UTF-8" in str(error) for error in errors)


LOW, HIGH = (
    discs.sectors(discs.iso_at(0, FILES[0]), mode=1),
    discs.sectors(discs.iso_at(45000, FILES[1]), 2352, 1, 45000),
)
AUDIO = build.noise(2352 * 12)


def test_a_gd_rom_in_one_bin_without_its_gaps(cli, tmp_path):
    tracks = [("MODE1/2352", "00:00:00"), ("AUDIO", "00:02:21"), ("MODE1/2352", "10:00:00")]
    lines = [f"TRACK 0{number} {kind}\nINDEX 01 {time}\n" for number, (kind, time) in enumerate(tracks, 1)]
    write_tree(tmp_path, {"a.cue": "".join(['FILE "a.bin" BINARY\n', *lines]).encode(), "a.bin": LOW + AUDIO + HIGH})
    assert scanned(tmp_path) == (["A", "B"], [])
    cli("export", tmp_path / "a.cue", "-o", tmp_path / "out")
    edited = paint(tmp_path / "out/a.cue/B.png")
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new").err == ""
    assert (gpudec.decode(gpudec.load(tmp_path / "new/a.cue", member="B")) == edited).all()


def gd_rom_without_remarks(folder):
    tracks = {"1.bin": LOW, "2.bin": AUDIO, "3.bin": HIGH, "4.bin": AUDIO}
    kinds = ["MODE1/2352", "AUDIO"] * 2
    lines = [f'FILE "{n}.bin" BINARY\nTRACK 0{n} {kind}\nINDEX 01 00:00:00\n' for n, kind in enumerate(kinds, 1)]
    return write_tree(folder, {**tracks, "a.cue": "".join(lines).encode()}) / "a.cue"


def test_a_gd_rom_without_area_remarks(tmp_path):
    make_chd(gd_rom_without_remarks(tmp_path), tmp_path / "a.chd")
    assert scanned(tmp_path / "a.cue") == scanned(tmp_path / "a.chd") == (["A", "B"], [])


def test_a_chd_whose_list_of_tracks_ends_early_is_read_and_not_copied_in_part(cli, tmp_path):
    make_chd(gd_rom_without_remarks(tmp_path), tmp_path / "a.chd")
    data = (tmp_path / "a.chd").read_bytes()
    link = data.index(b"TRACK:2 ") - 8
    (tmp_path / "a.chd").write_bytes(data[:link] + bytes(8) + data[link + 8 :])
    result = cli("export", tmp_path / "a.chd", "-o", tmp_path / "out")
    assert result.status == 1 and "ends at track 2" in result.err and "2 files written" in result.out
    paint(tmp_path / "out/a.chd/A.png")
    assert "ends at track 2" in cli("import", tmp_path / "out", "-o", tmp_path / "new").err
    assert not list(tmp_path.glob("new/*"))
