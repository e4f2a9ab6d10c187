"""Data that has no header: from_raw, guess and `gpudec raw`."""

import json
import pickle
import shlex

import numpy as np
import pytest
from builders import build, consoles, pack
from PIL import Image
from support import CORPUS, EXAMPLES, assert_matches_numpy, listed, or_grey, picture, sha256, write_tree

import gpudec
from gpudec import Palette, Texture
from gpudec._files.raw import formats_by_name

CASES = pytest.mark.parametrize(("folder", "name", "entry"), listed("raw.json"))
NOISE = build.noise(1 << 16)


def from_entry(folder, entry, file=None):
    given, file = entry["params"], file or folder / entry["file"]
    texture = Texture.from_raw(
        file, given["width"], given["height"], given["psm"], offset=given["offset"], swizzle=given["swizzle"]
    )
    if clut := given.get("clut"):
        where = folder / clut["file"] if "file" in clut else file
        palette = Palette.from_raw(
            where, texture.palette_size, clut["format"], offset=clut["offset"], order=clut["order"]
        )
        return texture.with_palette(palette)
    return texture


def command_for(folder, entry):
    given = entry["params"]
    words = ["raw", folder / entry["file"], "--size", "{width}x{height}".format(**given), "--format", given["psm"]]
    words += "--offset", hex(given["offset"]), "--swizzle", given["swizzle"], "--alpha", "scaled"
    if clut := given.get("clut"):
        words += "--clut-offset", clut["offset"], "--clut-format", clut["format"], "--clut-order", clut["order"]
        words += ("--clut", folder / clut["file"]) if "file" in clut else ()
    return words


@CASES
def test_every_case_is_exact(decoder, folder, name, entry):
    assert [sha256(level) for level in decoder.decode(from_entry(folder, entry), alpha="scaled").levels] == entry[
        "levels"
    ]


@CASES
def test_pictures_go_back(cli, tmp_path, folder, name, entry):
    command, before = command_for(folder, entry), (folder / entry["file"]).read_bytes()
    assert cli(*command, "-o", tmp_path / "a.png").status == 0
    assert [sha256(picture(tmp_path / "a.png"))] == entry["levels"]
    assert cli(*command, "--replace", tmp_path / "a.png", "-o", tmp_path / "same.bin").status == 0
    assert (tmp_path / "same.bin").read_bytes() == before

    mirrored = picture(tmp_path / "a.png")[:, ::-1]
    Image.fromarray(mirrored).save(tmp_path / "b.png")
    assert "exact" in cli(*command, "--replace", tmp_path / "b.png", "-o", tmp_path / "new.bin").out
    texture = from_entry(folder, entry, tmp_path / "new.bin")
    assert np.array_equal(gpudec.decode(texture, alpha="scaled"), mirrored)
    after, end = (tmp_path / "new.bin").read_bytes(), texture.offset + len(texture.to_bytes())
    assert (after[: texture.offset], after[end:]) == (before[: texture.offset], before[end:])


def test_a_clut_in_the_same_file_takes_new_colours(cli, tmp_path):
    source = write_tree(tmp_path, {"a.bin": NOISE[:400]}) / "a.bin"
    Image.new("RGBA", (16, 16), (1, 2, 3, 255)).save(tmp_path / "new.png")
    command = "raw", source, "--size=16x16", "--format=psmt4", "--offset=100", "--clut-offset=7"
    assert "exact" in cli(*command, "--replace", tmp_path / "new.png", "-o", tmp_path / "b.bin").out
    changed = np.flatnonzero(np.fromfile(source, np.uint8) != np.fromfile(tmp_path / "b.bin", np.uint8))
    assert set(changed) <= {*range(7, 71), *range(100, 228)} and changed[0] < 71


@pytest.mark.parametrize("format", formats_by_name())
def test_every_format_is_an_ordinary_texture(gpu, format):
    texture = or_grey(Texture.from_raw(NOISE, 32, 16, format.upper(), offset=3))
    assert (texture.container, texture.format, texture.offset) == ("raw", format, 3)
    assert pickle.loads(pickle.dumps(texture)) == texture
    assert_matches_numpy(gpu.decode(texture))
    uploaded = gpu.upload(texture)
    assert uploaded.read() == gpudec.decode(texture).tobytes()
    uploaded.release()
    assert texture.with_image(gpudec.decode(texture)).to_bytes() == texture.to_bytes()


