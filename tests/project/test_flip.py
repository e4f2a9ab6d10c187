"""Pictures that are exported upside down, and their way back."""

import numpy as np
import pytest
from builders import build, consoles
from support import paint, picture, tree, write_tree

import gpudec

GAME = {
    "a.svr": build.svr(0x6D, 9, 32, 16),
    "b.tm2": consoles.tim2(consoles.tim2_picture(3, 37, 301)),
    "c.pvr": consoles.pvrt(1, 1, 64, 64),
    "d.pvr": consoles.pvrt(1, 1, 64, 64),
}


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize("flags", [["--mips"], ["--indexed"], ["--format=dds"]])
def test_every_picture_is_flipped(cli, needs_gl, tmp_path, backend, flags):
    game, plain, flipped = write_tree(tmp_path / "game", GAME), tmp_path / "plain", tmp_path / "flipped"
    cli("export", game, "-o", plain, *flags)
    assert cli("export", game, "-o", flipped, "--flip", "--backend", backend, *flags).status == 0
    assert tree(flipped) == tree(plain) != []
    assert all(np.array_equal(picture(flipped / name), picture(plain / name)[::-1]) for name in tree(plain))
    assert "4 kept pictures out of date" in cli("export", game, "-o", flipped, *flags).err
    assert "existing kept" not in cli("export", game, "-o", flipped, "--refresh", *flags).out


def test_import_replace_and_pack_undo_it(cli, tmp_path):
    game, out = write_tree(tmp_path / "game", GAME), tmp_path / "out"
    gpudec.export(game, out, flip=True, unique=True)
    edited = paint(out / "c.png")
    cli("import", out, "-o", tmp_path / "new")
    cli("replace", game / "c.pvr", out / "c.png", "--flip", "-o", tmp_path / "new/e.pvr")
    assert [np.array_equal(gpudec.decode(each), edited[::-1]) for each in gpudec.scan(tmp_path / "new")] == [True] * 3
    cli("pack", out, "--for=flycast", "-o", tmp_path / "pack")
    assert np.array_equal(picture(tmp_path / "pack" / tree(tmp_path / "pack")[0]), edited)  # Flycast's are upside down
    assert "does not go with" in cli("export", game, "-o", tmp_path / "other", "--flip", "--format=pcsx2").err
