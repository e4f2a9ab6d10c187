"""The table-driven GS simulation against a naive one, written from the hardware's bit lists."""

import numpy as np
import pytest
from builders import build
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
