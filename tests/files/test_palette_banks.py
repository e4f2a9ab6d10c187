"""A palette file's banks and a TIM2's CLUTs, from the export to the viewer."""

import json

import numpy as np
import pytest
from builders import build, consoles
from support import manifest, picture, tree, write_tree

import gpudec


def with_entries(palette_file, start, count):
    """The same file with just those entries."""
    order = "big" if palette_file.startswith(b"G") else "little"
    entries = palette_file[16 + 2 * start :][: 2 * count]
    return build.chunk(palette_file[:4], palette_file[8:14] + count.to_bytes(2, order) + entries)


PAIRS = {
    "4-bit pvr": (consoles.pvrt(5), consoles.pvp(70), 16, 4),
    "8-bit pvr": (consoles.pvrt(7), consoles.pvp(1024), 256, 4),
    "4-bit gvr": (consoles.gvrt(8), consoles.gvp(48), 16, 3),
    "4-bit svr": (build.svr(0x62), build.svp(32, 8), 16, 2),
}
TIM2 = consoles.tim2(consoles.tim2_picture(4, cluts=4, clut_type=0x43))


@pytest.mark.parametrize(("texels", "palette", "size", "count"), PAIRS.values(), ids=PAIRS)
def test_a_bank_is_the_palette_of_just_its_entries(decoder, texels, palette, size, count):
    bare = gpudec.load(texels)
    texture = bare.with_palette(gpudec.load_palette(palette))
    banks = [texture.with_palette_bank(number) for number in range(texture.palette_bank_count)]
    alone = [bare.with_palette(gpudec.load_palette(with_entries(palette, n * size, size))) for n in range(count)]
    for decoded, expected in zip(decoder.decode_many(banks), alone, strict=True):
        assert np.array_equal(decoded.levels[0], gpudec.decode(expected))
    assert banks[-1].with_palette_bank(0) == texture
    with pytest.raises(gpudec.PaletteError, match=f"banks 0 to {count - 1}"):
        texture.with_palette_bank(count)


@pytest.mark.parametrize(
    ("kind", "emulator"), [("4-bit pvr", "flycast"), ("4-bit gvr", "dolphin"), ("4-bit svr", "pcsx2")]
)
def test_a_bank_has_its_own_name_in_an_emulator(cli, tmp_path, kind, emulator):
    texels, palette, size, _ = PAIRS[kind]
    write_tree(tmp_path, {"a.t": texels, "a.p": palette, "b.t": texels, "b.p": with_entries(palette, size, size)})
    banked = json.loads(cli("info", tmp_path / "a.t", "--json", "--palette-bank=1").out)
    assert banked[emulator] == json.loads(cli("info", tmp_path / "b.t", "--json").out)[emulator] != []
    assert cli("info", tmp_path / "a.t", "--only", banked[emulator][0]).status == 0


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_export_takes_one_bank_or_all_and_says_when_there_are_more(cli, needs_gl, tmp_path, backend):
    texels, palette, _, _ = PAIRS["4-bit gvr"]
    game = write_tree(tmp_path / "game", {"a.gvr": texels, "a.gvp": palette, "b.tm2": TIM2, "c.svr": build.svr(0x68)})
    out = tmp_path / "out"

    def export(*flags):
        return cli("export", game, "-o", out, "--backend", backend, *flags)

    assert export().err.count("--palette-bank") == 1 and tree(out) == ["a.png", "b.png", "c.png"]
    third = export("--palette-bank=3")
    assert third.status == 1 and "a.gvr: there is no palette bank 3" in third.err and "just one palette" in third.err
    result = export("--palette-bank=all")
    assert result.err == "" and "4 files written, 4 existing kept" in result.out
    for name, count in (("a.gvr", 3), ("b.tm2", 4)):
        for bank in range(1, count):
            expected = gpudec.decode(gpudec.load(game / name).with_palette_bank(bank))
            assert np.array_equal(picture(out / f"{name[0]}.bank{bank}.png"), expected)
    assert {each["output"]: each["palette"].get("bank") for each in manifest(out)}["b.bank2.png"] == 2


def test_a_sheet_has_a_tile_for_each_bank(cli, tmp_path):
    source = write_tree(tmp_path, {"b.tm2": TIM2}) / "b.tm2"
    assert "--palette-bank" in cli("sheet", source, "-o", tmp_path / "one.png").err
    assert cli("sheet", source, "-o", tmp_path / "all.png", "--palette-bank=all")[1:] == (
        "4 textures: 1 page written\n",
        "",
    )
