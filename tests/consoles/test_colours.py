"""Literal values for every row of the format table, which both backends share."""

import struct

import numpy as np
import pytest
from builders import build

import gpudec

PALETTE = b"".join(bytes([0x55, n, n ^ 0xFF, n // 2]) for n in range(256))
# Y is 16 n, with junk above its byte. I3 is (-256, 255, 10), I0 is (1, 2, 3), Q2 is (-1, 100, -20).
YIQ = struct.pack(
    ">40H",
    *(0xAB00 | 16 * n for n in range(16)),
    1,
    2,
    3,
    *[0] * 6,
    0x100,
    0xFEFF,
    10,
    *[0] * 6,
    0x1FF,
    100,
    0xFFEC,
    0,
    0,
    0,
)


def colours(decoder, data, alpha="scaled"):
    return [tuple(texel) for texel in decoder.decode(gpudec.load(data), alpha=alpha).levels[0].reshape(-1, 4).tolist()]


@pytest.mark.parametrize(
    ("name", "body", "rgba"),
    [
        ("rgb332", b"\xa9", (182, 73, 85, 255)),
        ("a8", b"\x42", (66, 66, 66, 66)),
        ("i8", b"\x42", (66, 66, 66, 255)),
        ("ai44", b"\x3c", (204, 204, 204, 51)),
        ("p8", PALETTE + b"\x0a", (10, 245, 5, 255)),
        ("yiq", YIQ + b"\x8e", (0, 255, 118, 255)),
        ("ayiq8422", YIQ + b"\x21\x12", (16, 118, 0, 33)),
        ("argb8332", b"\x80\xa9", (182, 73, 85, 128)),
        ("rgb565", b"\x49\xe4", (74, 60, 33, 255)),
        ("argb1555", b"\x44\x3f", (140, 8, 255, 0)),
        ("argb4444", b"\x12\x3f", (34, 51, 255, 17)),
        ("ai88", b"\x10\x20", (32, 32, 32, 16)),
        ("ap88", PALETTE + b"\x77\x0a", (10, 245, 5, 119)),
        ("argb8888", b"\x01\x02\x03\x04", (2, 3, 4, 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_glide_texel(decoder, name, body, rgba):
    assert colours(decoder, build.glide(name, 1, body=body)) == [rgba]


@pytest.mark.parametrize(
    ("pixel_format", "body", "alpha", "rgba"),
    [
        (8, b"\x3f\xc4", "scaled", (255, 8, 140, 255)),
        (8, b"\x3f\x44", "scaled", (255, 8, 140, 0)),
        (8, b"\x3f\x44", "opaque", (255, 8, 140, 255)),
        (9, b"\x01\x02\x03\x40", "scaled", (1, 2, 3, 127)),
        (9, b"\x01\x02\x03\x80", "auto", (1, 2, 3, 255)),
        (9, b"\x01\x02\x03\xc0", "scaled", (1, 2, 3, 255)),
        (9, b"\x01\x02\x03\xc0", "raw", (1, 2, 3, 192)),
        (9, b"\x01\x02\x03\x00", "auto", (1, 2, 3, 0)),
        (10, b"\x01\x02\x03", "scaled", (1, 2, 3, 255)),
    ],
)
def test_ps2_texel(decoder, pixel_format, body, alpha, rgba):
    assert colours(decoder, build.svr(0x60, pixel_format, 1, 1, body=body), alpha) == [rgba]


def counting_palette(entries):
    return b"".join(bytes([n, 0, 0, 0x80]) for n in range(entries))


def test_the_low_nibble_is_the_first_texel(decoder):
    data = build.svr(0x68, 9, 3, 1, body=counting_palette(16) + b"\x91\x0c")
    assert [red for red, *_ in colours(decoder, data)] == [1, 9, 12]


def test_csm1_exchanges_bits_3_and_4(decoder):
    data = build.svr(0x6C, 9, 5, 1, body=counting_palette(256) + bytes([7, 8, 16, 24, 0xEF]))
    assert [red for red, *_ in colours(decoder, data)] == [7, 16, 8, 24, 0xF7]


def test_eight_bit_texture_with_32_entries(decoder):
    texture = gpudec.load(build.svr(0x64, 9, 3, 1, body=bytes([8, 31, 32])))
    decoded = decoder.decode(texture.with_palette(gpudec.load_palette(build.svp(32, body=counting_palette(32)))))
    assert decoded.levels[0].tolist() == [[[16, 0, 0, 255], [31, 0, 0, 255], [0, 0, 0, 0]]]


@pytest.mark.parametrize(("data_format", "entries"), [(0x62, 16), (0x62, 32), (0x62, 256), (0x64, 256)])
def test_a_picture_is_its_palette_at_its_indices(decoder, data_format, entries):
    texture = gpudec.load(build.svr(data_format)).with_palette(gpudec.load_palette(build.svp(entries)))
    assert np.array_equal(decoder.decode(texture).levels[0], texture.palette.colors[texture.indices()])


@pytest.mark.parametrize(
    ("name", "body", "applied"),
    [
        ("argb1555", b"\x7f\xff" * 4 + b"\xff\xff", "opaque"),  # only level 0 counts
        ("argb1555", b"\x7f\xff" * 3 + b"\x80\x00" * 2, "scaled"),
        ("ai44", b"\x0f" * 5, "opaque"),
        ("ai44", b"\x0f\x0f\x10\x0f\x0f", "scaled"),
        ("argb8888", b"\x00\xff\xff\xff" * 5, "opaque"),
        ("a8", bytes(5), "scaled"),
        ("rgb565", bytes(10), "scaled"),
    ],
)
def test_auto_alpha(decoder, name, body, applied):
    texture = gpudec.load(build.glide(name, 2, 1, body=body))
    decoded = decoder.decode(texture)
    assert decoded.alpha == applied
    assert np.array_equal(decoded.levels[0], gpudec.decode(texture, alpha=applied))
    assert applied != "opaque" or all(level[..., 3].min() == 255 for level in decoded.levels)
