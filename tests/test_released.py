"""The two promises. tests/data/released holds what each release offered, and a folder that it exported."""

import inspect
import json
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support import DATA, manifest, paint, picture, tree

import gpudec

EXPORTED_AT = "/home/modder/project"


class Release(NamedTuple):
    folder: Path
    flags: str  # of its export
    a_picture: str  # of that, from inside a disc

    @property
    def surface(self):
        return json.loads((self.folder / "surface.json").read_text("utf-8"))


RELEASES = {
    "734f2b0": Release(DATA / "released", "--mips --unique", "disc.iso/KIT.png"),
    "6373c9c": Release(DATA / "released/second", "--mips --unique --indexed", "disc.cso/P.AFS/x.png"),
}


@pytest.fixture(params=RELEASES)
def release(request):
    return RELEASES[request.param]


def of_each_release(part):
    return [
        pytest.param(*item, id=f"{commit} {item[0]}")
        for commit, release in RELEASES.items()
        for item in release.surface[part].items()
    ]


def public(name):
    found = gpudec
    for step in name.split("."):
        found = getattr(found, step)
    return found


def assert_holds(new, old):
    """Objects may gain fields, and nothing else may differ."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    else:
        assert (new.replace(os.sep, "/") if isinstance(new, str) else new) == old


@pytest.mark.parametrize(("name", "parameters"), of_each_release("callables"))
def test_arguments_keep_their_names_places_and_defaults(name, parameters):
    present = inspect.signature(public(name)).parameters
    for place, (argument, kind, default) in enumerate(parameters):
        assert (present[argument].kind.name, repr(present[argument].default)) == (kind, default)
        assert kind == "KEYWORD_ONLY" or list(present)[place] == argument
    added = set(present) - {argument for argument, _, _ in parameters}
    assert all(present[argument].default is not inspect.Parameter.empty for argument in added)


def test_names_and_base_classes(release):
    assert set(release.surface["all"]) <= set(gpudec.__all__) <= set(dir(gpudec))
    assert all(public(name) is not None for name in release.surface["all"] + release.surface["attributes"])
    for name, bases in release.surface["bases"].items():
        assert set(bases) <= {base.__name__ for base in public(name).__mro__}


@pytest.mark.parametrize(("command", "words"), of_each_release("commands"))
def test_flags_and_their_choices(cli, command, words):
    assert set(words) <= set(re.findall(r"[\w-]+", cli(command, "--help").out))


def test_json(cli, monkeypatch, release):
    monkeypatch.chdir(release.folder)
    lines = cli("info", "game", "--json").out.splitlines()
    for line, old in zip(lines, release.surface["info"], strict=True):
        gained = ("pcsx2", "pcsx2_problem") if "16-" in str(old.get("pcsx2_problem")) else ()  # a name, under TEXA
        assert_holds(json.loads(line), {key: value for key, value in old.items() if key not in gained})
    doctor = json.loads(cli("doctor", "--json").out)
    assert set(release.surface["doctor"]) <= {*doctor, *doctor["limits"], *doctor["devices"][0]}


def test_output_names(cli, tmp_path, release):
    for number, (flags, names) in enumerate(release.surface["outputs"].items()):
        cli("export", release.folder / "game", "-o", tmp_path / str(number), *flags.split())
        written = tree(tmp_path / str(number))
        assert set(written) > set(names) if "pcsx2" in flags else written == names  # it knows more names


@pytest.fixture(params=["in place", "moved"])
def project(request, tmp_path, release):
    folder = shutil.copytree(release.folder, tmp_path / "project")
    if request.param == "in place":
        path = folder / "pictures/manifest.jsonl"
        path.write_text(path.read_text().replace(EXPORTED_AT, folder.as_posix()))
    return folder


def test_its_folder_resumes_whole(cli, project, release):
    out = project / "pictures"
    before, records = {name: (out / name).read_bytes() for name in tree(out)}, manifest(out)
    edited = paint(out / "a.png")
    (out / release.a_picture).unlink()
    result = cli("export", project / "game", "-o", out, *release.flags.split())
    assert "1 file written" in result.out and "out of date" not in result.err and "record" not in result.err
    assert np.array_equal(picture(out / "a.png"), edited)
    assert {name: (out / name).read_bytes() for name in tree(out)} == before | {"a.png": (out / "a.png").read_bytes()}
    for new, old in zip(manifest(out), [each for each in records if each["kind"] != "failure"], strict=False):
        assert_holds(new, json.loads(json.dumps(old).replace(EXPORTED_AT, project.as_posix())))


def test_its_folder_imports_whole(cli, tmp_path, project):
    out, patched = project / "pictures", tmp_path / "patched"
    assert cli("import", out, "-o", patched) == (0, "0 edited textures: 0 files written\n", "")
    records = [record for record in manifest(out) if record["kind"] != "failure"]
    edited = {record["output"]: paint(out / record["output"]) for record in records}
    result = cli("import", out, "-o", patched)
    assert result.status == 0 and f"{len(records)} edited textures" in result.out
    shutil.copytree(patched, project / "game", dirs_exist_ok=True)
    cli("export", project / "game", "-o", tmp_path / "again")
    for record in records:  # a compressed file comes out plain, under another name
        name = record.get("key", record["output"]).replace(".cso/", ".iso/")
        assert np.array_equal(picture(tmp_path / "again" / name), edited[record["output"]]), name


def test_a_folder_keeps_its_names_though_more_is_found_now(cli, tmp_path):
    project = shutil.copytree(DATA / "released/unread", tmp_path / "project")
    out, records = project / "pictures", manifest(project / "pictures")
    edited = {record["output"]: paint(out / record["output"]) for record in records}
    result = cli("import", out, "-o", tmp_path / "patched")
    assert result.status == 0 and f"{len(records)} edited textures" in result.out

    assert cli("export", project / "game", "-o", out).status == 0
    now = {record["output"]: record["hash"] for record in manifest(out)}
    assert all(now[record["output"]] == record["hash"] for record in records)
    assert len(records) < len(now) == len(list(gpudec.scan(project / "game")))
    assert all(np.array_equal(picture(out / name), rgba) for name, rgba in edited.items())
    assert cli("import", out, "-o", tmp_path / "again").status == 0
    for name in tree(tmp_path / "patched"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "patched" / name).read_bytes()
