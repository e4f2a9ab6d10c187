"""What was read and what was not: the summaries, `list`, `files` and `extract`."""

import gzip
import io
import json
import struct

import pytest
from builders import build, consoles, discs, pack
from support import tree, write_tree

import gpudec

A, NOISE = build.svr(), build.noise(3000)
ADX = b"\x80\0\0\x20".ljust(0x1E, b"\0") + b"(c)CRI" + bytes(964)
FILM = b"\0\0\1\xba" + bytes(5996)
PVM = build.svm(("x", consoles.pvrt()), ("y", consoles.pvrt()))
PACK = pack.afs(("a.svr", pack.prsh(A)), ("b.prs", pack.prs(bytes(900) + NOISE[:100])), ("c.pvm", PVM), ("empty", b""))
FILES = {"PACK.AFS": pack.prs(PACK), "BGM.ADX": ADX, "OP.SFD": FILM, "ODD.BIN": NOISE, "P.SVP": build.svp(16)}
FILES["BIG.BIN"] = pack.padded(NOISE) + pack.afs(("in", A)) + A
ISO = pack.iso(*FILES.items())
LISTED = {
    "": ("iso", 5, ISO),
    "PACK.AFS": ("afs", 3, PACK),
    "PACK.AFS/empty": (None, 0, b""),
    "PACK.AFS/a.svr": ("svr", 1, A),
    "PACK.AFS/b.prs": ("prs", 0, bytes(900) + NOISE[:100]),
    "PACK.AFS/c.pvm": ("pvm", 2, PVM),
    "BGM.ADX": (None, 0, ADX),
    "OP.SFD": (None, 0, FILM),
    "ODD.BIN": (None, 0, NOISE),
    "P.SVP": ("svp", 0, FILES["P.SVP"]),
    "BIG.BIN": (None, 2, FILES["BIG.BIN"]),
    "BIG.BIN/@0x1000": ("afs", 1, pack.afs(("in", A))),
    "BIG.BIN/@0x1000/in": ("svr", 1, A),
}


@pytest.fixture
def disc(tmp_path):
    return write_tree(tmp_path, {"game.iso": ISO}) / "game.iso"


def test_files_has_every_file_at_every_depth(disc):
    for source in (disc, ISO, io.BytesIO(ISO)):
        found = list(gpudec.files(source))
        assert {each.member: (each.kind, each.texture_count, each.read()) for each in found} == LISTED
        assert [each.size for each in found] == [len(data) for _, _, data in LISTED.values()]
    assert [each.member for each in gpudec.files(f"{disc}::BIG.BIN")] == list(LISTED)[-3:]
    assert [(each.kind, each.size) for each in gpudec.files(NOISE)] == [(None, 3000)]


@pytest.mark.parametrize(
    ("image", "kind", "plain"),
    [(discs.cso(ISO), "cso", ISO), (gzip.compress(ISO), "iso", ISO), (discs.sectors(ISO), "cd", discs.sectors(ISO))],
    ids=["cso", "gzip", "raw sectors"],
)
def test_a_disc_image_is_one_file(image, kind, plain):
    first, *rest = gpudec.files(image)
    assert (first.kind, first.read(), [each.member for each in rest]) == (kind, plain, list(LISTED)[1:])


def test_unread_files_come_largest_first_and_media_are_told_apart(cli, disc):
    lines = [json.loads(line) for line in cli("list", disc, "--unread", "--json").out.splitlines()]
    assert [(each["member"], each["size"], each["media"]) for each in lines] == [
        ("OP.SFD", 6000, "film"),
        ("ODD.BIN", 3000, None),
        ("PACK.AFS/b.prs", 1000, None),
        ("BGM.ADX", 1000, "sound"),
        ("PACK.AFS/empty", 0, None),
    ]
    assert cli("list", disc).out.splitlines()[1].split()[1:4] == ["afs", "3", "textures"]
    assert "no such member" in cli("list", f"{disc}::typo").err


def test_programs_are_told_apart(cli, tmp_path):
    dol = struct.pack(">I68xI148xI", 0x100, 0x80003100, 0x80003140) + NOISE
    result = cli("list", write_tree(tmp_path, {"main.dol": dol, "SLPS_123.45": b"\x7fELF" + NOISE}))
    assert (result.status, result.out.count(" program ")) == (0, 2)