@pytest.mark.parametrize(
    ("data", "swizzle"), [(consoles.pvrt(1, 1, 32, 32), "twiddled"), (consoles.gvrt(14, 32, 32), "none")]
)
def test_another_consoles_texels_read_as_they_do_behind_their_header(data, swizzle):
    whole = gpudec.load(data)
    raw = Texture.from_raw(data, 32, 32, whole.format, offset=16, swizzle=swizzle)
    assert np.array_equal(gpudec.decode(raw), gpudec.decode(whole))


def test_indices_need_no_palette():
    texture = Texture.from_raw(b"\x21\x43", 2, 2, "psmt4")
    assert texture.needs_palette and texture.indices().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--size 100x31 --format psmt8 --swizzle ct32", "96x32"),
        ("--size 256x256 --format psmt8 --offset 0x10", "16 bytes too soon"),
        ("--size 16x16 --format psmt8 --clut-offset 65000", "488 bytes too soon"),
        ("--size 16x16 --format psmt9", "psmt8"),
        ("--size 16x16 --format psmct24 --swizzle ct32", "none or psp"),
        ("--size 16x16 --format psmct32 --clut-offset 0", "take no palette"),
    ],
)
def test_what_cannot_be_is_explained(cli, tmp_path, flags, message):
    result = cli("raw", write_tree(tmp_path, {"a": NOISE}) / "a", *flags.split(), "-o", tmp_path / "a.png")
    assert result.status == 1 and message in result.err and not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("wrap", [bytes, pack.prsh, pack.prs])
def test_data_inside_a_disc_a_pack_and_prs(cli, tmp_path, wrap):
    texels = bytes(range(64)) * 64
    disc = pack.iso(("PACK.AFS", pack.afs(("other.bin", NOISE[:99]), ("顔.bin", wrap(texels)))))
    source = write_tree(tmp_path, {"a disc.iso": disc}) / "a disc.iso"
    flags = "--size=0x40x0x40", "--format=psmt8"
    assert cli("raw", f"{source}::PACK.AFS/顔.bin", *flags, "-o", tmp_path / "a.png").status == 0
    assert picture(tmp_path / "a.png")[..., 0].tobytes() == texels
    Image.new("L", (64, 64), 9).save(tmp_path / "b.png")
    result = cli("raw", f"{source}::PACK.AFS/顔.bin", *flags, "--replace", tmp_path / "b.png", "-o", tmp_path / "b.iso")
    assert result.status == 0
    assert (Texture.from_raw(f"{tmp_path}/b.iso::PACK.AFS/顔.bin", 64, 64, "psmt8").indices() == 9).all()
    assert "other.bin" in cli("raw", f"{source}::PACK.AFS/none", "--guess").err


def rank_of_the_true_layout(texture):
    level = texture._record.level(0)
    guesses = gpudec.guess(texture.to_bytes()[level.offset : level.end])
    is_right = [each.format == texture.format and np.array_equal(each.indices(), texture.indices()) for each in guesses]
    return [*is_right, True].index(True)


@pytest.mark.parametrize("folder", [EXAMPLES / "ps2", *([CORPUS / "public/svr"] if CORPUS else [])])
def test_the_true_layout_is_among_the_first_guesses(folder):
    paletted = [each for each in gpudec.scan(folder) if each.palette_size and each.container == "svr"]
    assert np.mean([rank_of_the_true_layout(texture) < 3 for texture in paletted]) >= 0.9


def test_a_square_wins_a_tie():
    first = gpudec.guess(bytes(4096), top=1)[0]
    assert first.width == first.height


def test_each_guess_comes_with_a_command_that_works(cli, tmp_path, monkeypatch):
    ramp = np.add.outer(np.arange(32), np.arange(64) * 3).astype(np.uint8)
    monkeypatch.chdir(write_tree(tmp_path, {"a 'b'.bin": NOISE[:5] + ramp.tobytes() + NOISE[:9]}))
    result = cli("raw", "a 'b'.bin", "--guess", "--offset=5", "--length=0x800", "--json")
    first = json.loads(result.out.splitlines()[0])
    assert [first[key] for key in ("width", "height", "format", "swizzle")] == [64, 32, "psmt8", "none"]
    assert cli(*shlex.split(first["command"])[1:]).status == 0
    assert np.array_equal(picture("texture.png")[..., 0], ramp)
