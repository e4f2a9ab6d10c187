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
    assert found == [{field: texture[field] for field in found[0]} for texture in entry["textures"]]


@pytest.mark.parametrize(
    ("folder", "name", "entry"), [each for each in listed("expected.json") if "cluts" in str(each)]
)
def test_every_embedded_palette_matches(decoder, folder, name, entry):
    for texture, expected in zip(textures_of(folder, name, entry), entry["textures"], strict=True):
        decoded = decoder.decode_many(map(texture.with_palette, texture.palettes), alpha="scaled")
        assert [sha256(each.levels[0]) for each in decoded] == expected.get("cluts", expected["levels"][:1])


@pytest.mark.skipif(not CORPUS, reason="GPUDEC_CORPUS is not set")
def test_real_damaged_files_are_named_with_their_cause():
    for name, entry in json.loads((CORPUS / "damaged.json").read_text()).items():
        with pytest.raises(
            gpudec.CorruptError, match=f"{name.replace('/', '.')}.*lacks {entry['missing_bytes']:,} bytes.*text-mode"
        ):
            gpudec.load(CORPUS / name)
