"""An export folder as modders use it: exported again, interrupted, moved, and edited in many programs."""

import os
import shutil
import signal

import numpy as np
import pytest
from builders import build, discs, pack
from PIL import Image
from support import manifest, paint, picture, start_export, tree, write_tree

import gpudec
from gpudec._containers.archives.afs import Afs

A, B = build.svr(0x6C, seed=1), build.svr(0x6C, seed=2)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def patched(tmp_path):
    return tmp_path / "patched"


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    entries = [(f"t{n}", build.pvrt(0x68, 9, 32, 32, seed=n)) for n in range(5000)]
    return write_tree(tmp_path_factory.mktemp("long"), {"a.svm": build.svm(*entries)})


def contents(folder):
    return {name: (folder / name).read_bytes() for name in tree(folder)}


def test_adding_mips_gives_the_folder_of_one_export_with_mips(cli, tmp_path, out):
    source = write_tree(tmp_path / "in", {f"{n}.svr": build.svr(0x6D, levels=3, seed=n) for n in range(400)})
    cli("export", source, "-o", out)
    assert "800 files written, 400 existing kept" in cli("export", source, "-o", out, "--mips").out
    cli("export", source, "-o", tmp_path / "once", "--mips")
    assert contents(out) == contents(tmp_path / "once") and manifest(out) == manifest(tmp_path / "once")


@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP", "SIGKILL"])
@pytest.mark.posix("signals")
def test_a_stopped_export_leaves_no_lock_no_part_and_no_false_edit(cli, long_job, out, patched, stop):
    process = start_export(long_job, out, "--jobs=2", files=300)
    os.killpg(process.pid, getattr(signal, stop))
    process.communicate(timeout=60)
    assert 0 < len(list(out.glob("*/*.png"))) < 5000
    write_tree(out, {"a.svm/.gpudec-1-1.part": b""})
    assert cli("export", long_job, "-o", out, "--alpha=raw").status == 0
    assert tree(out) == sorted(f"a.svm/t{n}.png" for n in range(5000))
    assert cli("import", out, "-o", patched) == (0, "0 edited textures: 0 files written\n", "")


def test_refresh_keeps_an_edited_mip(cli, tmp_path, out):
    source = write_tree(tmp_path / "in", {"a.svr": build.svr(0x6D, levels=3, seed=1)})
    cli("export", source, "-o", out, "--mips")
    paint(out / "a.mip1.png")
    before = contents(out)
    write_tree(source, {"a.svr": build.svr(0x6D, levels=3, seed=2)})
    assert "2 files written, 1 existing kept" in cli("export", source, "-o", out, "--mips", "--refresh").out
    assert [name for name, data in contents(out).items() if data == before[name]] == ["a.mip1.png"]


@pytest.mark.parametrize("flags", [[], ["--patch"]], ids=str)
def test_two_sources_are_never_imported_to_one_output(cli, tmp_path, out, patched, flags):
    files = {"game.cso": discs.cso(pack.iso(("A.SVR", A))), "GAME.ISO": pack.iso(("B.SVR", B))}
    cli("export", write_tree(tmp_path / "in", files), "-o", out)
    for name in tree(out):
        paint(out / name)
    result = cli("import", out, "-o", patched, "--overwrite", *flags)
    assert result.status == 1 and "two sources would both be written here" in result.err and len(tree(patched)) == 1


def test_a_picture_without_a_record_is_never_an_edit(cli, tmp_path, out, patched):
    source = write_tree(tmp_path / "in", {"a.svr": A, "b.svr": B})
    cli("export", source, "-o", out)
    (out / "manifest.jsonl").unlink()
    assert "2 existing pictures kept without a record" in cli("export", source, "-o", out, "--alpha=raw").err
    result = cli("import", out, "-o", patched)
    assert "2 pictures with no record" in result.err and not patched.exists()


