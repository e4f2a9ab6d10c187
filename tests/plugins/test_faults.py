"""Plug-ins that fail, and the ways to load one."""

import os
import re
import sys

import pytest
from builders import build, own_formats, pack
from builders.own_formats import box, squeezed, tex
from support import GPUDEC, manifest, run, tree, write_tree

import gpudec
from gpudec import plugin
from gpudec._jobs.export import parts
from gpudec._plugins.loading import loaded

DISC = pack.iso(("A.BOX", box(("a", squeezed(tex(1))), ("b", tex(2, width=64)), ("c", tex(3)))), ("D.SVR", build.svr()))
SURFACE, MEMBER = "yield plugin.Surface(width, height,", "yield plugin.Member(name, start, size)"


@pytest.mark.parametrize(
    ("change", "lost", "where", "cause"),
    [
        (("1 << bits", "1 << bits + 0 // (64 - width)"), "b", "A.BOX/b", "line 15.: ZeroDivisionError"),
        (("1 << bits", "1 << bits if width < 64 else exit(3)"), "b", "A.BOX/b", "line 15.: SystemExit"),
        ((SURFACE, "yield plugin.Surface(width, width,"), "b", "A.BOX/b", "line 17.: level 0 would be 4,096 bytes"),
        (("offset=0x10, order", "offset=32 - width, order"), "b", "A.BOX/b", "line 17.: the CLUT would be"),
        (('f"psmt{bits}"', 'f"psmt{width // 4}"'), "b", "A.BOX/b", "line 17.: the format 'psmt16' is none of"),
        ((SURFACE, "yield plugin.Surface(width, height / 1 if width > 32 else height,"), "b", "A.BOX/b", "integer"),
        ((SURFACE, f"yield None if width > 32 else {SURFACE[6:]}"), "b", "A.BOX/b", "must yield plugin.Surface"),
        (("decompress(data[8:])", "decompress(data[9:])"), "a", "A.BOX/a", "line 27.: error: Error -3"),
        (("return zlib.decompress(data[8:])", "pass"), "a", "A.BOX/a", "line 26.: TypeError: expand must return"),
        ((MEMBER, MEMBER.replace("size", "size + (name[0] == 99)")), "c", "A.BOX/c", "line 42.: the member would be"),
        ((MEMBER, MEMBER.replace("start", "start if name[0] != 97 else -1")), "a", "A.BOX/a", "outside the file"),
        ((MEMBER, f"assert name[0] != 99; {MEMBER}"), "c", "A.BOX", "line 42.: AssertionError"),
        (('head.startswith(b"SQZ0")', '{}[0] if b"PVRT" in head else head[0] == 83'), "", "D.SVR", "24.: KeyError"),
    ],
)  # fmt: skip
def test_a_fault_costs_only_its_member_and_is_traced_to_its_line(
    cli, tmp_path, plugin_file, change, lost, where, cause
):
    source, file = write_tree(tmp_path, {"game.iso": DISC}) / "game.iso", plugin_file(*change)
    result = cli("export", source, "-o", tmp_path / "out", "--plugin", file)
    assert result.status == 1 and result.err.count("\n") == 1
    assert f"game.iso::{where}: plug-in " in result.err and f"({file.resolve()}, line" in result.err
    assert re.search(cause, result.err), result.err
    kept = [f"game.iso/A.BOX/{name}.png" for name in "abc" if name != lost]
    assert tree(tmp_path / "out") == [*kept, "game.iso/D.png"]


def test_a_fault_in_a_worker(cli, tmp_path, plugin_file, monkeypatch):
    monkeypatch.setattr(parts, "PART_LENGTH", 1)
    source = write_tree(tmp_path / "in", {f"{n}.tex": tex(n)[: 8 if n == 2 else None] for n in range(6)})
    result = cli("export", source, "-o", tmp_path / "out", "--plugin", plugin_file(), "--jobs=2")
    assert "line 14): error: unpack requires" in result.err and len(tree(tmp_path / "out")) == 5


