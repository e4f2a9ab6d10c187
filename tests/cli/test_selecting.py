"""FILE::MEMBER, --only, --filter, patterns, and the commands that only report."""

import json
import shlex

import pytest
from builders import build, pack
from PIL import Image
from support import manifest, tree, write_tree

import gpudec
from gpudec._cli.commands import COMMANDS
from gpudec._cli.main import _parse

STAGE = build.svm(("water", build.pvrt()), ("顔", build.pvrt(0x60, 8, 32, 8)))
DISC = pack.iso(("P.AFS", pack.afs(("stage.svm", pack.prs(STAGE)), ("b.svr", build.svr()), ("x.bin", b"?" * 99))))
FILES = {"eu/a disc.iso": DISC, "eu/data/stage/c.3df": build.glide(), "backstage.svr": build.svr(0x62)}


@pytest.fixture
def game(tmp_path):
    return write_tree(tmp_path / "game", FILES)


def names(result):
    return [json.loads(line)["name"] for line in result.out.splitlines()]


def test_what_info_prints_works_as_a_path(cli, game, tmp_path, needs_gl):
    labels = [line.partition("level")[2].strip() for line in cli("info", game / "eu/a disc.iso").out.splitlines()]
    for label, name in zip(labels, ["water", "顔", "b"], strict=True):
        assert names(cli("info", label, "--json")) == [gpudec.load(label).name] == [name]
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    assert names(cli("find", tmp_path / "a.png", labels[0], "--json")) == ["water"]
    assert "2 textures" in cli("verify", labels[0], labels[2]).out
    assert cli("sheet", labels[1], "-o", tmp_path / "sheet.png").status == 0
    assert cli("view", labels[1], "--screenshot", tmp_path / "view.png").status == 0
    assert cli("export", labels[2], labels[0], game / "backstage.svr", "-o", tmp_path / "out").status == 0
    assert tree(tmp_path / "out") == ["a disc.iso/P.AFS/b.png", "a disc.iso/P.AFS/stage.svm/water.png", "backstage.png"]
    assert len(manifest(tmp_path / "out")) == 3
    assert [each.name for each in gpudec.scan(labels[0].removesuffix("/water"))] == ["water", "顔"]


@pytest.mark.parametrize(("member", "message"), [("P.AFS/none", "P.AFS/b.svr"), ("P.AFS/x.bin", "holds no")])
def test_a_member_that_has_nothing_is_an_error(cli, game, tmp_path, member, message):
    label = f"{game / 'eu/a disc.iso'}::{member}"
    for result in (cli("info", label), cli("export", label, "-o", tmp_path / "out")):
        assert result.status == 1 and message in result.err
    with pytest.raises(gpudec.UnknownFormatError, match=message):
        list(gpudec.scan(label))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--only stage", ["water", "顔", "c"]),
        ("--only DATA/stage", ["c"]),
        ("--only p.afs", ["water", "顔", "b"]),
        ("--filter stage", ["backstage", "water", "顔", "c"]),
        ("--filter 'PSMT8 stage'", ["water"]),
        ("--filter 32x8 --only eu", ["顔"]),
    ],
)
def test_narrowing(cli, game, flags, expected):
    assert names(cli("info", game, "--json", *shlex.split(flags))) == expected


def test_patterns_that_the_shell_left(cli, tmp_path):
    folder = write_tree(tmp_path / "[a] b", {"b.svr": build.svr(), "a.svr": build.svr(), "c.3df": build.glide()})
    assert names(cli("info", folder / "*.svr", "--json")) == ["a", "b"]
    assert "*.tm2" in cli("info", folder / "*.tm2").err


def test_a_summary(cli, game):
    write_tree(game, {"bad.svr": build.svr()[:50]})
    summary = json.loads(cli("info", game, "--summary", "--json").out)
    assert summary["containers"] == {"svr": 2, "svm": 2, "3df": 1} and summary["sizes"]["16x16"] == 3
    lines = cli("info", game, "--summary").out.splitlines()
    assert lines[-1] == "5 textures and 0 palettes: 1 missing palette, 1 duplicate, 1 failure"
    assert ["2", "psmt8"] in map(str.split, lines)


def test_diff(cli, game, tmp_path):
    new = pack.iso(("P.AFS", pack.afs(("stage.svm", STAGE), ("b.svr", build.svr(seed=1)), ("n.svr", build.svr()))))
    other = write_tree(tmp_path / "other", {"eu/a disc.iso": new, "backstage.svr": FILES["backstage.svr"]})
    assert cli("diff", game, game) == (0, "0 changed, 0 added, 0 removed, 5 the same\n", "")
    result = cli("diff", game, other, "--json")
    changes = [(each["change"], each["name"]) for each in map(json.loads, result.out.splitlines())]
    assert result.status == 1 and changes == [("changed", "b"), ("removed", "c"), ("added", "n")]
    (other / "eu/a disc.iso").rename(other / "jp.iso")
    assert cli("diff", game / "eu/a disc.iso", other / "jp.iso").out.endswith(
        "1 changed, 1 added, 0 removed, 2 the same\n"
    )
    write_tree(other, {"eu/lone.svp": build.svp(16)})
    assert "lone.svp" in cli("diff", game, other).out and cli("diff", game, tmp_path / "none").status == 1


def test_verify_claims_nothing_of_what_it_could_not_read(cli, game, needs_gl):
    assert cli("verify", "nope")[:2] == (1, "")
    result = cli("verify", game, "nope")
    assert "all identical" not in result.out and "1 more could not be read" in result.out


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_examples_that_parse(cli, command):
    examples = cli(command, "--help").out.rpartition("examples:\n")[2].splitlines()
    assert 2 <= len(examples) <= 3
    assert all(_parse(shlex.split(example)[1:]).command == command for example in examples)


def test_a_mistyped_command(cli):
    result = cli("exprot", "a.svr")
    assert result.status == 2 and "did you mean `gpudec export`?" in result.err
