"""Packs and streams where no directory lists them, and the member paths that the first release gave their textures."""

import json
import re
import shutil
import struct

import numpy as np
import pytest
from builders import build, pack
from PIL import Image
from support import CORPUS, DATA, manifest, paint, picture, scanned, sha256, tree, write_tree

import gpudec
from gpudec._containers.compressions.prs import Prsh
from gpudec._scan.contents import ContentReader
from gpudec._scan.scanner import Scanner

A, B, KIT, PALETTE = build.svr(seed=1), build.svr(seed=2), build.svr(0x62), build.svp(16)


def enciphered(*files):
    return pack.cvm(*[(f"F{number}", data) for number, data in enumerate(files)], flags=0x10)


@pytest.mark.parametrize("container", [pack.afs, pack.binpac])
@pytest.mark.parametrize("wrap", [bytes, pack.prs], ids=["plain", "prs"])
def test_a_pack_at_a_sectors_start_has_its_names_and_palettes(container, wrap):
    packed = container(("kit.svr", KIT), ("kit.svp", PALETTE), ("b.prs", pack.prs(B)))
    kit, b, after = gpudec.scan(enciphered(wrap(packed), b"odd" + A))
    assert (kit.member, kit.palette.name, b.to_bytes(), after.to_bytes()) == ("@0x9800/kit.svr", "kit", B, A)


def test_bare_streams_at_sector_starts():
    sized = struct.pack(">I", len(B)) + pack.prs(B)
    image = enciphered(pack.prs(A), build.noise(9000) + B, sized, pack.prs(build.svm(("x", build.pvrt()))), A)
    assert [each.to_bytes() for each in gpudec.scan(image)] == [A, B, B, build.pvrt(), A]


def test_a_texture_just_past_a_sectors_start_is_no_stream():
    for padding in (b"\xff", b"\0\0\0\0\xff"):
        for index in range(64):
            assert len(scanned(enciphered(padding + build.svr(index=index)))[0]) == 1


def test_a_pack_whose_directory_lies_hides_nothing():
    liar = pack.raw_afs([(16, 100), (1 << 20, 100)], bytes(8))
    assert [each.to_bytes() for each in gpudec.scan(enciphered(liar, A, bytes(2 << 20)))] == [A]


def test_an_edit_of_a_found_stream_does_not_grow_past_it(cli, tmp_path):
    flat = pack.prs(build.svr(0x60, 9, 32, 32, body=b"\1\2\3\x80" * 1024))
    source = write_tree(tmp_path, {"a.cvm": enciphered(flat, bytes(9000))}) / "a.cvm"
    Image.frombytes("RGB", (32, 32), build.noise(3072)).save(tmp_path / "p.png")
    assert "does not fit" in cli("replace", source, tmp_path / "p.png", "-o", tmp_path / "b.cvm").err


@pytest.mark.parametrize("order", ["<I", ">I"])
def test_a_stream_behind_its_size(order):
    for data in (A, b"junk" * 20 + A):
        assert [each.to_bytes() for each in gpudec.scan(struct.pack(order, len(data)) + pack.prs(data))] == [A]


def test_afs_variants_keep_their_names():
    plain, late = pack.afs(("a", A), ("b", B)), pack.afs(("a", A), ("b", B), late_pointer=True)
    variants = [b"AFS " + plain[4:]] + [late[:24] + struct.pack("<II", junk, 7) + late[32:] for junk in (60, 1 << 30)]
    assert [scanned(each) for each in variants] == [(["a", "b"], [])] * 3
    assert isinstance(scanned(b"AFS is a kind of pack")[1][0], gpudec.UnknownFormatError)


def test_a_3df_whose_line_ends_were_converted_is_refused():
    sound = build.glide("i8", 32)
    with pytest.raises(gpudec.CorruptError, match="text-mode"):
        gpudec.load(sound.replace(b"\n", b"\r\n"))
    assert gpudec.load(sound.replace(b"\n", b"\r\n", 4) + b"stray").width == 32


def test_a_palette_may_be_as_short_as_its_picture_allows():
    texture = gpudec.load(build.svr(0x62, body=bytes([0x21, 0x03]) * 64))
    assert len(texture.with_palette(gpudec.load_palette(build.svp(4))).palette) == 4
    with pytest.raises(gpudec.PaletteError, match="too short"):
        texture.with_palette(gpudec.load_palette(build.svp(3)))


LEGACY = DATA / "released/searched"


def legacy_members():
    return [(record["path"], record["member"], record["output"]) for record in manifest(LEGACY / "pictures")]


@pytest.mark.parametrize(("name", "member", "output"), legacy_members())
@pytest.mark.filterwarnings("ignore:.*EDC")
def test_a_legacy_member_path_still_works(cli, tmp_path, name, member, output):
    source, expected = LEGACY / "game" / name, picture(LEGACY / "pictures" / output)
    assert np.array_equal(gpudec.decode(gpudec.load(source, member=member)), expected)
    assert "1 file written" in cli("export", source, "-o", tmp_path, "--only", member).out
    assert np.array_equal(picture(tmp_path / tree(tmp_path)[0]), expected)
    assert (
        "unchanged"
        in cli("replace", source, LEGACY / "pictures" / output, "--member", member, "-o", tmp_path / "x").out
    )


