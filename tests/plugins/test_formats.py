"""The manual's plug-in, and the examples, in every command."""

import gzip
import json
import pickle
import random
import re
import shutil
import struct
import subprocess
import zlib

import numpy as np
import pytest
from builders import build, own_formats, pack
from builders.own_formats import box, squeezed, tex, unboxed
from PIL import Image
from support import CORPUS, ROOT, manifest, paint, picture, sha256, tree, unavailable, write_tree

import gpudec
from gpudec._core.processes.workers import Worker
from gpudec._jobs import pool
from gpudec._jobs.export import parts
from gpudec._plugins.loading import loaded

SVR = build.svr(seed=9)
INNER = box(("顔.tex", squeezed(tex(1))), ("flat.tex", squeezed(tex(2, is_flat=True))), ("a.svr", squeezed(SVR)))
DISC = pack.iso(("DATA.BOX", INNER), ("WALL.TEX", tex(3)))


def pixels_of(data):
    width, height = struct.unpack_from("<HH", data, 4)
    palette = gpudec.Palette.from_raw(data, 256, "psmct32", offset=16, order="csm1")
    return gpudec.decode(
        gpudec.Texture.from_raw(data, width, height, "psmt8", offset=1040, swizzle="ct32", palette=palette)
    )


def other_colours(path, seed=7):
    """Paints it with 200 colours that its palette lacks."""
    rng = np.random.default_rng(seed)
    colours = np.insert(rng.integers(0, 256, (200, 3), np.uint8), 3, 255, axis=1)
    rgba = colours[rng.integers(0, 200, picture(path).shape[:2])]
    Image.fromarray(rgba).save(path)
    return rgba


def test_the_manuals_plugin_is_short_and_imports_nothing_private():
    assert len(own_formats.PLUGIN.splitlines()) < 60
    assert re.findall(r"^.*gpudec.*$", own_formats.PLUGIN, re.MULTILINE) == ["from gpudec import plugin"]


def test_it_reads_the_example_as_the_page_says(plugin_file):
    wall = ROOT / "examples/game/wall.tex"
    with loaded([plugin_file()]):
        texture = gpudec.load(wall)
        assert gpudec.load(wall.read_bytes()).to_bytes() == texture.to_bytes()
    assert (texture.name, texture.member, texture.container, texture.offset) == ("wall", "", "tex", 0x410)
    assert np.array_equal(gpudec.decode(pickle.loads(pickle.dumps(texture))), pixels_of(wall.read_bytes()))


def test_its_textures_are_exact_on_every_backend(decoder, plugin_file):
    with loaded([plugin_file()]):
        textures = list(gpudec.scan(DISC))
    assert [each.member for each in textures] == ["DATA.BOX/顔.tex", "DATA.BOX/flat.tex", "DATA.BOX/a.svr", "WALL.TEX"]
    expected = pixels_of(tex(1)), pixels_of(tex(2, is_flat=True)), gpudec.decode(gpudec.load(SVR)), pixels_of(tex(3))
    for decoded, pixels in zip(decoder.decode_many(pickle.loads(pickle.dumps(textures))), expected, strict=True):
        assert np.array_equal(decoded.levels[0], pixels)


AROUND = {
    "box": lambda data: box(("x", SVR), ("a", data)),
    "squeezed": squeezed,
    "afs": lambda data: pack.afs(("a", pack.padded(data)), ("x", SVR)),
    "prs": pack.prs,
    "prsh": pack.prsh,
    "gzip": gzip.compress,
    "raw sectors": lambda data: pack.raw_sectors(pack.iso(("a", data))),
}


PAIRS = [(outer, inner) for outer in AROUND for inner in list(AROUND)[:-1] if not outer == inner == "prs"]


@pytest.mark.parametrize(("outer", "inner"), PAIRS)
def test_they_nest_in_the_built_in_ones_and_in_each_other(cli, tmp_path, plugin_file, outer, inner):
    source = write_tree(tmp_path / "in", {"game": AROUND[outer](AROUND[inner](tex(1)))}) / "game"
    flag = f"--plugin={plugin_file()}"
    assert cli("export", source, "-o", tmp_path / "out", flag).status == 0
    (record,) = [each for each in manifest(tmp_path / "out") if each["container"] == "tex"]
    assert np.array_equal(picture(tmp_path / "out" / record["output"]), pixels_of(tex(1)))
    edited = paint(tmp_path / "out" / record["output"])
    assert "exact" in cli("import", tmp_path / "out", "-o", tmp_path / "new", flag).out
    with loaded([plugin_file()]):
        found = {each.member: each for each in gpudec.scan(tmp_path / "new/game")}
    assert np.array_equal(gpudec.decode(found.pop(record["member"])), edited)
    assert [each.to_bytes() for each in found.values()] == [SVR] * (len(manifest(tmp_path / "out")) - 1)


