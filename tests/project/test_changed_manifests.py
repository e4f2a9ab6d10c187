"""Manifests that another program has been at."""

import json
import unicodedata

import numpy as np
import pytest
from builders import build, consoles, pack
from support import manifest, paint, tree, write_tree

import gpudec

GAME = {"é/ガ.afs": pack.afs(("ギ.pvr", consoles.pvrt(5)), ("ギ.pvp", consoles.pvp(32, 1))), "グ.svr": build.svr()}


def save(folder, records, form="NFC"):
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    (folder / "manifest.jsonl").write_text(unicodedata.normalize(form, text), "utf-8")


def test_a_field_of_any_other_type_is_read_or_named(cli, tmp_path):
    game, out = write_tree(tmp_path / "game", {"a.pvr": consoles.pvrt(5), "a.pvp": consoles.pvp(32)}), tmp_path / "out"
    cli("export", game, "-o", out)
    paint(out / "a.png")
    (record,) = manifest(out)
    commands = [
        ("import", out, "-o", tmp_path / "new", "--dry-run"),
        ("pack", out, "--for=flycast", "--all", "-o", tmp_path / "pack"),
        ("export", game, "-o", out, "--refresh", "--backend=cpu"),
    ]
    for value in (None, 5, "x", [5], {"swizzle": 5}):
        changed = [record | {name: value} for name in [*record, "key", "plugins"]]
        changed += [record | {"palette": record["palette"] | {name: value}} for name in record["palette"]]
        for each in changed:
            for command in commands:
                save(out, [each])
                assert cli(*command).status in (0, 1)
    save(out, [record | {"metadata": None}])
    assert "line 1 is no gpudec record: its `metadata`" in cli(*commands[0]).err


@pytest.mark.parametrize("exports_again", [False, True])
def test_decomposed_accents_find_their_sources_and_pictures(cli, tmp_path, exports_again):
    game, out = write_tree(tmp_path / "café", GAME), tmp_path / "out"
    cli("export", game, "-o", out)
    names = tree(out)
    edited = [paint(out / name) for name in reversed(names)]
    save(out, manifest(out), "NFD")
    if exports_again:
        assert "0 files written, 2 existing kept" in cli("export", game, "-o", out).out
    assert cli("import", out, "-o", tmp_path / "new").err == ""
    assert tree(tmp_path / "new") == sorted(GAME) and tree(out) == names
    assert all(map(np.array_equal, map(gpudec.decode, gpudec.scan(tmp_path / "new")), edited))
