import errno
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from builders import build, pack
from PIL import Image
from support import EXAMPLES, GPUDEC, manifest, picture, run, set_limit, start_export, tree, write_tree

import gpudec
from gpudec._jobs.export import coordinator, parts, worker
from gpudec._pictures import png
from gpudec._project.names import safe_step


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize("flags", [[], ["--indexed"]])
def test_every_level_reads_back(cli, needs_gl, out, backend, flags):
    result = cli("export", EXAMPLES, "-o", out, "--mips", "--palette-bank=0", "--backend", backend, *flags)
    assert (result.status, result.err) == (0, "")
    assert result.out.startswith("18 textures: 79 files written in ")
    assert result.out.endswith(" on numpy\n") == (backend == "cpu")
    for texture in gpudec.scan(EXAMPLES):
        path = out / os.path.relpath(texture.source, EXAMPLES)
        stem = path / texture.member if texture.member else path.with_suffix("")
        for level in range(texture.level_count):
            file = f"{stem}.mip{level}.png" if level else f"{stem}.png"
            assert np.array_equal(picture(file), gpudec.decode(texture, level=level))
            with Image.open(file) as image:
                assert image.mode == ("P" if flags and texture.palette_size else "RGBA")
                assert image.mode != "P" or np.array_equal(image, texture.indices(level))


def test_several_folders_keep_their_names(cli, out):
    cli(
        "export",
        EXAMPLES / "glide",
        f"{EXAMPLES}/ps2/",
        EXAMPLES / "ps2/gem.svr",
        "-o",
        out,
        "--only=gem",
        "--only=lava",
    )
    assert tree(out) == ["gem.png", "glide/lava.png", "ps2/gem.png"]


@pytest.mark.posix("files whose names differ only in letter case")
def test_no_two_textures_share_a_file(cli, tmp_path, out):
    names = ["A.svr", "a.3df", "a.svr", "a.mip1.svr", "a.png/b.svr", "manifest.jsonl/c.svr"]
    source = write_tree(tmp_path / "in", {name: build.svr(0x6D, levels=2, seed=name) for name in names})
    assert cli("export", source, "-o", out).status == 0
    assert tree(out) == ["A.png", "a.3df.png", "a.mip1.svr.png", "a.png_/b.png", "a.svr.png", "manifest.jsonl_/c.png"]
    cli("export", source, "-o", tmp_path / "one", "--only", "a.3df")
    assert tree(tmp_path / "one") == ["a.3df.png"]


def test_stored_names_stay_inside_the_folder(cli, tmp_path, out):
    names = ["../../x", "/etc/y", "C:\\con", "NUL", "a\x1b:?", "dot.", "Same", "same", "..", "顔"]
    write_tree(tmp_path, {"in/e.svm": build.svm(*((name, build.pvrt()) for name in names))})
    assert cli("export", tmp_path / "in", "-o", out).status == 0
    expected = ["._/._/x", "etc/y", "C_/_con", "_NUL", "a%1B__", "dot_", "Same", "same~2", "._", "顔"]
    assert tree(tmp_path) == sorted(["in/e.svm", *(f"out/e.svm/{name}.png" for name in expected)])


def test_long_names_are_cut_but_stay_distinct():
    first, second = (safe_step("顔" * 100 + end) for end in "ab")
    assert first != second and len(first.encode()) <= 230


def test_existing_files_are_kept_unless_overwritten(cli, out):
    write_tree(out, {"bricks.png": b"my edit"})
    arguments = "export", EXAMPLES / "ps2/bricks.svr", "-o", out, "--mips"
    assert "4 files written, 1 existing kept" in cli(*arguments).out
    assert (out / "bricks.png").read_bytes() == b"my edit"
    assert "5 files written in" in cli(*arguments, "--overwrite").out
    assert picture(out / "bricks.png").shape == (128, 128, 4)


def test_palettes(cli, tmp_path, out):
    source = write_tree(tmp_path / "in", {"a.svr": build.svr(0x64), "own.svr": build.svr()})
    write_tree(tmp_path, {"long.svp": build.svp(256, seed=5), "short.svp": build.svp(16)})
    texture = gpudec.load(source / "a.svr")
    result = cli("export", source, "-o", out)
    assert result.status == 0 and "a.svr: has no palette" in result.err and "--palette" in result.err
    assert np.array_equal(picture(out / "a.png")[..., 0], texture.indices())
    assert cli("export", source, "-o", out, "--overwrite", "--palette", tmp_path / "long.svp").err == ""
    assert np.array_equal(picture(out / "a.png"), gpudec.load_palette(tmp_path / "long.svp").colors[texture.indices()])
    assert np.array_equal(picture(out / "own.png"), gpudec.decode(gpudec.load(source / "own.svr")))
    result = cli("export", source, "-o", out, "--palette", tmp_path / "short.svp")
    assert result.status == 1 and "short.svp is too short" in result.err