@pytest.mark.parametrize("spelling", ["nodir/../a.svr", "./a.svr", "soft.svr", "hard.svr", "folder/a.svr"])
@pytest.mark.posix("symbolic links")
def test_the_source_is_refused_as_the_output_under_any_spelling(cli, tmp_path, spelling):
    source = write_tree(tmp_path, {"a.svr": A}) / "a.svr"
    (tmp_path / "soft.svr").symlink_to(source)
    (tmp_path / "hard.svr").hardlink_to(source)
    (tmp_path / "folder").symlink_to(tmp_path)
    Image.new("RGB", (16, 16)).save(tmp_path / "p.png")
    result = cli("replace", source, tmp_path / "p.png", "-o", f"{tmp_path}/{spelling}", "--overwrite")
    assert result.status == 1 and "never written to" in result.err and source.read_bytes() == A


@pytest.mark.posix("signals")
def test_a_folder_in_use_is_refused_in_one_line(cli, long_job, out, patched):
    process = start_export(long_job, out, "--jobs=1", files=1)
    process.send_signal(signal.SIGSTOP)
    results = [cli("export", long_job, "-o", out, "--overwrite", "--alpha=raw"), cli("import", out, "-o", patched)]
    process.send_signal(signal.SIGCONT)
    assert process.communicate(timeout=60)[1] == ""
    for result in results:
        assert result.status == 1 and result.err.count("\n") == 1 and "another gpudec" in result.err
    assert [record["alpha"] for record in manifest(out)] == ["scaled"] * 5000


def test_only_the_same_content_counts_as_moved(cli, tmp_path, out):
    write_tree(tmp_path, {"eu/game.afs": pack.afs(("t.svr", A)), "jp/game.afs": pack.afs(("t.svr", B))})
    cli("export", tmp_path / "eu/game.afs", "-o", out)
    shutil.rmtree(tmp_path / "eu")
    assert "1 file written" in cli("export", tmp_path / "jp/game.afs", "-o", out).out
    assert np.array_equal(picture(out / "game.afs/t.png"), gpudec.decode(gpudec.load(A)))
    assert np.array_equal(picture(out / "game.afs/t.svr.png"), gpudec.decode(gpudec.load(B)))


@pytest.mark.parametrize("change", ["palette", "source", "alpha"])
def test_pictures_that_are_out_of_date_are_counted_and_refreshed(cli, tmp_path, out, change):
    data_format = 0x64 if change == "palette" else 0x6C
    source = write_tree(tmp_path / "in", {f"{name}.svr": build.svr(data_format, seed=name) for name in "abc"})
    cli("export", source, "-o", out)
    paint(out / "b.png")
    before, flags = contents(out), []
    if change == "source":
        write_tree(source, {f"{name}.svr": build.svr(seed=name * 2) for name in "abc"})
    elif change == "palette":
        flags = ["--palette", write_tree(tmp_path, {"p.svp": build.svp()}) / "p.svp"]
    else:
        flags = ["--alpha=raw"]

    result = cli("export", source, "-o", out, *flags)
    assert "3 kept pictures out of date" in result.err and "--refresh" in result.err and contents(out) == before

    result = cli("export", source, "-o", out, *flags, "--refresh")
    assert (
        result.status == 0 and "2 files written" in result.out and "b.png is out of date, but was edited" in result.err
    )
    cli("export", source, "-o", tmp_path / "fresh", *flags)
    assert contents(out) == contents(tmp_path / "fresh") | {"b.png": before["b.png"]}


@pytest.fixture
def project(cli, tmp_path):
    """A folder that holds a source and its export, with one edit."""
    folder = write_tree(tmp_path / "project", {"game/a.afs": pack.afs(("k.svr", build.svr(0x64)), ("b.svr", B))})
    write_tree(folder, {"p.svp": build.svp()})
    cli("export", folder / "game", "-o", folder / "pictures", "--palette", folder / "p.svp")
    paint(folder / "pictures/a.afs/k.png")
    return folder