@pytest.mark.filterwarnings("ignore:.*EDC")
def test_a_legacy_folder_keeps_its_names_and_imports(cli, tmp_path):
    project = shutil.copytree(LEGACY, tmp_path / "project")
    out = project / "pictures"
    edited = [paint(out / name).tobytes() for name in tree(out)]
    names = tree(out)
    for flags in ([], ["--refresh"]):
        assert "0 files written" in cli("export", project / "game", "-o", out, *flags).out and tree(out) == names
    assert cli("import", out, "-o", tmp_path / "patched").status == 0
    assert sorted(gpudec.decode(each).tobytes() for each in gpudec.scan(tmp_path / "patched")) == sorted(edited)
    cli("export", project / "game", "-o", tmp_path / "new")
    assert not set(tree(tmp_path / "new")) & set(names)
    for _ in range(2):
        cli("export", project / "game", "-o", out, "--overwrite")
    assert tree(out) == names


def reported():
    cases = json.loads((CORPUS / "reported/expected.json").read_text()) if CORPUS else {}
    return [pytest.param(name, case, id=name) for name, case in cases.items()]


@pytest.mark.parametrize(("name", "case"), reported())
def test_reported_cases(cli, tmp_path, name, case):
    source = CORPUS / "reported" / name
    if "replace" in case:
        result = cli("replace", source, source.with_name(case["replace"]), "-o", tmp_path / name)
        assert result.status == 0 and case.get("message", "") in result.err
        if "message" in case:
            cli(
                "replace",
                source,
                source.with_name(case["replace"]),
                "-o",
                tmp_path / name,
                "--overwrite",
                "--alpha=raw",
            )
        source = tmp_path / name
    result = cli("export", source, "-o", tmp_path / "out", "--alpha=scaled", "--only", case.get("only", "*"))
    names = tree(tmp_path / "out")
    hashes = sorted(sha256(picture(tmp_path / "out" / each)) for each in names)
    assert set(hashes) <= set(case["textures"])
    assert hashes == case["textures"] or (case.get("either") and re.search(case["message"], result.err, re.IGNORECASE))
    assert all(wanted in " ".join(names) for wanted in case.get("names", ()))


def test_a_run_of_compressed_entries_is_read_as_the_search_would(monkeypatch):
    entries = [pack.prsh(build.svr(seed=seed)) for seed in range(70)]
    entries[20] = pack.prsh(build.svr(0x64))  # it has no palette
    entries[33] = pack.prsh(build.svr() * 2)
    entries[40] = entries[40][:8] + b"\0\0\1\0" + entries[40][12:]  # too long a stream for its contents
    entries[50] = build.svr()
    entries[60] = pack.prsh(build.svr(), size=99)
    data = b"".join(entry + bytes(number % 5 * 100) for number, entry in enumerate(entries)) + entries[0][:-30]

    def found():
        return [str(item) if isinstance(item, Exception) else item for item in Scanner().scan(data)]

    with_runs = found()
    monkeypatch.setattr(Prsh, "size_in_a_run", lambda *_: None)
    monkeypatch.setattr(ContentReader, "as_lone_texture", lambda *_: None)
    assert with_runs == found() and len(with_runs) == 71


def test_an_entry_in_a_run_whose_first_token_is_damaged_is_reported():
    entry = pack.prsh(build.svr())
    members, errors = scanned(entry * 2 + entry[:64] + b"\0" + entry[65:] + entry)
    assert len(members) == 3 and "damaged PRS stream" in str(errors[0])


def test_junk_in_an_afs_name_table_is_dropped_and_old_exports_keep_it(cli, tmp_path, monkeypatch):
    source = write_tree(tmp_path, {"a.afs": pack.afs(("\x01\x7fq.x", A), ("z\x02", B), ("顔", A))}) / "a.afs"
    assert scanned(source)[0] == ["#0", "#1", "#2"]
    assert scanned(pack.afs(("顔/目.svr", A), ("ｶｵ", B), ("\x01", A)))[0] == ["顔/目.svr", "ｶｵ", "%01"]
    with monkeypatch.context() as released:
        released.setattr("gpudec._containers.archives.afs.are_junk", lambda names: False)
        cli("export", source, "-o", tmp_path / "out")
    names = tree(tmp_path / "out")
    edited = paint(tmp_path / "out/a.afs/z%02.png")
    for number in range(2):
        assert cli("import", tmp_path / "out", "-o", tmp_path / f"{number}").status == 0
        assert np.array_equal(gpudec.decode(gpudec.load(tmp_path / f"{number}/a.afs", member="#1")), edited)
        cli("export", source, "-o", tmp_path / "out")
    assert tree(tmp_path / "out") == names
