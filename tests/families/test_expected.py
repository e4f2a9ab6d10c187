"""Bit-exactness against other people's decoders."""

import json

import pytest
from support import CORPUS, listed, sha256, textures_of

import gpudec


@pytest.mark.parametrize(("folder", "name", "entry"), listed("expected.json"))
def test_every_level_matches(decoder, folder, name, entry):
    found = [
        {
            "name": d.texture.name,
            "width": d.texture.width,
            "height": d.texture.height,
            "levels": list(map(sha256, d.levels)),
        }
        for d in decoder.decode_many(textures_of(folder, name, entry), alpha="scaled")
    ]
    assert found == entry["textures"]


@pytest.mark.skipif(not CORPUS, reason="GPUDEC_CORPUS is not set")
def test_real_damaged_and_foreign_files_are_named_with_their_cause():
    for name, entry in json.loads((CORPUS / "damaged.json").read_text()).items():
        with pytest.raises(gpudec.CorruptError, match=f"{name}.*lacks {entry['missing_bytes']:,} bytes.*text-mode"):
            gpudec.load(CORPUS / name)
    foreign = sorted((CORPUS / "public/foreign").iterdir())
    assert foreign
    for path in foreign:
        console = "GameCube" if path.suffix == ".gvr" else "Dreamcast"
        with pytest.raises(gpudec.UnsupportedError, match=f"{path.name}.*{console}"):
            gpudec.load(path)