@pytest.fixture
def exported(cli, tmp_path):
    def export(data, plugin):
        source = write_tree(tmp_path / "in", {"game.iso": data}) / "game.iso"
        assert cli("export", source, "-o", tmp_path / "out", "--plugin", plugin).status == 0
        return tmp_path / "out"

    return export


def archive_in(image):
    sector, size = struct.unpack_from("<I4xI", image, image.index(b"DATA.BOX;1") - 31)
    return image[sector * 2048 :][:size]


@pytest.mark.parametrize("name", ["顔", "flat"])
def test_an_edit_goes_back_through_compression_and_archive_inside_an_iso(cli, tmp_path, plugin_file, exported, name):
    """The flat one grows, so the archive is rebuilt, and grows in its last sector."""
    out = exported(DISC, plugin_file())
    edited = other_colours(out / f"game.iso/DATA.BOX/{name}.png")
    result = cli("import", out, "-o", tmp_path / "new", "--plugin", plugin_file())
    assert result.status == 0 and "exact" in result.out, result.err
    new = (tmp_path / "new/game.iso").read_bytes()
    members, old = unboxed(archive_in(new)), unboxed(INNER)
    assert np.array_equal(pixels_of(zlib.decompress(members.pop(f"{name}.tex")[8:])), edited)
    assert members.items() < old.items() and new[-4096:] == DISC[-4096:] and len(new) == len(DISC)
    assert (len(archive_in(new)) > len(INNER)) == (name == "flat")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("def rebuild", "def other"), "the plug-in BOX has no `rebuild`"),
        (("def compress", "def other"), "the plug-in SQZ has no `compress`"),
        (("zlib.compress(plain, 9)", "zlib.compress(plain[::-1])"), r"line 29\): what `compress` returned"),
        (("yield from contents", "yield from contents[::-1]"), r"line 44\): what `rebuild` made"),
        (("yield data[:8]", "yield 'text'"), r"line 45\): rebuild must yield bytes"),
        (("yield from contents", "yield from [*contents, bytes(4096)]"), "does not fit its slot"),
    ],
)
def test_an_edit_that_cannot_go_back_writes_nothing(cli, tmp_path, plugin_file, exported, change, cause):
    out = exported(DISC, plugin_file(*change))
    other_colours(out / "game.iso/DATA.BOX/flat.png")
    result = cli("import", out, "-o", tmp_path / "new", "--plugin", plugin_file(*change))
    assert result.status == 1 and re.search(cause, result.err) and not (tmp_path / "new").exists(), result.err


STRICT = "return zlib.decompress(data[8:])", "return zlib.decompress(data[8:]) if data[-8:].strip(b'\\0') else b''"


@pytest.mark.parametrize(
    "around", [bytes, lambda data: box(("a", data), ("b", SVR)), lambda data: pack.iso(("a", data))]
)
@pytest.mark.parametrize("patch", [False, True])
def test_a_stream_that_bears_no_padding_shrinks(cli, tmp_path, plugin_file, exported, around, patch):
    old, plugin = around(squeezed(tex(1))), plugin_file(*STRICT)
    out, new = exported(old, plugin), tmp_path / "new/game.iso"
    edited = paint(out / tree(out)[0])
    assert cli("import", out, "-o", new.parent, "--plugin", plugin, *["--patch"] * patch).status == 0
    if patch:
        shutil.which("xdelta3") or unavailable("xdelta3 is not installed")
        subprocess.run(["xdelta3", "-d", "-s", tmp_path / "in/game.iso", f"{new}.xdelta", new], check=True)
    with loaded([plugin]):
        assert np.array_equal(gpudec.decode(next(gpudec.scan(new))), edited)
    assert new.stat().st_size < len(old) or b"CD001" in old


