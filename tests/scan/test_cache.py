"""With and without the cache, every command gives the same."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from builders import build, consoles, pack
from builders.paintings import as_texture, painting, screenshot
from support import DATA, GPUDEC, ROOT, manifest, tree, write_tree

from gpudec._scan.cache import store
from gpudec._scan.scanner import Scanner

SMALL = [build.svr(0x60, 9, 8, 8, seed=number) for number in range(520)]
PACK = pack.afs(*((f"t{number}.svr", data) for number, data in enumerate(SMALL)))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUDEC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def scans(monkeypatch):
    """The paths that have been scanned as a whole."""
    paths = []

    def scan(self, source, original=Scanner.scan):
        paths.append(source)
        return original(self, source)

    monkeypatch.setattr(Scanner, "scan", scan)
    return paths


@pytest.fixture
def any_size(monkeypatch):
    for module in ("_scan.cache.lists", "_find.whole", "_find.search"):
        monkeypatch.setattr(f"gpudec.{module}.FEWEST_TEXTURES", 0)
    monkeypatch.setattr("gpudec._scan.cache.use._SMALLEST_SOURCE", 0)


@pytest.fixture
def source(tmp_path):
    return write_tree(tmp_path / "ゲーム 1", {"game.afs": PACK}) / "game.afs"


def test_every_kind_of_file(cli, any_size, scans, cache):
    commands = [("info", "--json"), ("info", "--summary"), ("list", "--json"), ("info", "--palette-bank=all")]
    expected = [cli(name, DATA, flag, "--no-cache") for name, flag in commands]
    assert not cache.exists() and "error" in expected[0].err and "warning" in expected[0].err
    assert cli("info", DATA, "--json") == expected[0]
    scans.clear()
    assert [cli(name, DATA, flag) for name, flag in commands] == expected and not scans


def test_only_a_large_source_is_kept_and_doctor_says_where(cli, source, cache):
    cli("info", ROOT / "examples/textures")
    assert not cache.exists()
    cli("info", source)
    assert f"Cache: {cache}, " in cli("doctor", "--backend=cpu").out
    assert f'"bytes": {next(cache.iterdir()).stat().st_size}' in cli("doctor", "--backend=cpu", "--json").out


@pytest.mark.parametrize(
    "spellings", [("ゲーム 1/game.afs", "./ゲーム 1/../ゲーム 1/game.afs"), ("ゲーム 1/", "./ゲーム 1")]
)
def test_another_spelling_of_the_path(cli, source, scans, tmp_path, monkeypatch, spellings):
    monkeypatch.chdir(tmp_path)
    source.write_bytes(
        pack.afs(("a.svr", build.svr(0x62)), ("a.svp", build.svp(16)), ("b", SMALL[0][:40]), ("c", PACK))
    )
    expected = cli("info", spellings[1], "--json", "--no-cache")
    cli("info", spellings[0])
    assert cli("info", spellings[1], "--json") == expected and len(scans) == 2


def test_a_source_is_known_by_its_contents_too(cli, source, monkeypatch):
    status, real_stat = source.stat(), os.stat
    monkeypatch.setattr(
        os, "stat", lambda path, **options: status if path == str(source) else real_stat(path, **options)
    )
    before = cli("info", source)
    source.write_bytes(PACK.replace(b"t519.svr", b"x519.svr"))
    assert cli("info", source) == cli("info", source, "--no-cache") != before


def test_changes_in_a_folder_and_beside_a_file(cli, any_size, tmp_path):
    folder = write_tree(tmp_path / "in", {"a.svr": build.svr(0x62), "x/b.svr": build.svr()})
    shutil.copytree(DATA / "released/searched/game", folder / "discs")
    changes = [
        lambda: write_tree(folder, {"A.SVP": build.svp(16)}),
        lambda: write_tree(folder, {"A.SVP": build.svp(16, seed=1)}),
        lambda: (folder / "A.SVP").rename(folder / "x/c.svp"),
    ]
    for change in changes:
        before = [cli("info", path, "--json") for path in (folder, folder / "a.svr")]
        change()
        for path, old in zip((folder, folder / "a.svr"), before, strict=True):
            assert cli("info", path, "--json") == cli("info", path, "--json", "--no-cache") != old


def test_a_changed_track_of_a_cue_sheet(cli, any_size, tmp_path):
    sheet = 'FILE "a.bin" BINARY\n TRACK 01 MODE1/2048\n INDEX 01 00:00:00\n'
    folder = write_tree(tmp_path / "in", {"game.cue": sheet.encode(), "a.bin": SMALL[0].ljust(4096, b"\0")})
    before = cli("info", folder / "game.cue")
    write_tree(folder, {"a.bin": (SMALL[0] + SMALL[1]).ljust(4096, b"\0")})
    assert cli("info", folder / "game.cue").out.count("\n") == 2 == before.out.count("\n") + 1


def test_a_chds_parent_that_turns_up(cli, any_size, tmp_path):
    child = shutil.copy(DATA / "discs/dvd_child.chd", tmp_path)
    assert "parent is missing" in cli("info", child).err
    shutil.copy(DATA / "discs/dvd_parent.chd", tmp_path / "other name")
    assert cli("info", child).err == ""


def test_a_source_that_changes_during_the_scan_is_not_kept(cli, source, cache, monkeypatch):
    def scan(self, path, original=Scanner.scan):
        yield from original(self, path)
        while source.stat().st_mtime_ns < started + 50_000_000:
            source.write_bytes(PACK)

    started = (write_tree(source.parent, {"now": b""}) / "now").stat().st_mtime_ns
    monkeypatch.setattr(Scanner, "scan", scan)
    assert cli("info", source).status == 0 and not cache.exists()


def test_other_flags_plugins_and_versions_have_lists_of_their_own(cli, source, scans, monkeypatch, tmp_path):
    plugin = Path(shutil.copy(sorted((ROOT / "examples/plugins").glob("*.py"))[0], tmp_path))
    for flags in ([], ["--no-search"], ["--salvage"], ["--plugin", plugin]) * 2:
        cli("info", source, *flags)
    assert len(scans) == 4
    plugin.write_text(plugin.read_text() + "# changed\n")
    cli("info", source, "--plugin", plugin)
    monkeypatch.setattr(store, "_code_version", lambda: b"another")
    cli("info", source)
    assert len(scans) == 6


def test_find_with_a_cache_that_is_whole_partial_or_damaged(cli, any_size, tmp_path, cache, monkeypatch):
    monkeypatch.setattr("gpudec._find.indexing._TEXELS_IN_A_PART", 4 * 64 * 64)
    folder = write_tree(tmp_path / "in", {f"{n:02}.svr": as_texture(painting(n % 11)).to_bytes() for n in range(14)})
    screenshot(painting(1), painting(9)).save(tmp_path / "seen.png")
    command = "find", tmp_path / "seen.png", folder, "--json"
    expected, narrowed = cli(*command, "--no-cache"), cli(*command, "--only=0[79]*", "--no-cache")
    assert cli(*command, "--only=0[79]*") == narrowed and cli(*command) == expected
    with monkeypatch.context() as patch:
        patch.setattr("gpudec._find.indexing.find_features", None)
        patch.setattr("gpudec._core.descriptor.describe", None)
        assert cli(*command) == expected and cli(*command, "--only=0[79]*") == narrowed
    for number, file in enumerate(sorted(cache.iterdir())):
        data = file.read_bytes()
        file.write_bytes([data[: len(data) // 2], b"", data[:200] + b"?" + data[201:], data][number % 4])
    assert cli(*command) == expected


def test_export_only_reads_what_it_needs_and_gives_the_same_names(cli, tmp_path, scans, monkeypatch):
    rivals = [
        ("T7.tm2", consoles.tim2(consoles.tim2_picture(4))),
        ("t7.svr", SMALL[0]),
        ("t7.svr", SMALL[1]),
        ("bad", SMALL[0][:40]),
    ]
    members = [*rivals, *((f"t{number}.svr", data) for number, data in enumerate(SMALL)), ("junk", b"junk" * 99)]
    source = write_tree(tmp_path, {"game.afs": pack.afs(*members)}) / "game.afs"
    for number, only in enumerate(["t7.svr#*", "*.tm2", "bad", "nothing"]):
        results = []
        for flags in (["--no-cache"], []):
            out = tmp_path / f"out{number}{len(flags)}"
            status, text, errors = cli("export", source, "-o", out, "--only", only, *flags)
            records = manifest(out) if (out / "manifest.jsonl").exists() else None
            results.append((status, re.sub(r"[\d.]+ s", "", text), errors, tree(out), records))
        assert results[0] == results[1] and bool(results[0][3]) == (number < 2)
    assert len(scans) == 1
    looked_into = []
    original = Scanner.look_into
    monkeypatch.setattr(Scanner, "look_into", lambda *arguments: looked_into.append(1) or original(*arguments))
    assert cli("export", source, "-o", tmp_path / "last", "--only", "t9.svr").status == 0 and len(looked_into) < 5


def test_the_oldest_go_first_and_other_files_stay(cli, tmp_path, cache, scans, monkeypatch):
    a, b, c = (write_tree(tmp_path, {name: PACK}) / name for name in "abc")
    cli("info", a)
    monkeypatch.setattr(store, "SIZE_LIMIT", 2.5 * store.Cache().size())
    write_tree(cache, {"mine.list": b"mine", ".gpudec-1-1.part": b"left by a kill"})
    cli("info", b)
    for file in cache.iterdir():
        os.utime(file, (1, 1))
    for path in (a, c, a, c, b):
        cli("info", path)
    assert scans == list(map(str, (a, b, c, b))) and tree(cache)[2:] == ["mine.list"]


def test_a_cache_that_cannot_be_written(cli, source, cache):
    cache.write_bytes(b"a file, where the folder should be")
    assert cli("info", source) == cli("info", source, "--no-cache")


def test_several_commands_at_once(cli, source, cache):
    expected = cli("info", source, "--summary", "--no-cache").out
    command = [*GPUDEC, "info", source, "--summary"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(3)]
    assert [each.communicate()[0] for each in processes] == [expected] * 3
    assert cli("info", source, "--summary").out == expected and len(tree(cache)) == 1


def test_a_list_names_no_code():
    from gpudec._scan.cache.values import read_values

    for name in ("os:system", "gpudec._core.files:remove", "gpudec._scan.scanner:Scanner"):
        with pytest.raises(TypeError):
            read_values(["x", [name, 0]], str)
