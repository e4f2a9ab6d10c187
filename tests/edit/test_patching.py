import errno
import gzip
import os
import re
import shutil
import struct
import zlib

import numpy as np
import pytest
from builders import build, discs, pack
from PIL import Image
from support import DATA, paint, picture, tree, write_tree

import gpudec
from gpudec._core.changes import Change, Edited

A, B = build.svr(0x6D, 9, 32, 32, 2, seed=1), build.glide(seed=2)
FLAT = np.full((32, 32, 4), 255, np.uint8)


@pytest.fixture
def replace(cli, tmp_path):
    """Gives the result, and the output's bytes or None."""

    def run(data, image, *flags):
        write_tree(tmp_path, {"in/ゲーム 1": data})
        if isinstance(image, bytes):
            (tmp_path / "p.png").write_bytes(image)
        else:
            (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(tmp_path / "p.png")
        result = cli("replace", tmp_path / "in/ゲーム 1", tmp_path / "p.png", "-o", tmp_path / "out/new", *flags)
        assert (tmp_path / "in/ゲーム 1").read_bytes() == data
        assert tree(tmp_path / "out") == ["new"] * (result.status == 0)
        output = None if result.status else (tmp_path / "out/new").read_bytes()
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        return result, output

    return run


@pytest.mark.parametrize("name", ["named.afs", "short_names.mrg", "stage.prs", "false_hits.bin", "disc.iso"])
def test_every_texture_of_a_pack(replace, name):
    data = (DATA / "packs" / name).read_bytes()
    before = list(gpudec.scan(data))
    for texture in before:
        edited = gpudec.decode(texture).copy()
        assert replace(data, edited, "--member", texture.member)[1] == data
        edited[: texture.height // 2] = edited[-1, -1]
        result, output = replace(data, edited, "--member", texture.member)
        assert "exact" in result.out, result.err
        start, size = (
            next(layer[1:3] for layer in texture._record.origin.layers if not layer.member)
            if texture.offset is None
            else (texture.offset, len(texture.to_bytes()))
        )
        assert (output[:start], output[start + size :]) == (data[:start], data[start + size :])
        for old, new in zip(before, gpudec.scan(output), strict=True):
            assert np.array_equal(gpudec.decode(new), edited) if old is texture else new.to_bytes() == old.to_bytes()


def test_compression_inside_compression(replace):
    output = replace(pack.prs(pack.afs(("a", pack.prsh(A)), ("b", B))), FLAT, "--member", "a")[1]
    assert np.array_equal(gpudec.decode(gpudec.load(output, member="a")), FLAT)


@pytest.mark.parametrize("wrap", [pack.prs, pack.prsh])
def test_a_slot_that_is_too_small_says_by_how_much(replace, wrap):
    entry, noise = wrap(build.flat_chain((1, 2, 3), side=32)), gpudec.decode(gpudec.load(A))
    unknown = b"?" * 100
    result, _ = replace(entry + unknown, noise)
    lacking = int(re.search(r"by ([\d,]+) bytes", result.err)[1].replace(",", ""))
    assert "by 1 byte " in replace(entry + bytes(lacking - 1) + unknown, noise)[0].err
    assert np.array_equal(gpudec.decode(gpudec.load(replace(entry + bytes(lacking) + unknown, noise)[1])), noise)


@pytest.mark.parametrize("wrap", [pack.prs, pack.prsh, lambda data: pack.prsh(pack.prs(data))])
def test_a_stream_that_nothing_surrounds_may_grow(replace, wrap):
    assert np.array_equal(gpudec.decode(gpudec.load(replace(wrap(SMALL), GROWN)[1])), GROWN)


def loose_afs(*entries):
    """Its entries start on sectors, and list their own sizes."""
    data = bytearray(pack.afs(*[(name, pack.padded(entry)) for name, entry in entries]))
    for number, (_, entry) in enumerate(entries):
        struct.pack_into("<I", data, 12 + 8 * number, len(entry))
        struct.pack_into("<I", data, len(data) - 48 * (len(entries) - number) + 44, len(entry))
    return bytes(data)


def loose_binpac(*entries):
    data = bytearray(pack.binpac(*[(name, pack.padded(entry)) for name, entry in entries]))
    struct.pack_into("<I", data, 36, len(entries[0][1]))
    return bytes(data)


CONTAINERS = {
    "afs": loose_afs,
    "binpac": loose_binpac,
    "iso": pack.iso,
    "cvm": pack.cvm,
    "raw sectors": lambda *entries: discs.sectors(pack.iso(*entries)),
    "nested": lambda *entries: pack.iso(("P", pack.prsh(loose_afs(*entries)))),
}
SMALL = build.svr(0x60, 9, 16, 16, body=bytes([1, 2, 3, 128]) * 256)
GROWN = gpudec.decode(gpudec.load(build.svr(0x60, 9, 16, 16)))


@pytest.mark.parametrize("wrap", [pack.prs, pack.prsh, gzip.compress])
@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_an_edit_grows_into_the_padding_behind_its_entry(replace, container, wrap):
    data = container(("a", wrap(SMALL)), ("b", B))
    member = next(gpudec.scan(data)).member
    _, output = replace(data, GROWN, "--member", member)
    first, second = gpudec.scan(output)
    assert np.array_equal(gpudec.decode(first), GROWN) and second.to_bytes() == B and len(output) == len(data)


def test_every_copy_of_the_size_follows(replace):
    output = replace(loose_afs(("a", pack.prs(SMALL))), GROWN)[1]
    assert output[12:16] == output[-4:] and int.from_bytes(output[-4:], "little") > 1000
    output = replace(pack.iso(("a", pack.prs(SMALL))), GROWN)[1]
    field = output[output.index(b"a;1") - 23 :][:8]
    assert field == field[::-1] and any(field)


def test_a_gamecube_disc_states_the_new_size_big_endian(replace):
    stream = pack.prs(SMALL)
    data = discs.gamecube(("a", pack.padded(stream)), ("b", B))
    field = data.index(struct.pack(">I", 2048), int.from_bytes(data[0x424:0x428], "big") + 20)
    data = data[:field] + struct.pack(">I", len(stream)) + data[field + 4 :]
    output = replace(data, GROWN, "--member", "d/a")[1]
    start, size = struct.unpack_from(">II", output, field - 4)
    assert len(stream) < size < 2048 and np.array_equal(gpudec.decode(gpudec.load(output[start:][:size])), GROWN)


def test_a_stream_never_grows_past_the_end_of_the_member_around_it(replace):
    """Zeros follow the member, but they are the next one's."""
    first = b"not known here.." + pack.prsh(SMALL) + bytes(64)
    data = pack.afs(("a", first), ("b", bytes(2000) + B))
    assert "does not fit" in replace(data, GROWN, "--member", "a/@0x10")[0].err
    assert "exact" in replace(pack.afs(("a", first + bytes(2000))), GROWN)[0].out


def test_every_entry_that_lists_the_same_bytes_gets_the_new_size(replace):
    stream = pack.prs(SMALL)
    data = pack.raw_afs([(32, len(stream))] * 2, bytes(8) + pack.padded(stream))
    output = replace(data, GROWN, "--member", "#1")[1]
    assert output[8:16] == output[16:24] != data[8:16]
    assert [np.array_equal(gpudec.decode(each), GROWN) for each in gpudec.scan(output)] == [True, True]


def test_what_the_search_found_grows_only_into_zeros_and_only_if_it_states_its_size(replace):
    def result_with(data):
        return replace(data, GROWN, "--member", next(gpudec.scan(data)).member)[0]

    assert "exact" in result_with(pack.padded(pack.prsh(SMALL)) * 2).out
    assert "does not fit" in result_with(bytes(2048) + pack.padded(pack.prs(SMALL)) * 2).err


def test_a_picture_from_a_pcsx2_pack_is_noticed(replace):
    for data in (build.flat_chain((8, 8, 8), side=16), build.svr(0x60, 8)):
        packed = np.full((16, 16, 4), (255, 0, 0, 0x80), np.uint8)
        assert "--alpha raw" in replace(data, packed)[0].err
        result, output = replace(data, packed, "--alpha=raw")
        assert not result.err and (gpudec.decode(gpudec.load(output)) == (255, 0, 0, 255)).all()


@pytest.mark.parametrize(
    ("data", "image", "cause"),
    [
        (pack.afs(("a", discs.cso(pack.iso(("A", A))))), FLAT, "take it out first"),
        (A, FLAT[:8], "the picture is 32x8, and the texture 32x32"),
        (A, b"text", "not a picture"),
        (A + B, FLAT, "choose a member"),
        (build.svr(0x62, 9, 32, 32), gpudec.decode(gpudec.load(A)), "--palette"),
    ],
    ids=["nested image", "size", "text", "several", "palette"],
)
def test_refusals(replace, data, image, cause):
    result, _ = replace(data, image)
    assert result.status == 1 and cause in result.err and result.err.count("\n") == 1


def test_a_full_disk_and_a_failed_check_leave_nothing(replace, monkeypatch):
    def fill_up(source, target):
        with open(target, "wb"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("gpudec._edit.copy.put_back", lambda *_: Edited([Change(len(A) - 1, b"?")], len(A)))
    assert "does not read back" in replace(A, FLAT)[0].err
    monkeypatch.setattr(shutil, "copyfile", fill_up)
    assert "No space left" in replace(A, FLAT)[0].err


def test_a_source_that_changes_during_the_patch_is_refused(cli, tmp_path, monkeypatch):
    def copy_and_change(source, target, copy=shutil.copyfile):
        copy(source, target)
        (tmp_path / "a.svr").write_bytes(A + b"saved meanwhile")

    write_tree(tmp_path, {"a.svr": A})
    Image.fromarray(FLAT).save(tmp_path / "p.png")
    monkeypatch.setattr(shutil, "copyfile", copy_and_change)
    result = cli("replace", tmp_path / "a.svr", tmp_path / "p.png", "-o", tmp_path / "new.svr")
    assert result.status == 1 and "changed while it was being patched" in result.err
    assert tree(tmp_path) == ["a.svr", "p.png"]


@pytest.mark.posix("symbolic links")
def test_neither_the_source_nor_an_existing_output_is_written(cli, tmp_path):
    write_tree(tmp_path, {"a.svr": A, "old.svr": b"old"})
    os.link(tmp_path / "a.svr", tmp_path / "link.svr")
    Image.fromarray(FLAT).save(tmp_path / "p.png")
    command = "replace", tmp_path / "a.svr", tmp_path / "p.png", "-o"
    (tmp_path / "here").symlink_to(".")
    for name in ("a.svr", "link.svr", "p.png", "nodir/../a.svr", "here/no/dir/../../a.svr", "nodir/../link.svr"):
        assert "never written to" in cli(*command, tmp_path / name, "--overwrite").err
    assert (tmp_path / "a.svr").read_bytes() == A and not (tmp_path / "nodir").exists()
    assert "--overwrite" in cli(*command, tmp_path / "nodir/../old.svr").err
    assert "--overwrite" in cli(*command, tmp_path / "old.svr").err and (tmp_path / "old.svr").read_bytes() == b"old"
    assert cli(*command, tmp_path / "old.svr", "--overwrite").status == 0


def png(samples, colour_type, interlaced=False):
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    rows = [
        row for y, x, down, across in (passes if interlaced else [(0, 0, 1, 1)]) for row in samples[y::down, x::across]
    ]
    header = struct.pack(">IIBBBBB", 32, 32, 8 * samples.itemsize, colour_type, 0, 0, interlaced)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("colour_type", "channels"), [(0, [0]), (2, [0, 1, 2]), (4, [0, 3]), (6, [0, 1, 2, 3])])
def test_pictures_as_editors_save_them(replace, colour_type, channels, bits, interlaced):
    grey = np.frombuffer(build.noise(1024), np.uint8).reshape(32, 32)
    rgba = np.dstack([grey, grey, grey, np.where(grey > 99, 255, 0 if 3 in channels else 255).astype(np.uint8)])
    samples = rgba[..., channels] if bits == 8 else (rgba[..., channels].astype(int) * 257).astype(">u2")
    opaque = gpudec.load(A).with_image(np.full((32, 32, 4), 255, np.uint8)).to_bytes()
    assert np.array_equal(gpudec.decode(gpudec.load(replace(opaque, png(samples, colour_type, interlaced))[1])), rgba)


def test_an_indexed_picture_keeps_its_indices(replace):
    indices = np.arange(1024, dtype=np.uint8).reshape(32, 32) % 12
    image = Image.fromarray(indices)
    image.putpalette([9, 8, 7, 255] * 11 + [1, 2, 3, 0], "RGBA")
    for data in (A, build.svr(0x62, 9, 32, 32)):
        result, output = replace(data, image)
        assert "exact" in result.out and np.array_equal(gpudec.load(output).indices(), indices)
    assert gpudec.load(replace(A, image)[1]).palette.colors[10:12].tolist() == [[9, 8, 7, 255], [1, 2, 3, 0]]
    result, output = replace(A, image, "--keep-palette")
    assert "PSNR" in result.out and output[:1056] == A[:1056]


FILES = {
    "ui/a.svr": A + b"stray",
    "disc.iso": pack.iso(
        ("A.PRS", pack.prs(A)), ("B.3DF", B), ("KIT.SVR", build.svr(0x62)), ("KIT.SVP", build.svp(16))
    ),
    "grey.svr": build.svr(0x64),
}


@pytest.fixture
def source(tmp_path):
    return write_tree(tmp_path / "in", FILES)


@pytest.mark.parametrize("flags", [[], ["--alpha", "raw"], ["--indexed", "--mips"], ["--format", "dds"]], ids=str)
def test_import(cli, tmp_path, source, flags):
    export, out, suffix = tmp_path / "export", tmp_path / "out", "dds" if "dds" in flags else "png"
    cli("export", source, "-o", export, *flags)
    Image.fromarray(picture(export / f"ui/a.{suffix}")).save(export / f"ui/a.{suffix}")  # saved, but not edited
    assert cli("import", export, "-o", out) == (0, "0 edited textures: 0 files written\n", "")
    edited = {name: paint(export / f"{name}.{suffix}") for name in ("disc.iso/A", "disc.iso/KIT", "grey")}
    result = cli("import", export, "-o", out)
    assert result.status == 0 and result.out.endswith("3 edited textures: 2 files written\n")
    assert tree(out) == ["disc.iso", "grey.svr"]
    cli("export", out, "-o", tmp_path / "again", *flags)
    for name, expected in {**edited, "disc.iso/B": picture(export / f"disc.iso/B.{suffix}")}.items():
        assert np.array_equal(picture(tmp_path / f"again/{name}.{suffix}"), expected)


@pytest.mark.parametrize("flags", [["--unique"], ["--format", "pcsx2"]], ids=str)
def test_an_edit_reaches_the_duplicates(cli, tmp_path, source, flags):
    cli("export", source, "-o", tmp_path / "export", "--only", "a", *flags)
    paint(next((tmp_path / "export/disc.iso").iterdir()))
    assert cli("import", tmp_path / "export", "-o", tmp_path / "out").status == 0
    loose = (tmp_path / "out/ui/a.svr").read_bytes()
    assert loose == gpudec.load(tmp_path / "out/disc.iso", member="A.PRS").to_bytes() + b"stray" != FILES["ui/a.svr"]


@pytest.mark.parametrize("name", ["ui/a.svr", "disc.iso"])
@pytest.mark.parametrize(
    "change", [lambda data: data + b"\0", lambda data: data[:8] + b"?" + data[9:], lambda data: b""]
)
def test_a_changed_source_is_refused(cli, tmp_path, source, name, change):
    cli("export", source, "-o", tmp_path / "export")
    for edited in ("ui/a.png", "disc.iso/B.png"):
        paint(tmp_path / "export" / edited)
    write_tree(source, {name: change(FILES[name])})
    result = cli("import", tmp_path / "export", "-o", tmp_path / "out")
    assert result.status == 1 and "changed since the export" in result.err
    assert tree(tmp_path / "out") == list({"ui/a.svr", "disc.iso"} - {name})


def test_import_refuses_the_source_folder_and_edits_that_disagree(cli, tmp_path, source):
    palettes = write_tree(tmp_path / "palettes", {f"{n}.svp": build.svp(seed=n) for n in range(2)})
    cli("export", source, "-o", export := tmp_path / "export", "--palette", palettes)
    paint(export / "grey.0.png")
    assert "never written to" in cli("import", export, "-o", source, "--overwrite").err
    assert cli("import", export, "-o", tmp_path / "one").status == 0
    Image.fromarray(picture(export / "grey.1.png")[::-1]).save(export / "grey.1.png")
    assert "different edits" in cli("import", export, "-o", tmp_path / "both").err
    assert "manifest.jsonl: cannot read it" in cli("import", source, "-o", tmp_path / "none").err