def test_a_moved_project_imports_and_resumes(cli, tmp_path, project, patched):
    moved = project.rename(tmp_path / "別の 場所")
    assert "1 edited texture: 1 file written" in cli("import", moved / "pictures", "-o", patched).out
    result = cli("export", moved / "game", "-o", moved / "pictures", "--palette", moved / "p.svp")
    assert "0 files written, 2 existing kept" in result.out and not result.err


def test_a_copied_project_prefers_its_own_source(cli, tmp_path, project, patched):
    copy = shutil.copytree(project, tmp_path / "copy")
    result = cli("import", copy / "pictures", "-o", patched)
    assert result.status == 0 and str(copy / "game/a.afs") in result.out


def test_a_renamed_source_is_named_and_checked(cli, tmp_path, project, patched):
    renamed = (project / "game/a.afs").rename(tmp_path / "renamed.afs")
    assert "--source" in cli("import", project / "pictures", "-o", patched).err
    other = write_tree(tmp_path, {"other.afs": renamed.read_bytes() + b"\0"}) / "other.afs"
    result = cli("import", project / "pictures", "-o", patched, "--source", other)
    assert result.status == 1 and "has changed" in result.err and not patched.exists()
    assert cli("import", project / "pictures", "-o", patched, "--source", renamed).status == 0
    assert tree(patched) == ["a.afs"]


def test_an_edit_still_reaches_its_duplicates_after_an_export_without_unique(cli, tmp_path, out, patched):
    source = write_tree(tmp_path / "in", {"a.svr": A, "a2.svr": A, "b.svr": B, "b2.svr": B})
    cli("export", source, "-o", out, "--unique")
    paint(out / "a.png")
    assert "1 duplicate not written" in cli("export", source, "-o", out).err
    assert tree(out) == ["a.png", "b.png", "b2.png"]
    cli("import", out, "-o", patched)
    assert tree(patched) == ["a.svr", "a2.svr"]


@pytest.mark.parametrize("data_format", [0x60, 0x6C])
def test_colours_that_an_editor_zeroes_under_alpha_0_are_no_edit(cli, tmp_path, out, patched, data_format):
    body = bytearray(build.noise(2048))
    body[3:1024:8] = bytes(128)
    source = write_tree(tmp_path / "in", {"a.svr": build.svr(data_format, body=bytes(body))})
    cli("export", source, "-o", out)
    original = picture(out / "a.png")
    is_hidden = original[..., 3:] == 0

    def import_picture(rgba):
        Image.fromarray(rgba.astype(np.uint8)).save(out / "a.png")
        return cli("import", out, "-o", patched, "--overwrite").out

    zeroed = np.where(is_hidden, 0, original)
    assert import_picture(zeroed).startswith("0 edited")

    y, x, _ = np.argwhere(~is_hidden)[0]
    zeroed[y, x] = original[~is_hidden[..., 0]][-1]
    assert "1 edited" in import_picture(zeroed)
    assert np.array_equal(gpudec.decode(gpudec.load(patched / "a.svr")), np.where(is_hidden, original, zeroed))

    bled = np.where(is_hidden, [9, 9, 9, 0], original)
    assert "1 edited" in import_picture(bled)
    assert np.array_equal(gpudec.decode(gpudec.load(patched / "a.svr")), bled)


def test_an_edit_under_another_name_is_pointed_out(cli, tmp_path, out, patched):
    cli("export", write_tree(tmp_path / "in", {"a.svr": A, "b.svr": B}), "-o", out)
    (out / "a.png").rename(out / "a final.PNG")
    result = cli("import", out, "-o", patched)
    assert "1 picture missing: a.png" in result.err and "no record, and so not imported: a final.PNG" in result.err