@pytest.mark.parametrize(
    "command",
    [
        ("export", "-o", "out"),
        ("export", "--format=stored", "-o", "out"),
        ("sheet", "-o", "s.png"),
        ("info", "--summary"),
        ("verify",),
    ],
)
def test_every_summary_says_what_gave_nothing(cli, needs_gl, disc, monkeypatch, command):
    monkeypatch.chdir(disc.parent)
    total = sum(len(data) for kind, _, data in LISTED.values() if kind not in ("iso", "afs"))
    shares = f"{11000 / total:.0%} of the bytes, or {4000 / total:.0%} without sound, films and programs"
    assert f"5 files gave no texture: {shares}; `gpudec list --unread`" in cli(*command, disc).out


def test_so_does_finding_nothing(cli, tmp_path):
    result = cli("export", write_tree(tmp_path / "in", {"a": NOISE}), "-o", tmp_path / "out")
    assert result.status == 1 and "no texture found; 1 file gave no texture: 100% of the bytes" in result.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_count_is_the_same_however_the_work_is_shared(cli, tmp_path, jobs):
    members = [(f"{number}", pack.prsh(A if number % 3 else NOISE)) for number in range(900)]
    late = bytes(5 << 20) + b"".join(pack.padded(pack.prsh(A)) for _ in range(300))
    source = (
        write_tree(
            tmp_path,
            {"a.iso": pack.iso(("P", pack.afs(*members) + bytes(5 << 20)), ("L", late), ("Z", bytes(5 << 20)))},
        )
        / "a.iso"
    )
    line = cli("export", source, "-o", tmp_path / "out", "-j", jobs).out.splitlines()[-1]
    assert line.startswith("301 files gave no texture") and line in cli("info", source, "--summary").out


def contents(folder):
    return {name: (folder / name).read_bytes() for name in tree(folder)}


def test_extract_goes_one_level_down(cli, disc, tmp_path):
    assert cli("extract", disc, "-o", tmp_path / "a") == (0, "6 files written\n", "")
    assert contents(tmp_path / "a") == FILES | {"PACK.AFS": PACK}
    cli("extract", disc, "--stored", "--only", "pack", "--only", "*.adx", "-o", tmp_path / "b")
    assert contents(tmp_path / "b") == {"PACK.AFS": FILES["PACK.AFS"], "BGM.ADX": ADX}
    cli("extract", f"{disc}::PACK.AFS", "-o", tmp_path / "c")
    assert contents(tmp_path / "c") == {name[9:]: data for name, (_, _, data) in LISTED.items() if "AFS/" in name}
    cli("extract", f"{disc}::PACK.AFS/a.svr", "-o", tmp_path / "d")
    assert contents(tmp_path / "d") == {"a.svr": A}


def test_extract_of_several_and_of_a_compressed_file(cli, tmp_path):
    game = write_tree(tmp_path / "game", {"x/p.afs": pack.afs(("a", A)), "b.svr.PRS": pack.prs(A), "c.svr": A})
    for _ in range(2):
        assert cli("extract", game, "-o", game / "out").status == 0
    assert contents(game / "out") == {"x/p.afs/a": A, "b.svr": A}
    assert "is no disc, archive or compressed file" in cli("extract", game / "c.svr", "-o", tmp_path / "out").err


def test_extract_keeps_names_inside_its_folder_and_overwrites_nothing(cli, tmp_path):
    names = ["../../up", "/etc/x", "C:\\con", "a", "a/b", "A", "顔/\x1b[2J", ".gpudec-1-2.part", "p.afs"]
    source = write_tree(tmp_path / "in/out", {"p.afs": pack.afs(*[(name, name.encode()) for name in names])}) / "p.afs"
    before, out = source.read_bytes(), source.parent
    assert "8 files written, 1 existing kept" in cli("extract", source, "-o", out).out
    (out / "a").write_bytes(b"mine")
    assert "9 existing kept" in cli("extract", source, "-o", out).out and (out / "a").read_bytes() == b"mine"
    assert "is one of the inputs" in cli("extract", source, "-o", out, "--overwrite").err
    assert sorted(contents(out).values()) == sorted([before, *(name.encode() for name in names[:-1])])
    assert len(tree(tmp_path)) == 9 and all(name.isprintable() for name in tree(out))
