import json
import os
import random
import shutil

import pytest
from builders import build, consoles, pack
from support import EXAMPLES, manifest, tree, write_tree

A, B = build.svr(0x6D, levels=2, seed=1), build.glide(seed=2)


@pytest.fixture
def source(tmp_path):
    files = {"a.svr": A, "bad.svr": A[:50], "p.afs": pack.afs(("b.3df", B), ("copy", pack.prs(A[:8] + b"\1" + A[9:])))}
    return write_tree(tmp_path / "in", {**files, "k.svr": build.svr(0x62), "k.svp": build.svp(16)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_records(cli, source, out):
    assert "3 files written, 1 duplicate, 1 failed" in cli("export", source, "-o", out, "--unique").out
    assert tree(out) == ["a.png", "k.png", "p.afs/b.png"]
    first, kit, glide, copy, failure = manifest(out)
    expected = {"schema": 1, "kind": "texture", "output": "p.afs/b.png", "source": str(source / "p.afs")}
    expected |= {"member": "b.3df", "offset": 48, "format": "rgb565", "width": 8, "level_count": 1, "alpha": "scaled"}
    assert glide.items() >= expected.items()
    assert kit["palette"]["source"] == str(source / "k.svp")
    assert (copy["kind"], copy["output"], copy["offset"], copy["hash"]) == ("duplicate", "a.png", None, first["hash"])
    assert (failure["kind"], failure["source"]) == ("failure", str(source / "bad.svr")) and "truncated" in failure[
        "error"
    ]


def test_textures_that_differ_only_in_palette_are_no_duplicates(cli, tmp_path, out):
    files = {f"{name}.svr": build.svr(0x62) for name in "abc"} | {
        f"{name}.svp": build.svp(16, seed=name) for name in "ab"
    }
    assert "3 files written in" in cli("export", write_tree(tmp_path / "in", files), "-o", out, "--unique").out


@pytest.mark.parametrize("flags", [[], ["--unique"], ["--overwrite"], ["--mips"]])
def test_a_second_run_changes_nothing(cli, source, out, flags):
    cli("export", source, "-o", out, *flags)
    before = manifest(out)
    cli("export", source, "-o", out, *flags)
    assert manifest(out) == before
    cli("export", source, "-o", out, *flags, "--only", "k")
    assert manifest(out) == before


def test_resuming_after_a_crash(cli, source, out):
    cli("export", source, "-o", out)
    whole, text = manifest(out), (out / "manifest.jsonl").read_bytes()
    (out / "manifest.jsonl").write_bytes(text[: text.index(b"\n") + 40])
    (out / "k.png").unlink()
    assert "1 file written, 3 existing kept" in cli("export", source, "-o", out).out
    assert manifest(out) == whole


def test_a_kept_picture_keeps_its_record(cli, source, out):
    cli("export", source, "-o", out, "--alpha", "raw")
    (source / "bad.svr").write_bytes(B)
    assert cli("export", source, "-o", out, "--mips").status == 0
    records = {record["output"]: record for record in manifest(out)}
    assert len(records) == len(manifest(out)) == 5
    assert (records["a.png"]["alpha"], records["bad.png"]["alpha"]) == ("raw", "scaled")
    assert list(records["a.png"]["files"]) == ["a.png", "a.mip1.png"]


def test_another_source_gets_another_name_and_a_moved_one_keeps_its_own(cli, tmp_path, out):
    write_tree(tmp_path, {"en/a.svr": A, "jp/a.svr": build.svr()})
    for folder in ("en", "jp", "jp"):
        cli("export", tmp_path / folder, "-o", out)
    os.rename(tmp_path / "en", tmp_path / "moved")
    cli("export", tmp_path / "moved", "-o", out)
    assert {record["output"]: record["source"] for record in manifest(out)} == {
        "a.png": str(tmp_path / "moved/a.svr"),
        "a.svr.png": str(tmp_path / "jp/a.svr"),
    }


def test_a_manifest_that_an_editor_saved(cli, source, out):
    cli("export", source, "-o", out, "--only", "a")
    text = (out / "manifest.jsonl").read_bytes()
    (out / "manifest.jsonl").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip())
    assert "3 files written, 1 existing kept" in cli("export", source, "-o", out).out
    assert len(list(map(json.loads, (out / "manifest.jsonl").read_bytes().splitlines()))) == 5


@pytest.mark.parametrize(("text", "cause"), [(b'{"schema": 2}\n', "newer gpudec"), (b"my notes", "line 1 is no")])
def test_a_foreign_manifest_is_left_alone(cli, source, out, text, cause):
    result = cli("export", source, "-o", write_tree(out, {"manifest.jsonl": text}))
    assert result.status == 1 and cause in result.err and (out / "manifest.jsonl").read_bytes() == text


@pytest.mark.parametrize("flags", [[], ["--indexed", "--mips"], ["--format=dds", "--stored-mips"], ["--format=pcsx2"]])
def test_a_record_is_plain_json_and_has_what_info_gives(cli, tmp_path, flags):
    rng = random.Random(3)
    files = {f"顔 {n}/t'{n}{{}}.bin": consoles.any_texture(rng)[0] for n in range(30)}
    files |= {"a.svr": build.svr(0x62), "a.svp": build.svp(16), "b.afs": pack.afs(('"\\', pack.prs(build.svr())))}
    source = shutil.copytree(EXAMPLES, write_tree(tmp_path / "in", files) / "examples").parent
    cli("export", source, "-o", tmp_path / "out", *flags)
    described = map(json.loads, cli("info", source, "--json").out.splitlines())
    by_place = {(each["source"], each["member"]): each for each in described}
    lines = (tmp_path / "out/manifest.jsonl").read_text("ascii").splitlines()
    written = [(line, record) for line in lines if "files" in (record := json.loads(line))]
    assert len(written) > 10
    for line, record in written:
        assert line == json.dumps(record)
        if record["palette"] and not record["palette"]["embedded"]:
            assert record["palette"].pop("relative_source").startswith("../in/")
        info = by_place[record["source"], record["member"]]
        shared = {key: info[key] for key in info if not key.startswith(("pcsx2", "flycast", "dolphin"))}
        assert {key: record[key] for key in shared} == shared
