"""The wheel and the examples, run as a user would."""

import shutil
import struct
import sys
import zipfile

import numpy as np
import pytest
from builders import build, pack
from support import DATA, EXAMPLES, ROOT, picture, run, sha256, tree

import gpudec

NOT_SOURCE = shutil.ignore_patterns(
    ".*", "tests", "build", "out", "*.egg-info", "__pycache__", "*.so", "*.dll", "*.dylib"
)
LIBRARIES = {
    f"{system}-{processor}.{suffix}"
    for system, suffix in (("linux", "so"), ("windows", "dll"), ("macos", "dylib"))
    for processor in ("x86_64", "aarch64")
}


def test_the_wheel_decodes_on_the_gpu_outside_the_checkout(needs_gl, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=NOT_SOURCE)
    built = run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)
    assert built.returncode == 0, built.stderr
    shutil.rmtree(source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    modules = {f"gpudec/{name}" for name in tree(ROOT / "gpudec") if name.endswith(".py")}
    shaders = {f"_gpudec_shaders/{name}" for name in tree(ROOT / "shaders") if "__pycache__" not in name}
    assert modules | shaders <= set(tree(site))
    assert set(tree(site / "_gpudec_loops")) >= LIBRARIES and next(tmp_path.glob("*-py3-none-any.whl"))

    program = "import _gpudec_shaders as s, gpudec._cli.main as c; print(s.__file__, c.__file__); exit(c.main())"
    result = run(sys.executable, "-c", program, "verify", EXAMPLES, cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert result.returncode == 0, result.stderr
    assert result.stdout.count(str(site)) == 2 and "all identical" in result.stdout


@pytest.mark.posix("git")
@pytest.mark.parametrize("route", [pytest.param("sdist", marks=pytest.mark.slow), "git"])
def test_an_installed_copy_exports_on_the_shaders(needs_gl, tmp_path, route):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=NOT_SOURCE)
    if route == "sdist":
        program = "import sys, setuptools.build_meta as build; build.build_sdist(sys.argv[1])"
        run(sys.executable, "-c", program, tmp_path, cwd=source, check=True)
        wanted = next(tmp_path.glob("*.tar.gz"))
    else:
        for words in (
            "init",
            "add .",
            "-c user.name=gpudec -c user.email=gpudec@localhost commit --no-gpg-sign -m all",
        ):
            run("git", *words.split(), cwd=source, check=True)
        wanted = f"git+{source.as_uri()}"
    install = sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "-t", site, wanted
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    run(*install, env={"PATH": str(tmp_path / "bin")}, check=True)  # so there is no compiler
    shutil.rmtree(source)
    assert set(tree(site / "_gpudec_shaders")) >= {name for name in tree(ROOT / "shaders") if "pycache" not in name}
    command = site / "bin/gpudec", "export", EXAMPLES, "packed.prs", "-o", tmp_path / "out", "--backend=gpu"
    (tmp_path / "packed.prs").write_bytes(pack.prs(build.svr()))
    result = run(*command, cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert "19 files written" in result.stdout, result.stderr
    assert set(tree(site / "_gpudec_loops")) >= LIBRARIES


def example(name, folder, *arguments):
    result = run(sys.executable, ROOT / "examples" / name, *arguments, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_one_texture(tmp_path):
    assert "(256, 256, 4)" in example("one_texture.py", tmp_path)
    assert picture(tmp_path / "shirt_away.png")[64, 64, 2] > 150


def test_bulk_decode(tmp_path):
    means = [
        (gpudec.decode(texture).mean(axis=(0, 1)).astype("uint8"), texture.name) for texture in gpudec.scan(EXAMPLES)
    ]
    assert example("bulk_decode.py", tmp_path).splitlines() == [
        f"#{rgba.tobytes().hex()}  {name}" for rgba, name in means
    ]


def test_own_context(needs_gl, tmp_path):
    example("own_context.py", tmp_path)
    red, _, blue, _ = picture(tmp_path / "floor.png").mean(axis=(0, 1))
    assert red > blue + 40


def test_raw_format(tmp_path):
    texture = gpudec.load(EXAMPLES / "ps2/planet.svr")
    header = b"TEX0" + struct.pack("<HHB7x", texture.width, texture.height, 8)
    (tmp_path / "a.tex").write_bytes(header + texture.to_bytes()[32:][: 1024 + 256 * 256])
    example("raw_format.py", tmp_path, "a.tex", "a.png")
    assert np.array_equal(picture(tmp_path / "a.png"), gpudec.decode(texture))


@pytest.mark.posix("Dask's worker processes, which hang under Wine")
def test_many_discs(needs_gl, tmp_path):
    lines = example("many_discs.py", tmp_path, "out", DATA / "packs/disc.iso", EXAMPLES, "--devices", 0, 0).splitlines()
    assert len(lines) == 2 and not any(line.endswith("numpy") for line in lines)
    pictures = sorted(sha256(picture(path)) for path in (tmp_path / "out/0-disc.iso").iterdir())
    assert pictures == sorted(sha256(gpudec.decode(texture)) for texture in gpudec.scan(DATA / "packs/disc.iso"))
    assert len(tree(tmp_path / "out/1-textures")) == 18


@pytest.mark.slow
@pytest.mark.posix("getrusage")
def test_the_benchmarks_run(needs_gl):
    result = run(sys.executable, "-m", "benchmarks", "--scale", "0.002", "--release", ROOT, cwd=ROOT)
    assert (result.returncode, result.stderr) == (0, "")
    assert all(row in result.stdout for row in ("compressing PRS", "palette switch", "serial share", "upload_many"))


def test_make_textures(tmp_path):
    example("make_textures.py", tmp_path, tmp_path)
    assert tree(tmp_path) == tree(EXAMPLES)
    for made, kept in zip(gpudec.scan(tmp_path), gpudec.scan(EXAMPLES), strict=True):
        # Floating point, and so the palette chosen, may differ between machines.
        assert np.abs(gpudec.decode(made).astype(int) - gpudec.decode(kept)).mean() < 3