def test_a_faithful_rebuild_keeps_its_checksum_and_a_lossy_one_is_spared(cli, tmp_path, plugin_file, exported):
    def after_an_edit(data, plugin):
        out = exported(data, plugin)
        paint(out / "game.iso/a.png")
        assert cli("import", out, "-o", tmp_path / "new", "--plugin", plugin, "--overwrite").status == 0
        shutil.rmtree(out)
        return (tmp_path / "new/game.iso").read_bytes()

    plain = box(("a", tex(1)))
    summing = plugin_file("yield from contents", "yield from [*contents, struct.pack('<I', zlib.crc32(contents[0]))]")
    new = after_an_edit(plain + struct.pack("<I", zlib.crc32(tex(1))), summing)
    assert new[:-4] != plain and new[-4:] == struct.pack("<I", zlib.crc32(new[32:-4]))
    assert after_an_edit(plain + b"not understood", plugin_file()) == new[:-4] + b"not understood"


def test_a_compression_that_goes_by_name_is_not_asked_about_its_own_output(plugin_file, tmp_path):
    by_name = plugin_file(
        *(
            'head.startswith(b"SQZ0")',
            'file_name.endswith(".lz")',
            'head.startswith(b"TEX0")',
            'file_name.endswith(".tex")',
        )
    )
    files = {"a.tex.lz": squeezed(tex(1)), "b.lz": squeezed(SVR), "c.tex.gz": gzip.compress(tex(1))}
    with loaded([by_name]):
        found = gpudec.scan(pack.iso(*[(f"DIR/{name}", data) for name, data in files.items()]))
        assert [each.container for each in found] == ["tex", "svr", "tex"]


def test_a_palette_behind_a_plugin_is_paired_and_recorded(cli, tmp_path, plugin_file):
    source = write_tree(tmp_path / "in", {"kit.svr": build.svr(0x62), "kit.svp": squeezed(build.svp(16))})
    assert cli("export", source, "-o", tmp_path / "out", "--plugin", plugin_file()).err == ""
    assert [each["name"] for each in manifest(tmp_path / "out")[0]["plugins"]] == ["SQZ"]


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_export_with_workers(cli, needs_gl, tmp_path, plugin_file, monkeypatch, backend):
    monkeypatch.setattr(parts, "PART_BYTES", 20_000)
    started = []
    monkeypatch.setattr(pool, "Worker", lambda *arguments: started.append(Worker(*arguments)) or started[-1])
    files = {"big.box": box(*[(f"{n}.tex", squeezed(tex(n))) for n in range(100)]), "game.iso": DISC}
    source = write_tree(tmp_path / "in", files)
    for jobs in ("1", "2"):
        flags = "--plugin", plugin_file(), "--jobs", jobs, "--backend", backend
        assert cli("export", source, "-o", tmp_path / jobs, *flags).err == ""
    assert manifest(tmp_path / "1") == manifest(tmp_path / "2") and len(tree(tmp_path / "2")) == 104
    assert len(started) == 2
    assert np.array_equal(picture(tmp_path / "2/big.box/77.png"), pixels_of(tex(77)))


def test_the_other_commands(cli, needs_gl, tmp_path, plugin_file, exported, monkeypatch):
    flag, out = f"--plugin={plugin_file()}", exported(DISC, plugin_file())
    monkeypatch.chdir(tmp_path)
    face = "in/game.iso::DATA.BOX/顔.tex"
    assert cli("find", out / "game.iso/DATA.BOX/顔.png", "in/game.iso", "--top=1", flag).out.strip().endswith(face)
    assert "all identical" in cli("verify", "in/game.iso", flag).out
    assert json.loads(cli("info", face, "--json", flag).out)["pcsx2"]
    assert cli("raw", face, "--size=32x32", "--format=psmt8", "--offset=1040", "--swizzle=ct32", "--clut-offset=16",
               "--clut-order=csm1", "-o", "raw.png", flag).status == 0  # fmt: skip
    assert np.array_equal(picture("raw.png"), pixels_of(tex(1)))
    assert cli("export", face, "-o", "stored", "--format=stored", flag).status == 0
    assert (tmp_path / "stored/game.iso/DATA.BOX/顔.bin").read_bytes() == tex(1)[1040:] + tex(1)[16:1040]

    edited = paint(out / "game.iso/DATA.BOX/顔.png")
    assert "exact" in cli("replace", face, out / "game.iso/DATA.BOX/顔.png", "-o", "new.iso", flag).out
    assert "1 changed" in cli("diff", "in/game.iso", "new.iso", flag).out
    assert cli("pack", out, "--for=pcsx2", "-o", "pack", flag).status == 0
    assert np.array_equal(picture(tmp_path / "pack" / tree(tmp_path / "pack")[0])[..., :3], edited[..., :3])


