"""Whatever a Surface can describe."""

import io
import random

import numpy as np
import pytest
from builders import build
from PIL import Image
from support import assert_matches_numpy, or_grey, paint, picture, tree, write_tree

import gpudec
from gpudec import plugin
from gpudec._consoles.registry import CONSOLES
from gpudec.plugin import Clut, Surface

NOISE = build.noise(1 << 16)


class Described(plugin.TextureFile):
    name = "Described"

    def __init__(self, *surfaces):
        self.surfaces = surfaces

    def recognises(self, head, file_name):
        return True

    def textures(self, data):
        return self.surfaces


def any_surface(rng, console, format):
    swizzles = {
        "ps2": ["none", "ct32"] if format.block_bits <= 16 else ["none", "psp"],
        "dreamcast": ["none", "twiddled"],
    }
    width, height = rng.choice([32, 64]), rng.choice([32, 64])
    swizzle = rng.choice(swizzles.get(console.name, ["none"]))
    stops_early = "vq" in format.name or (swizzle == "twiddled" and width != height)
    most_mips = 3 if stops_early else 4 if "yuv" in format.name else max(width, height).bit_length() - 1
    clut = None
    if format.palette_size and rng.random() < 0.8:
        clut = Clut(format.palette_size, rng.choice(console.palette_entries).name, offset=rng.randrange(40_000))
    return Surface(
        width,
        height,
        format.name,
        offset=rng.randrange(40_000),
        swizzle=swizzle,
        clut=clut,
        mip_offsets=[rng.randrange(40_000) for _ in range(rng.randint(0, most_mips))],
    )


def test_every_format_with_levels_anywhere_is_as_raw_data_is(decoder, cli, tmp_path):
    rng, source = random.Random(0), write_tree(tmp_path, {"a": NOISE}) / "a"
    surfaces = [any_surface(rng, each, format) for each in CONSOLES.values() for format in each.formats * 8]
    textures = []
    for surface in surfaces:
        plugin.register(Described(surface))
        textures.append(or_grey(gpudec.load(NOISE)))
        assert cli("info", source, "--json").status == 0  # with its names in the emulators
    for surface, decoded in zip(surfaces, decoder.decode_many(textures, alpha="scaled"), strict=True):
        assert_matches_numpy(decoded, "scaled")
        assert len(decoded.levels) == 1 + len(surface.mip_offsets)
        has_table = "vq" in surface.format or "yiq" in surface.format
        for number, offset in enumerate([surface.offset, *surface.mip_offsets][: 1 if has_table else 2]):
            sides, clut = (surface.width >> number, surface.height >> number), surface.clut
            if number and surface.swizzle == "ct32" and surface.format == "psmt4":
                continue  # it may be too small for that
            palette = clut and gpudec.Palette.from_raw(NOISE, clut.entries, clut.format, offset=clut.offset)
            raw = gpudec.Texture.from_raw(
                NOISE, *sides, surface.format, offset=offset, swizzle=surface.swizzle, palette=palette
            )
            assert np.array_equal(decoded.levels[number], gpudec.decode(or_grey(raw), alpha="scaled")), surface


def test_levels_that_no_console_can_twiddle_are_refused():
    plugin.register(Described(Surface(8, 4, "dc_rgb565", swizzle="twiddled", mip_offsets=[64])))
    with pytest.raises(gpudec.Error, match="4x2 cannot be twiddled"):
        gpudec.load(NOISE)


def indexed(offset, clut_offset, name, **more):
    return Surface(16, 16, "psmt8", offset=offset, name=name, clut=Clut(256, "psmct24", offset=clut_offset), **more)


@pytest.fixture
def edit(cli, tmp_path):
    """Exports the surfaces, lets a function paint, and imports. Gives the result and the new bytes."""

    def run(surfaces, paint_in, *flags):
        plugin.register(Described(*surfaces))
        cli("export", write_tree(tmp_path / "in", {"a": NOISE}), "-o", tmp_path / "out", "--indexed")
        paint_in(tmp_path / "out/a")
        result = cli("import", tmp_path / "out", "-o", tmp_path / "new", *flags)
        return result, (tmp_path / "new/a").read_bytes() if tree(tmp_path / "new") else None

    return run


def changed(new):
    return set(np.flatnonzero(np.frombuffer(new, np.uint8) != np.frombuffer(NOISE, np.uint8)).tolist())


def fill(colour, *names):
    return lambda folder: [Image.new("RGB", (16, 16), colour).save(folder / f"{name}.png") for name in names]


def test_edits_of_interleaved_surfaces_touch_only_their_own_bytes(edit):
    surfaces = indexed(9000, 0, "x", mip_offsets=[5000]), indexed(7000, 1000, "y"), indexed(8000, 2000, "z")
    result, new = edit(surfaces, fill((1, 2, 3), "x", "z"))
    own = {*range(768), *range(5000, 5064), *range(9000, 9256), *range(2000, 2768), *range(8000, 8256)}
    assert result.out.count("exact") == 2 and changed(new) <= own
    assert (gpudec.decode(gpudec.load(new, member="x"), level=1) == (1, 2, 3, 255)).all()


def test_a_shared_clut_changes_only_when_asked(edit):
    result, new = edit([indexed(9000, 0, "x"), indexed(7000, 0, "y")], fill((1, 2, 3), "x"))
    assert "PSNR" in result.out and set() < changed(new) <= set(range(9000, 9256))


def test_a_shared_clut_is_recoloured_with_update_palette(edit):
    def recolour(folder):
        with Image.open(io.BytesIO((folder / "x.png").read_bytes())) as image:
            image.putpalette([9, 8, 7] * 256)
            image.save(folder / "x.png")

    result, new = edit([indexed(9000, 0, "x"), indexed(7000, 0, "y")], recolour, "--update-palette")
    assert "used by 1 other texture" in result.err and new == bytes([9, 8, 7] * 256) + NOISE[768:]


def test_two_edits_of_shared_texels_must_agree(edit):
    def paint_both(folder):
        paint(folder / "x.png")
        Image.fromarray(picture(folder / "y.png")[::-1]).save(folder / "y.png")

    result, new = edit([indexed(9000, 0, "x"), indexed(9016, 1000, "y")], paint_both)
    assert "are different edits" in result.err and new is None


def test_data_is_sliced_as_bytes_are_and_read_only_that_far():
    class Counting(io.BytesIO):
        def read(self, size):
            reads.append(size)
            return super().read(size)

    class Slicing(Described):
        def textures(self, data):
            rng, bounds = random.Random(0), [5, -5, 70, -70]
            for _ in range(300):
                start, step = rng.choice(bounds), rng.choice([None, 1, 2, -1, -3])
                where = slice(start, start + rng.randint(-4, 4), step)
                assert data[where] == whole[where] and data[start] == whole[start]
            assert (len(data), data[-3:], data[len(data) :]) == (len(whole), whole[-3:], b"")
            yield Surface(2, 2, "psmct32", offset=1 << 20)

    whole, reads = NOISE * 256, []
    plugin.register(Slicing())
    assert gpudec.load(Counting(whole)).to_bytes() == NOISE[:16] and sum(reads) < len(whole) / 10
