"""Inputs that are modelled on what users of other tools reported, with the pictures that are right for them."""

import json
import lzma
import re
import shutil

import pytest
from support import CORPUS, picture, sha256, tree


def cases(collection):
    listed = json.loads((CORPUS / collection / "expected.json").read_text()) if CORPUS else {}
    return [pytest.param(name, case, id=name) for name, case in listed.items()]


def with_expanded_files(source, folder):
    if not any(source.parent.glob("*.xz")):
        return source
    folder.mkdir()
    for file in source.parent.glob("*.xz"):
        (folder / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
    return shutil.copy(source, folder)


@pytest.mark.parametrize(("name", "case"), cases("reported2"))
def test_discs_palettes_and_archives(cli, tmp_path, name, case):
    source = with_expanded_files(CORPUS / "reported2" / case["file"], tmp_path / "in")
    result = cli("export", source, "-o", tmp_path / "out", "--alpha=scaled", *case.get("flags", ()))
    names = tree(tmp_path / "out")
    assert result.status == 0
    assert re.search(case.get("message", ""), result.err)
    assert sorted(sha256(picture(tmp_path / "out" / each)) for each in names) == case["textures"]
    assert all(wanted in " ".join(names) for wanted in case.get("names", ()))