def test_the_viewer_scans_and_reads_again_through_them(cli, needs_gl, tmp_path, plugin_file):
    red = tex(is_flat=True)[:16] + b"\xff\0\0\x80" * 256 + bytes(1024)
    source = write_tree(tmp_path, {"game.iso": pack.iso(("A.BOX", box(("red", squeezed(red)))))}) / "game.iso"
    assert cli("view", source, "--screenshot", tmp_path / "seen.png", "--plugin", plugin_file()).status == 0
    assert (picture(tmp_path / "seen.png") == (255, 0, 0, 255)).all(axis=-1).sum() > 10_000


def test_an_export_records_its_plugins_and_a_missing_one_is_named_but_never_loaded(
    cli, tmp_path, plugin_file, exported
):
    out, file = exported(DISC, plugin_file()), str(plugin_file().resolve())
    first, *_, last = manifest(out)
    assert first["plugins"] == [{"name": name, "file": file} for name in ("BOX", "SQZ", "TEX")]
    assert last["plugins"] == [{"name": "TEX", "file": file}]
    paint(out / first["output"])
    for command in (["import"], ["pack", "--for=pcsx2"]):
        result = cli(*command, out, "-o", tmp_path / "new")
        assert result.status == 1 and f'plug-ins BOX, SQZ and TEX; add --plugin "{file}"' in result.err
    moved = plugin_file(name="moved.py")
    assert gpudec.import_edits(out, tmp_path / "new", plugin=moved).written == 1
    gpudec.export(tmp_path / "in/game.iso", out, plugin=moved)
    assert manifest(out)[0]["plugins"][0]["file"] == str(moved.resolve())


EXAMPLE_PLUGINS = sorted(map(str, (ROOT / "examples/plugins").glob("*.py")))


def tales_literals(data, kind):
    stream = b"".join(b"\xff" + data[at : at + 8] for at in range(0, len(data), 8))
    return struct.pack("<BII", kind, len(stream), len(data)) + stream


@pytest.mark.parametrize("kind", [1, 3])
def test_the_examples_read_and_patch_a_made_up_game(tmp_path, kind):
    texels = random.Random(0).randbytes(50) * 20 + bytes(24)
    imgd = struct.pack("<4s4xI4xI8xHH6xH20xI", b"IMGD", 64, 64 + 1024, 32, 32, 0x13, 7) + texels + tex()[16:1040]
    first, second = tales_literals(imgd, kind), tales_literals(SVR, kind)
    archive = struct.pack("<5I", 2, 20, len(first), 20 + len(first), len(second)) + first + second
    source = write_tree(tmp_path, {"a.PAK1": archive}) / "a.PAK1"
    gpudec.export(source, tmp_path / "out", plugin=EXAMPLE_PLUGINS)
    assert np.array_equal(picture(tmp_path / "out/a.PAK1/#0.png"), pixels_of(tex()[:1040] + texels))
    edited = paint(tmp_path / "out/a.PAK1/#0.png")
    gpudec.import_edits(tmp_path / "out", tmp_path / "new", plugin=EXAMPLE_PLUGINS)
    with loaded(EXAMPLE_PLUGINS):
        new, same = gpudec.scan(tmp_path / "new")
    assert np.array_equal(gpudec.decode(new), edited) and same.to_bytes() == SVR


def real_files():
    if not CORPUS:
        return []
    raw = json.loads((CORPUS / "ps2/raw.json").read_text()).values()
    sega = json.loads((CORPUS / "sega/expected.json").read_text()).items()
    cases = [(f"ps2/{each['file']}", [each["levels"][0]]) for each in raw if each["file"].endswith(".imd")]
    cases += [
        (f"sega/{name}", [each["levels"][0] for each in entry["textures"]]) for name, entry in sega if "tales" in name
    ]
    return [pytest.param(*case, id=case[0]) for case in cases]


@pytest.mark.parametrize(("name", "hashes"), real_files())
def test_the_examples_read_real_files(name, hashes):
    with loaded(EXAMPLE_PLUGINS):
        assert [sha256(gpudec.decode(each, alpha="scaled")) for each in gpudec.scan(CORPUS / name)] == hashes