def test_a_bad_file_stops_no_other(cli, tmp_path, out):
    source = write_tree(tmp_path / "in", {"a.svr": build.svr()[:99], "b.svr": build.svr(), "c.svr": build.svr()})
    (out / "b.png").mkdir(parents=True)
    result = cli("export", source, "-o", out)
    assert result.status == 1 and "1 file written, 2 failed" in result.out
    assert "a.svr: truncated" in result.err and "b.png: cannot write it" in result.err
    assert tree(out) == ["c.png"]


def test_an_unwritable_folder(cli, tmp_path):
    (tmp_path / "file").touch()
    result = cli("export", EXAMPLES, "-o", tmp_path / "file/out")
    assert result.status == 1 and result.err.count("\n") == 1 and "cannot write to this folder" in result.err


def test_a_full_disk_stops_the_export(cli, out, monkeypatch):
    def full(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    result = cli("export", EXAMPLES, "-o", out)
    assert result.status == 1 and result.err.count("No space left") == 1
    assert tree(out) == []


@pytest.mark.posix("resource limits")
def test_a_write_cut_short_leaves_no_partial_file(out):
    def limit():
        set_limit("FSIZE", 20_000)

    result = run(*GPUDEC, "export", EXAMPLES, "-o", out, preexec_fn=limit)
    assert (
        result.returncode == 1 and "planet.png: cannot write it" in result.stderr and "Traceback" not in result.stderr
    )
    assert "ps2/planet.png" not in tree(out) and "ps2/gem.png" in tree(out)
    assert all(picture(out / name).size for name in tree(out))


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    return write_tree(
        tmp_path_factory.mktemp("long"), {"a.svm": build.svm(*[("t", build.pvrt(0x66, 8, 64, 64))] * 8000)}
    )


@pytest.mark.parametrize("files", [1, 2500])
@pytest.mark.posix("signals")
def test_ctrl_c(long_job, out, files):
    process = start_export(long_job, out, "--jobs=3", files=files)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1] == "gpudec: interrupted\n"
    assert process.returncode == 130
    assert all(name.endswith(".png") for name in tree(out))
    assert len({(out / name).read_bytes() for name in tree(out)}) == 1


@pytest.mark.posix("signals")
def test_a_dead_worker_is_reported_and_the_export_resumes(cli, long_job, out):
    process = start_export(long_job, out, "--jobs=2", files=2500)
    psutil.Process(process.pid).children()[-1].send_signal(signal.SIGKILL)
    assert "a worker process died" in process.communicate(timeout=60)[1] and process.returncode == 1
    assert all(name.endswith(".png") for name in tree(out))
    assert cli("export", long_job, "-o", out).status == 0
    assert sorted(record["output"] for record in manifest(out)) == tree(out) and len(tree(out)) == 8000


@pytest.fixture(scope="module")
def mixed_source(tmp_path_factory):
    """Files of every kind that the first process opens or hands over, with names that clash."""
    rng = random.Random(5)

    def textures(count):
        return [build.any_texture(rng)[0] for _ in range(count)]

    kits = [(f"k{n % 7}.sv{kind}", data) for n in range(20) for kind, data in kit(n)]
    files = {
        "compressed.bin": b"".join(pack.padded(pack.prsh(data)) for data in textures(25)) + bytes(1 << 20),
        "disc.iso": pack.iso(("KITS.AFS", pack.afs(*kits, ("pad", bytes(1 << 20)))), ("BAD.SVR", build.svr()[:60])),
        "flat.bin": b"".join(textures(25)) + bytes(1 << 20),
        "raw.bin": pack.raw_sectors(pack.iso(*kits[:6], ("PAD", bytes(1 << 20)))),
        "stored.zip": pack.zipped(*kits[:6], ("big", b"".join(textures(9)) + bytes(1 << 20)), method=0),
        **{f"loose/t{n % 9}.{n}": data for n, data in enumerate(textures(25))},
    }
    return write_tree(tmp_path_factory.mktemp("mixed"), files)


def kit(seed):
    return ("r", pack.prs(build.svr(0x62, seed=seed))), ("p", build.svp(16, seed=seed))


