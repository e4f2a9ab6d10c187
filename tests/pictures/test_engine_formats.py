"""DDS and KTX2, read back by the layouts in their specifications."""

import struct

import numpy as np
import pytest
from builders import build
from support import EXAMPLES, picture, random_textures, tree, write_tree

import gpudec


def shapes(width, height, count):
    return [(max(height >> number, 1), max(width >> number, 1), 4) for number in range(count)]


def read_dds(data):
    words = struct.unpack_from("<32I", data)
    height, width, pitch, _, count = words[3:8]
    assert data[:4] == b"DDS " and (words[1], pitch) == (124, width * 4)
    assert words[19:27] == (32, 0x41, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
    assert (words[2], words[27]) == ((0x2100F, 0x401008) if count > 1 else (0x100F, 0x1000))
    levels, start = [], 128
    for shape in shapes(width, height, count):
        levels.append(np.ndarray(shape, np.uint8, data, start))
        start += levels[-1].nbytes
    assert start == len(data)
    return levels


def read_ktx2(data):
    assert data[:12] == bytes.fromhex("AB4B5458203230BB0D0A1A0A")
    vk_format, type_size, width, height, depth, layers, faces, count, scheme, dfd, dfd_size, kvd, kvd_size = (
        struct.unpack_from("<13I", data, 12)
    )
    assert (vk_format, type_size, depth, layers, faces, scheme) == (43, 1, 0, 0, 1, 0)
    assert (dfd, kvd) == (80 + 24 * count, dfd + dfd_size)
    assert struct.unpack_from("<7I", data, dfd) == (dfd_size, 0, 0x00580002, 0x00020101, 0, 4, 0)
    assert struct.unpack_from("<16I", data, dfd + 28)[::4] == (0x00070000, 0x01070008, 0x02070010, 0x1F070018)
    levels, end = [], len(data)
    for number, shape in enumerate(shapes(width, height, count)):
        start, size, plain_size = struct.unpack_from("<3Q", data, 80 + 24 * number)
        levels.append(np.ndarray(shape, np.uint8, data, start))
        assert start % 4 == 0 and size == plain_size == levels[-1].nbytes == end - start
        end = start
    assert end == kvd + kvd_size
    return levels


READERS = {"dds": read_dds, "ktx2": read_ktx2}
each_format = pytest.mark.parametrize("suffix", READERS)


def averaged(level):
    height, width, _ = level.shape
    y, x = np.ogrid[: max(height // 2, 1), : max(width // 2, 1)]
    corners = [
        level[np.minimum(2 * y + b, height - 1), np.minimum(2 * x + a, width - 1)] for a in (0, 1) for b in (0, 1)
    ]
    return (np.sum(corners, axis=0) + 2) // 4


@each_format
def test_stored_levels_are_kept_and_the_chain_is_completed(tmp_path, suffix):
    path = tmp_path / f"a.{suffix.upper()}"
    for decoded in gpudec.Decoder("cpu").decode_many(random_textures(6, 50)):
        for stored_mips in (True, False):
            gpudec.save(decoded, path, overwrite=True, stored_mips=stored_mips)
            expected = list(decoded.levels)
            while not stored_mips and expected[-1].size > 4:
                expected.append(averaged(expected[-1]))
            levels = READERS[suffix](path.read_bytes())
            assert len(levels) == len(expected) and all(map(np.array_equal, levels, expected))
        assert suffix != "dds" or np.array_equal(picture(path), decoded)


@each_format
@pytest.mark.parametrize(("flags", "count"), [([], 8), (["--stored-mips"], 5)])
def test_export(cli, tmp_path, suffix, flags, count):
    write_tree(tmp_path, {f"gem.{suffix}": b"mine"})
    result = cli("export", EXAMPLES / "ps2", "-o", tmp_path, "--format", suffix, *flags)
    assert result.status == 0 and "9 files written, 1 existing kept" in result.out
    assert f"stage.svm/water.{suffix}" in tree(tmp_path) and (tmp_path / f"gem.{suffix}").read_bytes() == b"mine"
    levels = READERS[suffix]((tmp_path / f"bricks.{suffix}").read_bytes())
    assert len(levels) == count
    assert np.array_equal(levels[4], gpudec.decode(gpudec.load(EXAMPLES / "ps2/bricks.svr"), level=4))


def test_formats_share_a_folder(cli, tmp_path):
    source = write_tree(tmp_path / "in", {"a.svr": build.svr()})
    for suffix in ("png", "dds", "ktx2"):
        cli("export", source, "-o", tmp_path / "out", "--format", suffix, "--mips", "--indexed")
    assert tree(tmp_path / "out") == ["a.dds", "a.ktx2", "a.png"]
