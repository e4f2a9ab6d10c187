"""The table-driven GS simulation against a naive one, written from the hardware's bit lists."""

import numpy as np
import pytest
from builders import build, consoles
from support import or_grey

import gpudec

# Page size, block size, then the bits of: block in page, word in block, texel in word.
MODES = {
    32: ((64, 32), (8, 8), "X2 Y1 X1 Y0 X0", "y2 y1 x2 x1 y0 x0", ""),
    16: ((64, 64), (16, 8), "Y2 X1 Y1 X0 Y0", "y2 y1 x2 x1 y0 x0", "x3"),
    8: ((128, 64), (16, 16), "X2 Y1 X1 Y0 X0", "y3 y2 x2^y1^y2 x1 y0 x0", "x3 y1"),
    4: ((128, 128), (32, 16), "Y2 X1 Y1 X0 Y0", "y3 y2 x2^y1^y2 x1 y0 x0", "x4 x3 y1"),
}


def addresses(bits, width, height):
    page, block, *lists = MODES[bits]
    y, x = np.mgrid[:height, :width]
    axes = {"x": x, "y": y, "X": x // block[0], "Y": y // block[1]}
    address = y // page[1] * (width // page[0]) + x // page[0]
    for term in " ".join(lists).split():
        address = address * 2 + sum(axes[axis] >> int(number) & 1 for axis, number in term.split("^")) % 2
    return address


@pytest.mark.parametrize(("bits", "data_format"), [(16, 0x60), (8, 0x64), (4, 0x62)])
@pytest.mark.parametrize("pages", [(1, 1), (3, 1), (1, 3), (2, 2)])
def test_upload_then_read(decoder, bits, data_format, pages):
    width, height = (side * count for side, count in zip(MODES[bits][0], pages, strict=True))
    stored = build.noise(width * height * bits // 8)
    memory = np.zeros(len(stored) // 4, "<u4")
    memory[addresses(32, 64 * pages[0], 32 * pages[1]).ravel()] = np.frombuffer(stored, "<u4")
    word, lane = np.divmod(addresses(bits, width, height), 32 // bits)
    values = memory[word] >> lane * bits & (1 << bits) - 1

    texture = or_grey(gpudec.load(build.svr(data_format, 8, width, height, body=stored)))
    rgba = decoder.decode(texture).levels[0].astype(int)
    if bits == 16:
        assert np.array_equal((rgba >> [3, 3, 3, 7] << [0, 5, 10, 15]).sum(axis=2), values)
    else:
        assert np.array_equal(rgba[..., 0], values * 255 // (texture.palette_size - 1))
        assert np.array_equal(texture.indices(), values)


def folded(swizzle, bits, w, h):
    """Each texel's position in the file, by the closed formulas of other people's unswizzlers."""
    y, x = np.mgrid[:h, :w]
    c, r = (x & 7) ^ ((y >> 1 ^ y >> 2) & 1) << 2, 2 * (y >> 2) + (y & 1)
    if swizzle == "psp":
        byte, row = x * bits // 8, w * bits // 8
        return ((y >> 3) * 8 * row + (byte >> 4) * 128 + (y & 7) * 16 + (byte & 15)) * 8 // bits + x % (8 // bits)
    if bits == 8 or swizzle == "ct16":
        return (r * (w // 2) + 8 * (x >> 4) + c) * 4 + (x >> 2 & 2 | y >> 1 & 1)
    if bits == 16:
        row = (y >> 6) * 32 + (x >> 4 & 3) * 8 + (y & 7)
        return (row * h + (y & 56) + (x & 7)) * 2 + (x >> 3 & 1)
    a, b, lane = min(w, 128), min(h, 128), x >> 2 & 6 | y >> 1 & 1
    u, v, page = 8 * (y >> 4 & 7) + c, 8 * (x >> 5 & 3) + (r & 7), (y >> 7) * (w // a) + (x >> 7)
    if swizzle == "ct32":
        return (((y >> 7) * a // 4 + v) * (w // a * b // 2) + (x >> 7) * b // 2 + u) * 8 + lane
    return ((page // (h // b) * 32 + v) * (h // 2) + page % (h // b) * 64 + u) * 8 + lane


@pytest.mark.parametrize(
    ("swizzle", "bits", "sizes"),
    [
        ("ct32", 8, [(16, 4), (144, 68), (32, 32)]),
        ("ct16", 4, [(32, 16), (96, 20), (256, 128)]),
        ("ct32", 4, [(32, 16), (32, 128), (256, 64), (96, 256)]),
        ("ct32t", 4, [(64, 32), (128, 256), (256, 128), (256, 64), (384, 256)]),
        ("ct32", 16, [(16, 16), (32, 64), (64, 8)]),
        ("psp", 4, [(64, 16)]),
        ("psp", 8, [(48, 24)]),
    ],
)
def test_swizzles_under_a_page(decoder, swizzle, bits, sizes):
    for width, height in sizes:
        plain = gpudec.load(consoles.tim2(consoles.tim2_picture({4: 4, 8: 5, 16: 1}[bits], width, height)))
        in_file_order = gpudec.decode(plain, alpha="raw").reshape(-1, 4)
        decoded = decoder.decode(plain.with_swizzle(swizzle), alpha="raw").levels[0]
        assert np.array_equal(decoded, in_file_order[folded(swizzle, bits, width, height)])
