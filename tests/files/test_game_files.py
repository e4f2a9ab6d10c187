"""RenderWare's and Nintendo's files, and the packs and compressions that they come in, against listed values."""

import hashlib
import io
import json
import pickle
import random
import struct
import tracemalloc

import numpy as np
import pytest
from builders import pack
from PIL import Image
from support import CORPUS, DATA, mutations, picture, sha256, tree

import gpudec
from gpudec._scan.reread import Rereader

FOLDERS = [root / name for root in (DATA, CORPUS) if root for name in ("sega", "nintendo")]
REFUSED = {"c14x2": "C14X2", "pc_only": "for the PC", "pc_then_ps2": "for the PC"}


def listed(index, folders=FOLDERS):
    return [
        pytest.param(folder / name, entry, id=name)
        for folder in folders
        for name, entry in json.loads((folder / index).read_text("utf-8")).items()
        if not name.startswith("generated/") or not (DATA / folder.name / name.removeprefix("generated/")).exists()
    ]


def as_a_gvr_has(rgba):
    height, width, _ = rgba.shape
    texels = bytes(-(-width // 8) * -(-height // 8) * 32)
    blank = b"GVRT" + struct.pack("<I", 8 + len(texels)) + struct.pack(">3xBHH", 14, width, height) + texels
    return gpudec.decode(gpudec.load(blank).with_image(rgba))


def textures_in(path):
    errors = []
    textures = list(gpudec.scan(path, on_error=errors.append))
    if path.stem in REFUSED:
        assert errors and all(REFUSED[path.stem] in str(error) for error in errors)
    else:
        assert [type(error) for error in errors] == ([] if textures else [gpudec.UnknownFormatError])
    return textures


@pytest.mark.parametrize(("path", "entry"), listed("expected.json"))
def test_every_texture_is_exact(decoder, path, entry):
    expected = [(each["name"], each["levels"]) for each in entry["textures"] if each.get("format") != "c14x2"]
    found = decoder.decode_many(textures_in(path), alpha="scaled")
    assert sorted((each.texture.name, list(map(sha256, each.levels))) for each in found) == sorted(expected)


@pytest.mark.parametrize(("path", "entry"), listed("expected.json"))
def test_a_texture_is_found_again_and_stands_alone(path, entry):
    rereader, textures = Rereader(), textures_in(path)
    for texture in textures:
        assert gpudec.load(path, member=texture.member) == texture == pickle.loads(pickle.dumps(texture))
        assert rereader.read(texture._record.origin, len(texture._record.data)) == texture._record.data
        assert texture.with_image(gpudec.decode(texture)).to_bytes() == texture.to_bytes()
        if texture.container != "tim2":
            assert gpudec.load(texture.to_bytes())._record.content_hash() == texture._record.content_hash()
    masks = [each["mask"] for each in entry["textures"] if "mask" in each]
    assert sorted(each.metadata["mask"] for each in textures if "mask" in each.metadata) == sorted(masks)


def test_a_dictionary_of_no_textures_is_no_fault_in_an_archive():
    def chunk(kind, body):
        return struct.pack("<III", kind, len(body), 0x1400FFFF) + body

    empty = chunk(0x16, chunk(1, struct.pack("<HH", 0, 0)) + chunk(3, b""))
    archive = pack.afs(("none.txd", empty), ("some.txd", (DATA / "sega/txd/ps2_pal8.txd").read_bytes()))
    errors = []
    members = [texture.member for texture in gpudec.scan(io.BytesIO(archive), on_error=errors.append)]
    assert members and all(member.startswith("some.txd/") for member in members)
    assert not errors
    with pytest.raises(gpudec.UnknownFormatError):
        gpudec.load(empty)


@pytest.mark.parametrize(("path", "hashes"), listed("members.json"))
def test_members(path, hashes):
    found = {each.member: hashlib.sha256(each.read()).hexdigest() for each in gpudec.files(path)}
    assert {name: found.get(name) for name in hashes} == hashes


@pytest.mark.parametrize(("path", "entry"), [each for each in listed("expected.json") if each.values[1]["textures"]])
def test_a_mirrored_picture_comes_back(cli, tmp_path, path, entry):
    out, textures = tmp_path / "out", textures_in(path)
    cli("export", path, "-o", out, "--backend=cpu")
    records = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]
    outputs = {record["member"]: out / record["output"] for record in records if record["kind"] == "texture"}
    for each in outputs.values():
        Image.fromarray(picture(each)).save(each, compress_level=0)
    assert "0 files written" in cli("import", out, "-o", tmp_path / "same").out

    edited, starts = {}, set()
    for texture in textures:
        place = texture._record.origin.layers, texture._record.origin.start
        if place not in starts:  # the others share its texels
            edited[texture.member] = picture(outputs[texture.member])[:, ::-1]
            Image.fromarray(edited[texture.member]).save(outputs[texture.member], compress_level=0)
        starts.add(place)
    result = cli("import", out, "-o", tmp_path / "new", "--move-files")
    assert result.status == 0, result.err
    for name in tree(tmp_path / "new"):
        for texture in gpudec.scan(tmp_path / "new" / name, on_error=lambda error: None):
            if texture.member in edited:
                wanted = edited.pop(texture.member)
                assert np.array_equal(
                    gpudec.decode(texture), as_a_gvr_has(wanted) if texture.format == "gx_cmpr" else wanted
                )
    assert not edited or not tree(tmp_path / "new")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("path", "entry"), listed("expected.json", FOLDERS[:2]))
def test_mutations_raise_only_gpudec_errors(path, entry):
    data = path.read_bytes()
    weighted = [
        *range(min(len(data), 400)),
        *range(0, len(data), len(data) // 100 + 1),
        *range(2048, min(len(data), 2300)),
    ]
    tracemalloc.start()
    try:
        for mutant in mutations(data, random.Random(path.name), 25, weighted):
            stream = io.BytesIO(mutant)
            stream.name = path.name
            for texture in gpudec.scan(stream, on_error=lambda error: None):
                if not texture.needs_palette:
                    assert gpudec.decode(texture).shape == (texture.height, texture.width, 4)
        assert tracemalloc.get_traced_memory()[1] < 48 << 20
    finally:
        tracemalloc.stop()
