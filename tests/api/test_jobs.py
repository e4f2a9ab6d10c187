"""export, import_edits and pack, against the commands."""

import inspect
import re
import sys
import threading

import pytest
from builders import build, pack
from support import EXAMPLES, manifest, paint, run, tree, write_tree

import gpudec


def contents(folder):
    return {name: (folder / name).read_bytes() for name in tree(folder)}


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Enough for workers."""
    entries = [(f"{number}.svr", build.svr(seed=number)) for number in range(300)]
    files = {f"{number}.afs": pack.afs(*entries) + bytes(4 << 20) for number in range(4)}
    return write_tree(tmp_path_factory.mktemp("many"), files)


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        ("--mips --indexed --unique --alpha=raw", {"mips": True, "indexed": True, "unique": True, "alpha": "raw"}),
        ("--format=dds --stored-mips --only=gem", {"format": "dds", "stored_mips": True, "only": "gem"}),
        ("--format=pcsx2 --filter=psmt8", {"format": "pcsx2", "filter": "psmt8"}),
        ("--format=stored --only=gem --only=glide", {"format": "stored", "only": ["gem", "glide"]}),
    ],
)
def test_export_gives_the_commands_folder_and_prints_nothing(cli, capsys, tmp_path, flags, keywords):
    assert cli("export", EXAMPLES, "-o", tmp_path / "command", *flags.split()).status == 0
    report = gpudec.export(EXAMPLES, tmp_path / "program", **keywords)
    assert capsys.readouterr() == ("", "")
    assert contents(tmp_path / "program") == contents(tmp_path / "command")
    assert "stored" in keywords.values() or manifest(tmp_path / "program") == manifest(tmp_path / "command")
    assert (report.written, report.unchanged, report.failed) == (len(tree(tmp_path / "command")), 0, 0)
    again = gpudec.export([str(EXAMPLES)], tmp_path / "program", **keywords)
    assert (again.written, again.unchanged) == (0, report.written)


@pytest.mark.parametrize(("command", "job"), [("export", "export"), ("import", "import_edits"), ("pack", "pack")])
def test_every_flag_is_a_keyword(cli, command, job):
    flags = set(re.findall(r"^  (?:-\w[^,\n]*, )?--([\w-]+)", cli(command, "--help").out, re.MULTILINE))
    renamed = {"for": "emulator", "from": "from_dir"}
    without_effect = {"help", "quiet"} if command == "export" else {"help", "quiet", "no-cache"}
    keywords = {renamed.get(flag, flag.replace("-", "_")) for flag in flags - without_effect}
    assert len(keywords) > 5 and keywords <= set(inspect.signature(getattr(gpudec, job)).parameters)


class Cancelled(Exception):
    pass


@pytest.mark.parametrize("jobs", [1, 2])
def test_stopped_and_run_again_it_gives_the_same_pictures(many, tmp_path, jobs):
    def stop(done, total):
        if done:
            raise Cancelled

    calls = []
    gpudec.export(
        many, tmp_path / "whole", jobs=jobs, progress=lambda *call: calls.append((*call, threading.get_ident()))
    )
    dones, totals, threads = zip(*calls, strict=True)
    assert calls[0][:2] == (0, None) and calls[-1][:2] == (1200, 1200) and len(set(dones)) > 4
    assert list(dones) == sorted(dones) and set(totals) == {None, 1200} and set(threads) == {threading.get_ident()}

    with pytest.raises(Cancelled):
        gpudec.export(many, tmp_path / "stopped", jobs=jobs, progress=stop)
    written = tree(tmp_path / "stopped")
    assert 0 < len(written) < 1200 and all(name.endswith(".png") for name in written)
    report = gpudec.export(many, tmp_path / "stopped", jobs=jobs)
    assert (report.written, report.unchanged) == (1200 - len(written), len(written))
    assert contents(tmp_path / "stopped") == contents(tmp_path / "whole")


@pytest.mark.parametrize("way", ["file", "stdin"])
def test_a_script_with_no_guard_runs_once(many, tmp_path, way):
    script = "import gpudec, sys\nprint('ran')\nprint(gpudec.export(*sys.argv[1:], jobs=2).written)"
    write_tree(tmp_path, {"script.py": script.encode()})
    result = run(sys.executable, "script.py" if way == "file" else "-", many, "out", cwd=tmp_path, input=script)
    assert (result.stdout, result.stderr) == ("ran\n1200\n", "")


def test_inside_a_program_that_is_no_python_it_starts_no_process(many, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "editor"))
    assert gpudec.export(many, tmp_path, jobs=2).written == 1200


def test_errors_and_warnings(tmp_path):
    source = write_tree(tmp_path / "in", {"a.svr": build.svr()[:-9], "b.svr": build.svr(), "c.svr": build.svr(0x62)})
    with pytest.raises(gpudec.CorruptError, match=r"a\.svr: truncated"):
        gpudec.export(source, tmp_path / "out")
    assert tree(tmp_path / "out") == ["b.png", "c.png"]
    errors = []
    report = gpudec.export(source, tmp_path / "out", on_error=errors.append)
    assert (report.failed, report.unchanged, len(errors)) == (1, 2, 1) and "so it is grey" in report.warnings[0]
    with pytest.raises(gpudec.Error, match="no texture found"):
        gpudec.export(source / "b.svr", tmp_path / "none", only="other", on_error=errors.append)


@pytest.fixture
def edited(tmp_path):
    source = write_tree(tmp_path / "in", {f"{number}.svr": build.svr(seed=number) for number in range(4)})
    gpudec.export(source, tmp_path / "pictures")
    for number in range(2):
        paint(tmp_path / f"pictures/{number}.png")
    (tmp_path / "pictures/3.png").unlink()
    return tmp_path / "pictures"


@pytest.mark.parametrize("patch", [False, True])
def test_import_edits(cli, tmp_path, edited, patch):
    calls = []
    assert gpudec.import_edits(edited, tmp_path / "program", dry_run=True).written == 2
    assert not (tmp_path / "program").exists()
    report = gpudec.import_edits(edited, tmp_path / "program", patch=patch, progress=lambda *call: calls.append(call))
    assert report == gpudec.Report(2, 2, 1, 0, ["1 picture missing: 3.png"])
    assert calls == [(0, None), (0, 2), (1, 2), (2, 2)]
    cli("import", edited, "-o", tmp_path / "command", *["--patch"] * patch)
    assert contents(tmp_path / "program") == contents(tmp_path / "command")


def test_a_stopped_import_leaves_only_whole_files_and_no_lock(tmp_path, edited):
    with pytest.raises(ZeroDivisionError):
        gpudec.import_edits(edited, tmp_path / "out", progress=lambda done, total: 1 / (2 - done))
    assert tree(tmp_path / "out") == ["0.svr"]
    assert gpudec.import_edits(edited, tmp_path / "out", overwrite=True).written == 2


def test_pack(cli, tmp_path, edited):
    calls = []
    report = gpudec.pack(
        edited, tmp_path / "program", emulator="PCSX2", all=True, progress=lambda *call: calls.append(call)
    )
    cli("pack", edited, "-o", tmp_path / "command", "--for=pcsx2", "--all")
    assert contents(tmp_path / "program") == contents(tmp_path / "command")
    assert report.written == len(tree(tmp_path / "command")) == 4 and calls[-1] == (4, 4)
    assert gpudec.pack(edited, tmp_path / "other", emulator="dolphin").skipped == 2


@pytest.mark.parametrize(
    ("keywords", "kind"),
    [
        ({"format": "gif"}, ValueError),
        ({"jobs": 0}, ValueError),
        ({"jobs": "2"}, TypeError),
        ({"backend": "cuda"}, ValueError),
        ({"only": [1]}, TypeError),
        ({"progress": True}, TypeError),
        ({"sources": b"bytes"}, TypeError),
    ],
    ids=str,
)
def test_a_wrong_argument_is_named_before_anything_is_written(tmp_path, keywords, kind):
    with pytest.raises(kind, match=next(iter(keywords))):
        gpudec.export(**{"sources": EXAMPLES, "output": tmp_path / "out", **keywords})
    assert not (tmp_path / "out").exists()
