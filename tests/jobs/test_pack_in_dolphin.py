"""Texture packs, as a running Dolphin loads and draws them."""

import shutil

import numpy as np
import pytest
from builders import dolphin
from PIL import Image
from support import DATA, manifest, picture, unavailable

import gpudec
from gpudec._consoles.gamecube.formats import DATA_FORMATS, PALETTE_ENTRIES

pytestmark = pytest.mark.posix("Dolphin and Xvfb")
CODES = {format: code for code, format in DATA_FORMATS.items()}
SCALES = (4, 2, 1)


def as_gx(texture, has_mip_filter):
    record = texture._record
    (start, end), in_use = record.layout.extent(), None if record.needs_palette else record.clut_in_use()
    palette, entry_type = b"", 0
    if in_use and in_use[0].entry in PALETTE_ENTRIES:
        palette, entry_type = in_use[1][in_use[0].offset : in_use[0].end], PALETTE_ENTRIES.index(in_use[0].entry)
    shape = CODES[record.layout.format], texture.width, texture.height, texture.level_count
    return dolphin.GxTexture(*shape, record.data[start:end], palette[:512], entry_type, has_mip_filter)


def repainted(rgba):
    """Nothing like the original, and with a chequer that only a lower level shows as flat."""
    large = (rgba // 8 + 64).repeat(4, axis=0).repeat(4, axis=1)
    large[..., :3] = 200 - large[..., :3]
    large[::2, ::2, :3] += 40
    large[1::2, 1::2, :3] += 40
    return large


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Its folder, and each texture with its edited picture."""
    if not dolphin.program():
        unavailable("needs Dolphin")
    folder = tmp_path_factory.mktemp("dolphin")
    (folder / "game").mkdir()
    for path in [*(DATA / "ninja").rglob("*"), *(DATA / "nintendo").glob("[tb][pt][li]/*")]:
        is_drawable = path.stem not in ("c14x2", "wide_1120")
        if path.suffix in (".gvr", ".gvm", ".gvp", ".tpl", ".bti") and is_drawable:
            shutil.copy(path, folder / "game")
    gpudec.export(folder / "game", folder / "pictures", backend="cpu")
    edits = []
    for record in manifest(folder / "pictures"):
        path = folder / "pictures" / record["output"]
        edits.append((gpudec.load(record["source"], member=record["member"]), repainted(picture(path))))
        Image.fromarray(edits[-1][1]).save(path, compress_level=1)
    assert {texture.format for texture, _ in edits} == {format.name for format in CODES} and len(edits) > 70
    return folder, edits


@pytest.mark.parametrize(("format", "tolerance"), [("png", 0.5), ("dds", 4)])  # without mips, it would be 15
def test_dolphin_draws_every_replacement_and_its_levels(game, format, tolerance):
    folder, edits = game
    gpudec.pack(folder / "pictures", folder / format, emulator="dolphin", format=format)
    cases = [(texture, large, has_mip_filter) for texture, large in edits for has_mip_filter in (False, True)]
    drawn = dolphin.draw(
        [as_gx(texture, on) for texture, _, on in cases], SCALES, folder / format, folder / f"user {format}"
    )
    for (texture, large, has_mip_filter), pictures in zip(cases, drawn, strict=True):
        for scale, seen in zip(SCALES, pictures, strict=True):
            step = 4 // scale
            wanted = large.reshape(texture.height * scale, step, texture.width * scale, step, 4).mean(axis=(1, 3))
            error = np.abs(seen - wanted[: dolphin.LARGEST_DRAWN, : dolphin.LARGEST_DRAWN]).mean()
            assert error <= tolerance, (texture, has_mip_filter, scale)


def test_its_own_dumps_all_match_by_name(cli, game):
    folder, edits = game
    dolphin.draw(
        [as_gx(texture, texture.level_count > 1) for texture, _ in edits], (1,), None, folder / "user", dumps=True
    )
    result = cli(
        "pack",
        folder / "pictures",
        "--for=dolphin",
        "--dumps",
        dolphin.dump_folder(folder / "user"),
        "-o",
        folder / "again",
    )
    matched, _, count, *_ = result.out.split()
    assert matched == count and int(count) > 40 and "pixels" not in result.out