def test_every_edit_that_overflows_its_slot_is_reported(cli, tmp_path, out, patched):
    flat = pack.prs(build.svr(0x60, 9, 32, 32, body=bytes([1, 2, 3, 128]) * 1024))
    cli("export", write_tree(tmp_path / "in", {"p.iso": pack.iso(*[(name, flat) for name in "abc"])}), "-o", out)
    for name in "abc":
        Image.frombytes("RGB", (32, 32), build.noise(3072)).save(out / f"p.iso/{name}.png")
    result = cli("import", out, "-o", patched)
    assert result.status == 1 and result.err.count("does not fit its slot") == 3 and not patched.exists()


def test_a_heavy_loss_gets_a_warning_with_advice(cli, tmp_path, out, patched):
    cli("export", write_tree(tmp_path / "in", {"a.svr": build.svr(0x68), "b.svr": B}), "-o", out)
    for name in "ab":
        Image.frombytes("RGB", (16, 16), build.noise(768)).convert("RGBA").save(out / f"{name}.png")
    result = cli("import", out, "-o", patched)
    assert result.status == 0 and result.err.count("warning") == 1
    assert "a.svr: much of the picture is lost" in result.err and "16 colours" in result.err


@pytest.mark.parametrize(
    ("line_end", "encoding", "cause"),
    [
        ("\r\n", "utf-8", None),
        ("\r\n", "utf-8-sig", None),
        ("\n\n", "utf-8-sig", None),
        ("\r", "utf-8", "CR alone"),
        ("\r\n", "utf-16", "UTF-16"),
        ("\n", "utf-16-be", "UTF-16"),
    ],
)
def test_a_manifest_that_an_editor_saved_again(cli, project, patched, line_end, encoding, cause):
    path = project / "pictures/manifest.jsonl"
    saved = path.read_text().replace("\n", line_end).encode(encoding)
    path.write_bytes(saved)
    imported = cli("import", path.parent, "-o", patched)
    exported = cli("export", project / "game", "-o", path.parent, "--palette", project / "p.svp")
    if cause:
        assert cause in imported.err and cause in exported.err and path.read_bytes() == saved
    else:
        assert "1 edited texture" in imported.out and "0 files written, 2 existing kept" in exported.out


@pytest.mark.posix("names that differ only in letter case")
def test_an_output_that_gets_another_name_is_told_of(cli, tmp_path, out, patched):
    cli("export", write_tree(tmp_path / "in", {"a.svr": A, "A.svr": B}), "-o", out)
    for name in tree(out):
        paint(out / name)
    result = cli("import", out, "-o", patched)
    assert tree(patched) == ["A.svr", "a~2.svr"] and f"a.svr becomes {patched / 'a~2.svr'}" in result.err


def test_a_job_reads_each_folder_and_directory_a_fixed_number_of_times(cli, tmp_path, monkeypatch):
    """More edits must not mean more listings, which would make the job quadratic."""
    listings = []
    for owner, name in ((os, "scandir"), (os, "listdir"), (Afs, "read_directory")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, call=original: listings.append(1) or call(*given))
    monkeypatch.setattr("gpudec._jobs.texture_pack.calls._RECORDS_IN_A_CALL", 2)

    def count_for(count):
        pairs = {
            f"{n}{suffix}": data
            for n in range(count)
            for suffix, data in ((".svr", build.svr(0x62)), (".svp", build.svp(16)))
        }
        game = write_tree(tmp_path / f"game{count}", {**pairs, "all.afs": pack.afs(*pairs.items())})
        out = tmp_path / f"out{count}"
        cli("export", game, "-o", out)
        for name in tree(out):
            paint(out / name)
        listings.clear()
        assert cli("pack", out, "--for=pcsx2", "-j1", "-o", tmp_path / f"pack{count}").status == 0
        assert cli("import", out, "--dry-run", "-o", tmp_path / f"new{count}").status == 0
        return len(listings)

    assert count_for(4) == count_for(20)
