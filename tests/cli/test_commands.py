"""info, verify, doctor, and what all commands share."""

import json

import pytest
from builders import build
from support import EXAMPLES, GPUDEC, WINDOWS, run, write_tree

OLD_GL = {"MESA_GL_VERSION_OVERRIDE": "4.1", "LIBGL_ALWAYS_SOFTWARE": "1"}


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_info_json(cli):
    texture, palette = records(cli("info", "--json", EXAMPLES / "ps2/shirt.svr", EXAMPLES / "ps2/shirt.svp"))
    svp = {"name": "shirt", "source": str(EXAMPLES / "ps2/shirt.svp"), "member": "", "entries": 16}
    assert palette == {"kind": "palette", **svp}
    expected = {
        "kind": "texture", "name": "shirt", "source": str(EXAMPLES / "ps2/shirt.svr"), "member": "", "offset": 0,
        "container": "svr", "format": "psmt4", "width": 128, "height": 128, "level_count": 1,
        "metadata": {"global_index": 6, "data_format": 0x62, "pixel_format": 9},
        "palette": {**svp, "embedded": False}, "palette_size": 16, "needs_palette": False,
    }  # fmt: skip
    assert {key: texture[key] for key in expected} == expected


@pytest.mark.posix("control codes in file names")
def test_names_cannot_drive_the_terminal(cli, tmp_path):
    write_tree(tmp_path, {"\x1b[2J\n.svm": build.svm(("\x1b]0;x\x07", build.pvrt()), ("\r", build.pvrt(0, body=b"")))})
    result = cli("info", tmp_path)
    assert result.out.endswith("%1B[2J%0A.svm::%1B]0;x%07\n")
    assert result.err.count("\n") == 1 and result.err[:-1].isprintable()
    assert records(cli("info", "--json", tmp_path, "--only", "%1B]0;x%07"))[0]["name"] == "\x1b]0;x\x07"


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["BRICKS"], ["bricks"]),
        (["*.3df"], ["lava", "marble", "smoke", "stained_glass"]),
        (["stage.svm"], ["cobbles", "planks", "water"]),
        (["ps2/stage.svm::water", "gem.svr"], ["gem", "water"]),
        (["glide/s*"], ["smoke", "stained_glass"]),
    ],
)
def test_only(cli, patterns, names):
    result = cli("info", "--json", EXAMPLES, *(f"--only={pattern}" for pattern in patterns))
    assert [record["name"] for record in records(result)] == names


def test_exit_status(cli, tmp_path):
    assert cli("info", tmp_path) == (1, "", "gpudec: error: no texture or palette found\n")
    write_tree(tmp_path, {"bad.svr": build.svr()[:50], "good.svr": build.svr()})
    result = cli("info", tmp_path / "missing", tmp_path)
    assert result.status == 1 and "good.svr" in result.out
    assert "missing: cannot read it" in result.err and "bad.svr: truncated" in result.err
    assert cli("info", tmp_path, "--only", "good").status == 0
    assert cli("info").status == cli("export", tmp_path).status == cli().status == 2
    assert cli("info", tmp_path, "--device", "Voodoo").status == 3


@pytest.mark.posix("Mesa's own variables")
def test_gpu_never_falls_back(needs_gl, tmp_path):
    result = run(*GPUDEC, "export", EXAMPLES, "-o", tmp_path, "--backend=gpu", "--device=llvmpipe", env=OLD_GL)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (3, "", 1)


def test_verify(cli, needs_gl, monkeypatch):
    result = cli("verify", EXAMPLES)
    assert result.status == 0 and result.out.startswith("18 textures, 79 levels: all identical on numpy and ")
    monkeypatch.setattr("gpudec._gpu.check.KernelChecker.check", lambda *_: None)  # as for a fault that it misses
    monkeypatch.setattr("gpudec._consoles.ps2.codec._CSM1_POSITIONS", range(256))
    result = cli("verify", EXAMPLES / "ps2/bricks.svr")
    assert result.status == 1 and "bricks.svr: the backends differ" in result.err


def test_doctor(cli, needs_gl):
    (facts,) = records(cli("doctor", "--json"))
    assert {device["kind"] for device in facts["devices"]} == ({"native"} if WINDOWS else {"egl", "osmesa"})
    speeds = facts["texels_per_second"]
    assert speeds["cpu"] > 0 and speeds[facts["backend"]] == max(speeds.values())
    text = cli("doctor").out
    assert facts["devices"][0]["renderer"] in text and "million texels a second" in text
    assert records(cli("doctor", "--json", "--backend=cpu"))[0]["texels_per_second"]["gpu"] is None


def test_diff_with_a_missing_path_lists_nothing(cli, tmp_path):
    result = cli("diff", EXAMPLES, tmp_path / "typo")
    assert (result.status, result.out) == (1, "") and "typo: there is no such file" in result.err
