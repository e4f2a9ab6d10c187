"""Edits of a texture that has several palettes."""

import numpy as np
import pytest
from builders import consoles
from PIL import Image
from support import picture, write_tree

import gpudec

GAMES = {
    "tm2": {"a.tm2": consoles.tim2(consoles.tim2_picture(4, levels=2, cluts=4, clut_type=0x42))},
    "pvr": {"a.pvr": consoles.pvrt(6), "a.pvp": consoles.pvp(64, 1)},
}


@pytest.fixture(params=GAMES)
def source(request, cli, tmp_path):
    source = write_tree(tmp_path / "game", GAMES[request.param]) / f"a.{request.param}"
    cli("export", source, "-o", tmp_path / "out", "--palette-bank=all")
    return source


def paint_rows(source, bank, rows, index):
    path = source.parents[1] / "out" / (f"a.bank{bank}.png" if bank else "a.png")
    rgba = picture(path).copy()
    rgba[rows] = gpudec.load(source).with_palette_bank(bank).palette.colors[index]
    Image.fromarray(rgba).save(path)
    return path


def test_edits_of_several_banks_all_go_back(cli, tmp_path, source):
    paint_rows(source, 1, np.s_[:4], 3)
    paint_rows(source, 3, np.s_[2:6], 3)
    paint_rows(source, 0, np.s_[10:], 9)
    result = cli("import", tmp_path / "out", "-o", tmp_path / "new")
    assert result.err == "" and result.out.count("exact") == 3 and "(bank 3): exact" in result.out
    expected = gpudec.load(source).indices().copy()
    expected[:6], expected[10:] = 3, 9
    assert np.array_equal(gpudec.load(tmp_path / "new" / source.name).indices(), expected)
    assert cli("replace", source, tmp_path / "out/a.png", "--palette-bank=all", "-o", tmp_path / "all").status == 0
    assert (tmp_path / "all").read_bytes() == (tmp_path / "new" / source.name).read_bytes()


def test_replace_takes_a_bank_and_says_when_there_are_more(cli, tmp_path, source):
    path = paint_rows(source, 2, np.s_[:], 5)
    assert cli("replace", source, path, "--palette-bank=2", "-o", tmp_path / "two").err == ""
    assert (gpudec.load(tmp_path / "two").indices() == 5).all()
    assert "--palette-bank" in cli("replace", source, path, "-o", tmp_path / "none").err
    assert "no palette bank 4" in cli("replace", source, path, "--palette-bank=4", "-o", tmp_path / "four").err


def test_edits_that_disagree_are_refused_by_name(cli, tmp_path, source):
    paint_rows(source, 1, np.s_[:4], 3)
    paint_rows(source, 2, np.s_[3:6], 4)
    result = cli("import", tmp_path / "out", "-o", tmp_path / "new")
    assert result.status == 1 and all(words in result.err for words in ("a.bank1.png and", "a.bank2.png are", ", 3;"))
    assert not (tmp_path / "new").exists()


def test_several_banks_are_recoloured_at_once(cli, tmp_path, source):
    expected = [picture(tmp_path / "out" / name).copy() for name in ("a.png", "a.bank1.png", "a.bank2.png")]
    for bank in (1, 2):
        expected[bank][gpudec.load(source).indices() == bank] = (255, 0, 255, 255)
        Image.fromarray(expected[bank]).save(tmp_path / f"out/a.bank{bank}.png")
    write_tree(tmp_path / "new", GAMES[source.suffix[1:]])
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new", "--update-palette", "--overwrite").status == 0
    new = gpudec.load(tmp_path / "new" / source.name)
    assert np.array_equal(new.indices(), gpudec.load(source).indices())
    assert all(np.array_equal(gpudec.decode(new.with_palette_bank(bank)), expected[bank]) for bank in range(3))


def lettering():
    """Indices 0 and 2 are clear in the first CLUT, and 0 is a shadow in the second."""
    texels = b"\x11" * 8 + b"\x00" * 8 + b"\x22" * 112
    first = bytes(4) + b"\xff\xff\xff\x80" + bytes(56)
    return consoles.tim2(consoles.tim2_picture(4, cluts=2, body=texels + first + b"\0\0\0\x80" + first[4:]))


def test_a_ghost_is_warned_of_and_an_indexed_edit_removes_it(cli, tmp_path):
    source = write_tree(tmp_path, {"a.tm2": lettering()}) / "a.tm2"
    Image.new("RGBA", (16, 16)).save(tmp_path / "erased.png")
    result = cli("replace", source, tmp_path / "erased.png", "--palette-bank=0", "-o", tmp_path / "b.tm2")
    assert "ghost" in result.err and "bank 1" in result.err and "--indexed" in result.err
    assert (gpudec.load(tmp_path / "b.tm2").indices()[0] == 2).all()  # what was painted gets no shadow

    cli("export", source, "--indexed", "-o", tmp_path / "out")
    with Image.open(tmp_path / "out/a.png") as image:
        image.paste(2, (0, 0, 16, 16))
        image.save(tmp_path / "out/a.png")
    assert cli("import", tmp_path / "out", "-o", tmp_path / "new").err == ""
    assert not gpudec.decode(gpudec.load(tmp_path / "new/a.tm2").with_palette_bank(1)).any()