def test_the_plugins_exception_is_the_cause(plugin_file):
    with loaded([plugin_file()]), pytest.raises(gpudec.Error) as raised:
        gpudec.load(b"SQZ0....junk")
    assert type(raised.value.__cause__).__module__ == "zlib"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((MEMBER, "while True: yield plugin.Member('', 0, 0)"), "past the limit of 262,144 entries"),
        ((MEMBER, "yield plugin.Member(name, 0, len(data))"), "nested past the limit|too many entries share"),
        (("return zlib.decompress(data[8:])", "return data"), "nested past the limit"),
    ],
)
def test_no_plugin_leads_a_scan_round_in_circles(plugin_file, change, cause):
    with loaded([plugin_file(*change)]), pytest.raises(gpudec.Error, match=cause):
        list(gpudec.scan(DISC))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("import zlib", "import zlib)"), "does not load at line 2: SyntaxError"),
        (("import zlib", "import no_such_module"), "at line 2: ModuleNotFoundError"),
        (("Box())", "Box)"), r"at line 53: TypeError: .* write Box\(\)"),
        (('name = "SQZ"', "pass"), "Squeezed needs a name"),
        (("def expand", "def other"), "abstract.*expand"),
        (("plugin.register(", "print and ("), "registers nothing"),
    ],
)
def test_one_that_does_not_load_stops_the_command(cli, tmp_path, plugin_file, change, cause):
    result = cli("export", tmp_path, "-o", tmp_path / "out", "--plugin", plugin_file(*change))
    assert result.status == 1 and re.search(f"ゲーム.py: .*{cause}", result.err) and not (tmp_path / "out").exists()


@pytest.fixture
def game(tmp_path):
    """Enough files for workers."""
    return write_tree(tmp_path / "game", {f"{n}.tex": tex() for n in range(800)})


def test_a_file_as_windows_saves_it_and_given_twice(cli, tmp_path, game):
    text = "\ufeff# 顔\n" + own_formats.PLUGIN + "\nif __name__ == '__main__':\n    raise SystemExit\n"
    file = write_tree(tmp_path / "code", {"MINE.PY": text.replace("\n", "\r\n").encode()}) / "MINE.PY"
    assert cli("info", game / "0.tex", "--plugin", file, "--plugin", file).out.count("psmt8") == 1
    assert cli("info", game / "0.tex").status == 1 and tree(file.parent) == ["MINE.PY"]
    assert "cannot read this plug-in, which --plugin names" in cli("info", game, "--plugin", tmp_path / "none.py").err


def test_the_environment(tmp_path, game, plugin_file):
    files = os.pathsep.join([str(plugin_file()), "", str(plugin_file(name="copy.py"))])
    result = run(*GPUDEC, "export", game, "-o", tmp_path / "out", "--jobs=2", env={"GPUDEC_PLUGINS": files})
    assert "800 files written" in result.stdout
    program = "import gpudec, sys; print(gpudec.load(open(sys.argv[1], 'rb').read()).container)"
    assert run(sys.executable, "-c", program, game / "0.tex", env={"GPUDEC_PLUGINS": files}).stdout == "tex\n"
    missing = run(*GPUDEC, "info", game, env={"GPUDEC_PLUGINS": "none.py"})
    assert missing.returncode == 1 and "none.py: cannot read this plug-in, which GPUDEC_PLUGINS" in missing.stderr


NOTING = "import os; open(f'ran in {os.getpid()}', 'a').write('once')\n"
EXPORTING = "\nimport gpudec; print(gpudec.export('game', 'out', jobs=2).written)\n"


@pytest.mark.parametrize(
    ("files", "processes"),
    [
        ({"main.py": f"import mine{EXPORTING}", "mine.py": NOTING + own_formats.PLUGIN}, 3),
        ({"main.py": NOTING + own_formats.PLUGIN + EXPORTING}, 1),
        ({"main.py": "import mine", "mine.py": NOTING + own_formats.PLUGIN + EXPORTING}, 1),
    ],
    ids=["imported", "in the script", "in the module that exports"],
)
def test_importing_one(tmp_path, game, files, processes):
    write_tree(tmp_path, {name: text.encode() for name, text in files.items()})
    result = run(sys.executable, "main.py", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("800\n", "")
    assert [path.read_text() for path in tmp_path.glob("ran in *")] == ["once"] * processes
    assert manifest(tmp_path / "out")[0]["plugins"][0]["file"].endswith(list(files)[-1])


def test_an_installed_package_but_nothing_in_the_current_folder(tmp_path, game):
    entry_points = b"[gpudec.plugins]\nbroken = no_such_module\nmine = mine.formats\n"
    files = {"mine/formats.py": own_formats.PLUGIN.encode(), "mine-1.dist-info/entry_points.txt": entry_points}
    site = write_tree(tmp_path / "site", files)
    result = run(*GPUDEC, "export", game, "-o", tmp_path / "out", "--jobs=2", env={"PYTHONPATH": str(site)})
    assert result.returncode == 0 and "800 files written" in result.stdout
    assert result.stderr.count("\n") == 1 and "warning: the installed plug-in no_such_module" in result.stderr
    assert "holds no" in run(*GPUDEC, "info", game / "0.tex", cwd=site).stderr


def test_the_module_is_small():
    names = {"Archive", "Clut", "Compression", "Data", "Member", "Surface", "TextureFile", "register"}
    assert {name for name in vars(plugin) if not name.startswith("_")} == set(plugin.__all__) == names
