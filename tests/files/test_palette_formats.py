"""Palette files whose type of entry is ambiguous or rare."""

import numpy as np
import pytest
from builders import build, consoles
from support import paint, picture, write_tree

import gpudec

ZEROS = consoles.gvrt(8, 8, 8, body=bytes(32))


def gvp(entry_type, first_entry):
    return build.chunk(b"GVPL", bytes([0, entry_type, 0, 0, 0, 0, 0, 16]) + first_entry * 16)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("palette", "name", "colour"),
    [
        (gvp(0, b"\xfc\x21"), None, (0x21, 0x21, 0x21, 0xFC)),
        (gvp(0, b"\xfc\x21"), "argb1555", (255, 8, 8, 255)),
        (gvp(0, b"\xfc\x21"), "dreamcast", (255, 8, 8, 255)),
        (gvp(2, b"\xfc\x21"), "ARGB4444", (0xCC, 0x22, 0x11, 255)),
        (gvp(2, b"\xfc\x21"), "dreamcast", (0xCC, 0x22, 0x11, 255)),
        (gvp(1, b"\xf8\x00"), "argb4444", (255, 0, 0, 255)),
        (gvp(6, b"\x80\1\2\3"), None, (1, 2, 3, 0x80)),
    ],
)
def test_a_gvps_entries(cli, needs_gl, tmp_path, backend, palette, name, colour):
    write_tree(tmp_path, {"a.gvr": ZEROS, "a.gvp": palette, "b.gvr": ZEROS})
    flags = ["-o", tmp_path / "out", "--backend", backend, *(["--palette-format", name] if name else [])]
    cli("export", tmp_path / "a.gvr", *flags)
    cli("export", tmp_path / "b.gvr", "--palette", tmp_path / "a.gvp", *flags)
    assert (picture(tmp_path / "out/a.png") == colour).all() and (picture(tmp_path / "out/b.png") == colour).all()


def test_an_edit_goes_back_in_the_format_that_it_was_exported_with(cli, tmp_path):
    game = write_tree(tmp_path / "game", {"a.gvr": consoles.gvrt(8), "a.gvp": consoles.gvp(16)})
    gpudec.export(game, tmp_path / "out", palette_format="argb4444")
    edited = paint(tmp_path / "out/a.png")
    assert "exact" in cli("import", tmp_path / "out", "-o", tmp_path / "new").out
    cli("replace", game / "a.gvr", tmp_path / "out/a.png", "--palette-format=argb4444", "-o", game / "b.gvr")
    assert (game / "b.gvr").read_bytes() == (tmp_path / "new/a.gvr").read_bytes()
    cli("export", game / "b.gvr", "--palette", game / "a.gvp", "--palette-format=argb4444", "-o", tmp_path / "again")
    assert np.array_equal(picture(tmp_path / "again/b.png"), edited)


def test_naomis_type_7_is_type_6_also_to_the_search():
    six, seven = (gpudec.load_palette(b"junk" + consoles.pvp(16, code), member="@0x4") for code in (6, 7))
    assert np.array_equal(six.colors, seven.colors)