@pytest.mark.parametrize(("backend", "flags"), [("cpu", ["--mips"]), ("gpu", ["--mips"]), ("auto", ["--unique"])])
def test_neither_workers_nor_parts_change_a_byte(cli, needs_gl, mixed_source, tmp_path, monkeypatch, backend, flags):
    alone = cli("export", mixed_source, "-o", tmp_path / "1", *flags, "--jobs=1", "--backend", backend)
    members = [(record["source"], record["member"]) for record in manifest(tmp_path / "1")[:-1]]
    assert members == [(each.source, each.member) for each in gpudec.scan(mixed_source, on_error=lambda error: None)]

    monkeypatch.setattr(parts, "PART_BYTES", 100_000)
    monkeypatch.setattr(parts, "PART_LENGTH", 5)
    monkeypatch.setattr(coordinator, "LocalWorker", None)  # work in this process would fail
    result = cli("export", mixed_source, "-o", tmp_path / "2", *flags, "--jobs=3", "--backend", backend)
    assert result.status == 1 and sorted(result.err.splitlines()) == sorted(alone.err.splitlines())
    assert ("numpy" in result.out) == (backend != "gpu")
    assert manifest(tmp_path / "1") == manifest(tmp_path / "2") and tree(tmp_path / "1") == tree(tmp_path / "2")
    for name in tree(tmp_path / "1"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


@pytest.mark.parametrize("flags", ["--mips --indexed", "--format=dds", "--format=pcsx2", "--compression=small"])
def test_the_backend_changes_no_pixel(cli, needs_gl, mixed_source, tmp_path, monkeypatch, flags):
    monkeypatch.setattr(parts, "PART_LENGTH", 20)
    for backend in ("cpu", "gpu"):
        result = cli("export", mixed_source, "-o", tmp_path / backend, *flags.split(), "--jobs=2", "--backend", backend)
        assert ("numpy" in result.out) == (backend == "cpu")
    assert tree(tmp_path / "cpu") == tree(tmp_path / "gpu") != []
    for name in tree(tmp_path / "cpu"):
        assert np.array_equal(picture(tmp_path / "cpu" / name), picture(tmp_path / "gpu" / name))


def test_a_part_that_holds_too_much_is_taken_in_turns(cli, mixed_source, tmp_path, monkeypatch):
    cli("export", mixed_source, "-o", tmp_path / "1", "--jobs=1")
    monkeypatch.setattr(worker, "HELD_TEXTURES", 4)
    cli("export", mixed_source, "-o", tmp_path / "2", "--jobs=1")
    assert manifest(tmp_path / "1") == manifest(tmp_path / "2")


def test_the_first_process_neither_expands_nor_decodes(tmp_path):
    entry = pack.padded(pack.prsh(build.svr(0x60, 9, 64, 64)))
    source = write_tree(tmp_path, {"a.bin": entry * 700}) / "a.bin"
    program = "import sys; from gpudec._cli.main import main; main(sys.argv[1:]); print('numpy' in sys.modules)"
    result = run(sys.executable, "-c", program, "export", source, "-o", tmp_path / "out", "--jobs=2")
    assert result.stdout.startswith("700 textures: 700 files written") and result.stdout.endswith("\nFalse\n")


def test_the_limit_on_expansion_holds_across_parts(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    monkeypatch.setattr(parts, "PART_LENGTH", 20)
    monkeypatch.setattr("gpudec._scan.work_budget.MAX_EXPANDED", -128 * (1 << 20))
    entry = pack.prsh(build.flat_chain((1, 2, 3), side=128))
    source = write_tree(tmp_path, {"a.bin": (entry * 200).ljust((1 << 20) + 20_000, b"\0")}) / "a.bin"
    result = cli("export", source, "-o", tmp_path / "out", "--jobs=1")
    assert result.err.count("limit for its size") == 1 and 0 < len(tree(tmp_path / "out")) < 80


@pytest.mark.posix("/dev/stdin")
def test_a_pipe_and_a_file_that_holds_nothing(tmp_path, out):
    write_tree(tmp_path, {"text": b"words", "a.afs": pack.afs(("a.svr", pack.prs(build.svr())))})
    with (tmp_path / "a.afs").open("rb") as file:
        cat = subprocess.Popen("cat", stdin=file, stdout=subprocess.PIPE)
    with cat:
        result = run(*GPUDEC, "export", "/dev/stdin", tmp_path / "text", "-o", out, stdin=cat.stdout)
    assert tree(out) == ["stdin/a.png"] and "text: holds no SVR" in result.stderr


def test_png_bytes_do_not_depend_on_memory_addresses():
    rows = np.frombuffer(build.noise(30_000 * 64), np.uint8).reshape(-1, 1, 16, 4).copy()
    rows[:, :, 8:10] = rows[:, :, :2]  # a match with the first bytes is what varied
    with ThreadPoolExecutor(1) as other_stack:
        assert other_stack.submit(list, map(png.encode_rgba, rows)).result() == list(map(png.encode_rgba, rows))


def test_small_compression_is_smaller_and_as_exact(cli, tmp_path):
    for mode in ("fast", "small"):
        cli("export", EXAMPLES, "-o", tmp_path / mode, "--compression", mode)
    for name in tree(tmp_path / "fast"):
        fast, small = tmp_path / "fast" / name, tmp_path / "small" / name
        assert np.array_equal(picture(fast), picture(small)) and small.stat().st_size < fast.stat().st_size


@pytest.mark.posix("pseudo-terminals")
def test_a_terminal_gets_a_progress_bar(out):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*GPUDEC, "export", EXAMPLES, "-o", out], stderr=theirs, check=True, timeout=60)
    assert b"%|" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
