"""The Windows ZIP, under Wine. scripts/test-windows runs this."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from builders import build, own_formats
from PIL import ImageGrab
from support import EXAMPLES, ROOT, paint, picture, run, tree, write_tree

import gpudec
from benchmarks.workload import Mix, packed_entries

ZIP = os.environ.get("GPUDEC_ZIP")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not ZIP, reason="GPUDEC_ZIP is not set")]


class Wine:
    def __init__(self, root, display):
        self.folder, self.display = root / "私の ゲーム folder", display
        own = {name: value for name, value in os.environ.items() if not name.startswith(("GPUDEC", "PYTHON"))}
        self.environment = own | {"DISPLAY": display, "WINEPREFIX": str(root / "prefix"), "HOME": str(root)}
        self.environment["WINEDLLOVERRIDES"] = "mscoree,mshtml="  # or a new prefix would offer to download those
        with zipfile.ZipFile(ZIP) as archive:
            archive.extractall(self.folder)

    def start(self, program, *arguments, **streams):
        as_from_an_icon = ["start", "/wait", "/unix"] if "view" in program else []  # with no standard streams
        command = ["wine", *as_from_an_icon, self.folder / "gpudec" / program, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **streams)

    def gpudec(self, *arguments):
        pipe = subprocess.PIPE
        with self.start("gpudec.exe", *arguments, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
            out, errors = process.communicate(timeout=600)
        assert process.returncode == 0, errors
        return out


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        wine = Wine(tmp_path_factory.mktemp("wine"), f":{server.stdout.readline().strip()}")
        yield wine
        subprocess.run(["wineserver", "--kill"], env=wine.environment)
        server.terminate()


def test_its_size_and_licences():
    with zipfile.ZipFile(ZIP) as archive:
        licensed = {name.split("/")[2].partition(" ")[0] for name in archive.namelist() if "/licences/" in name}
    assert os.path.getsize(ZIP) < 150e6 and licensed >= {"gpudec", "python", "numpy", "imgui", "openssl", "pyinstaller"}


def test_doctor(wine):
    facts = json.loads(wine.gpudec("doctor", "--json"))
    assert facts["texels_per_second"]["gpu"] and facts["cache"]["folder"].startswith("C:")


def test_exports_with_two_workers_and_an_edit_put_back(wine):
    source = write_tree(wine.folder, {"pack.bin": b"".join(packed_entries(Mix(EXAMPLES), 5000))}) / "pack.bin"
    for backend, device in (("gpu", "llvmpipe"), ("cpu", "numpy")):
        assert f"on {device}" in wine.gpudec("export", "pack.bin", "-o", backend, "-j2", "--backend", backend)
        assert len(tree(wine.folder / backend)) == 5000
        for texture in list(gpudec.scan(source))[::50]:
            assert np.array_equal(
                picture(wine.folder / backend / f"pack.bin/{texture.member}.png"), gpudec.decode(texture)
            )
    edited = paint(wine.folder / "gpu/pack.bin/@0x0.png")
    assert "exact" in wine.gpudec("import", "gpu", "-o", "改造 mod")
    assert np.array_equal(gpudec.decode(next(gpudec.scan(wine.folder / "改造 mod/pack.bin"))), edited)


def test_a_plugin_the_search_and_a_pack(wine):
    shutil.copytree(ROOT / "examples/game", wine.folder / "game")
    wall = (wine.folder / "game/wall.tex").read_bytes()
    write_tree(wine.folder, {"own.py": b"import lzma, hashlib, csv\n" + own_formats.PLUGIN.encode()})
    write_tree(wine.folder / "walls", {f"{number}.tex": wall for number in range(900)})
    assert "900 files written" in wine.gpudec("export", "walls", "-o", "walls out", "-j2", "--plugin", "own.py")
    assert "cobbles" in wine.gpudec("find", "game/seen.jpg", "game/game.iso").splitlines()[0]
    wine.gpudec("export", "game/game.iso", "-o", "pictures")
    wine.gpudec("pack", "pictures", "--for=pcsx2", "--all", "--format=dds", "-o", "hd")
    assert tree(wine.folder / "hd")


@contextmanager
def viewer(wine, *arguments):
    with wine.start("gpudec-view.exe", *arguments, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_viewer_shows_a_file_that_is_dropped_on_its_icon_and_exports_it(wine):
    def press(key):
        run("xdotool", "mousemove", 300, 300, "click", 1, "key", key, env={"DISPLAY": wine.display}, check=True)

    cyan = (0, 255, 255)
    path = write_tree(wine.folder, {"水 色.svr": build.flat_chain(cyan)}) / "水 色.svr"
    with viewer(wine, f"Z:{path}".replace("/", "\\")) as process:
        until(lambda: (np.asarray(ImageGrab.grab(xdisplay=wine.display))[..., :3] == cyan).all(axis=-1).mean() > 0.1)
        press("ctrl+e")
        users = wine.folder.parent / "prefix/drive_c/users"
        until(lambda: list(users.glob("*/Documents/gpudec-export/水 色.png")))
        press("ctrl+q")
        assert process.wait(60) == 0
    assert list(users.glob("*/AppData/Local/gpudec/viewer.json"))
