"""Writes texture files from scratch. Nothing here uses gpudec."""

import random
import struct

GLIDE_BYTES = {
    "rgb332": 1, "yiq": 1, "a8": 1, "i8": 1, "ai44": 1, "p8": 1, "argb8332": 2, "ayiq8422": 2,
    "rgb565": 2, "argb1555": 2, "argb4444": 2, "ai88": 2, "ap88": 2, "argb8888": 4,
}  # fmt: skip
GLIDE_TABLE_BYTES = {"yiq": 80, "ayiq8422": 80, "p8": 1024, "ap88": 1024}
COLOUR_BITS = {8: 16, 9: 32, 10: 24}
PAGES = {4: (128, 128), 8: (128, 64), 16: (64, 64)}


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def chunk(tag, body):
    return tag + struct.pack("<I", len(body)) + body


def texel_bits(data_format, pixel_format):
    if data_format < 0x62:
        return COLOUR_BITS[pixel_format]
    return 4 if data_format & ~1 in (0x62, 0x66, 0x68) else 8


def pvrt(data_format=0x6C, pixel_format=9, width=16, height=16, levels=1, body=None, seed=0):
    if body is None:
        bits = texel_bits(data_format, pixel_format)
        sizes = [((width >> n) * (height >> n) * bits + 7) // 8 for n in range(levels)]
        palette = (COLOUR_BITS[pixel_format] // 8 << bits) * (data_format >= 0x66)
        body = noise(palette + sum(size + -size % 16 for size in sizes), seed)
    return chunk(b"PVRT", struct.pack("<BB2xHH", pixel_format, data_format, width, height) + body)


def svr(*arguments, index=7, **keywords):
    return chunk(b"GBIX", struct.pack("<I4x", index)) + pvrt(*arguments, **keywords)


def svp(entries=256, pixel_format=9, body=None, seed=0):
    body = noise(entries * COLOUR_BITS[pixel_format] // 8, seed) if body is None else body
    return chunk(b"PVPL", struct.pack("<H4xH", pixel_format, entries) + body)


def svm(*entries):
    """Each entry is a name and a PVRT chunk."""
    table = b"".join(
        struct.pack("<H28s4xI", number, name.encode("cp932"), 100 + number) for number, (name, _) in enumerate(entries)
    )
    header = struct.pack("<HH", 0x10F, len(entries)) + table
    return chunk(b"PVMH", header + bytes(-(len(header) + 8) % 16)) + b"".join(data for _, data in entries)


def glide(name="rgb565", largest=8, smallest=None, aspect=(1, 1), body=None, seed=0):
    smallest = smallest or largest
    if body is None:
        width, height = max(largest // aspect[1], 1), max(largest // aspect[0], 1)
        levels = range((largest // smallest).bit_length())
        texels = sum(max(width >> n, 1) * max(height >> n, 1) for n in levels)
        body = noise(GLIDE_TABLE_BYTES.get(name, 0) + texels * GLIDE_BYTES[name], seed)
    return f"3df v1.1\n{name}\nlod range: {smallest} {largest}\naspect ratio: {aspect[0]} {aspect[1]}\n".encode() + body


def any_texture(rng):
    """A random file of either console, and the SVP that it needs, if any."""
    seed = rng.random()
    if rng.random() < 0.4:
        largest = rng.randrange(8)
        aspect = rng.choice([(1, 1), (1, 2), (1, 4), (1, 8), (2, 1), (4, 1), (8, 1)])
        return glide(rng.choice(list(GLIDE_BYTES)), 1 << largest, 1 << rng.randint(0, largest), aspect, seed=seed), None
    data_format = rng.randrange(0x60, 0x6E)
    pixel_format = rng.choice((8, 9, 10) if data_format < 0x62 else (8, 9))
    bits = texel_bits(data_format, pixel_format)
    page = PAGES.get(bits, (64, 32))
    width, height = rng.choice([
        (page[0] * rng.choice((1, 2, 4)), page[1] * rng.choice((1, 2))),
        (page[0] * 3, page[1]),
        (1 << rng.randrange(9), 1 << rng.randrange(9)),
        (rng.randint(1, 150), rng.randint(1, 63)),
    ])  # fmt: skip
    levels = rng.randint(1, min(width, height).bit_length()) if data_format & 1 else 1
    palette = (
        svp(rng.choice((1 << bits, 32, 256)), rng.choice((8, 9)), seed=seed) if 0x62 <= data_format < 0x66 else None
    )
    return svr(data_format, pixel_format, width, height, levels, seed=seed), palette


def flat_chain(*colours, side=64):
    """A PSMCT32 texture whose levels each have one RGB colour."""
    body = b"".join(bytes([*colour, 0x80]) * (side >> number) ** 2 for number, colour in enumerate(colours))
    return svr(0x61, 9, side, side, body=body)


def flat_palette(colour):
    return svp(16, body=bytes([*colour, 0x80]) * 16)
