"""Writes TIM2, Dreamcast and GameCube files from scratch, filled with noise. Nothing here uses gpudec."""

import struct
from itertools import groupby

from builders.build import chunk, noise

TIM2_BITS = {1: 16, 2: 24, 3: 32, 4: 4, 5: 8}
GX_TILES = {
    0: (8, 8),
    1: (8, 4),
    2: (8, 4),
    3: (4, 4),
    4: (4, 4),
    5: (4, 4),
    6: (4, 4),
    8: (8, 8),
    9: (8, 4),
    14: (8, 8),
}


def tim2_picture(image_type=5, width=16, height=16, levels=1, clut_type=3, cluts=1, seed=0, body=None):
    bits = TIM2_BITS[image_type]
    sizes = [(max(width >> n, 1) * max(height >> n, 1) * bits + 127) // 128 * 16 for n in range(levels)]
    mips = bytes(16) + struct.pack(f"<{levels}I", *sizes) + bytes(-4 * levels % 16) if levels > 1 else b""
    colours = cluts << bits if bits <= 8 else 0
    clut_size = colours * TIM2_BITS[clut_type & 0x3F] // 8
    size = 48 + len(mips)
    fields = size + sum(sizes) + clut_size, clut_size, sum(sizes), size, colours, levels, clut_type, image_type
    body = noise(sum(sizes) + clut_size, seed) if body is None else body
    return struct.pack("<IIIHHxBBBHH24x", *fields, width, height) + mips + body


def tim2_palette(image_type=5, colours=256, clut_type=3, seed=0):
    size = colours * TIM2_BITS[clut_type & 0x3F] // 8
    return struct.pack("<IIIHH2xBB28x", 48 + size, size, 0, 48, colours, clut_type, image_type) + noise(size, seed)


def tim2(*pictures, magic=b"TIM2"):
    return struct.pack("<4sBBH8x", magic, 4, 0, len(pictures)) + b"".join(pictures)


def pvrt(data_format=1, pixel_format=1, width=16, height=16, seed=0, body=None):
    if body is None:
        texels = width * height
        with_mips = texels + texels // 3
        if data_format in (3, 4, 0x10, 0x11):
            entries = {0x10: {32: 32, 64: 128}, 0x11: {32: 64}}.get(data_format, {}).get(width, 256)
            entries = 16 if data_format >= 0x10 and width <= 16 else entries
            size = entries * 8 + (with_mips // 4 + 1 if data_format in (4, 0x11) else texels // 4)
        else:
            bits = {5: 4, 6: 4, 7: 8, 8: 8, 0x0E: 32}.get(data_format, 32 if pixel_format == 6 else 16)
            size = {2: with_mips + 1, 6: with_mips + 3, 8: with_mips + 3, 0x12: with_mips + 3}.get(data_format, texels)
            size = size * bits // 8
        body = noise(size, seed)
    return chunk(b"PVRT", struct.pack("<BB2xHH", pixel_format, data_format, width, height) + body)


def gvrt(data_format=14, width=16, height=16, flags=0, seed=0, body=None):
    if body is None:
        tile_width, tile_height = GX_TILES[data_format]
        size = {8: 32, 9: 512}.get(data_format, 0) if flags & 8 else 0
        for n in range(max(width, height).bit_length() if flags & 1 else 1):
            tiles = -(-max(width >> n, 1) // tile_width) * -(-max(height >> n, 1) // tile_height)
            size += tiles * (64 if data_format == 6 else 32)
        body = noise(size, seed)
    return chunk(b"GVRT", struct.pack(">2xBBHH", flags, data_format, width, height) + body)


def indexed(texture_chunk):
    return chunk(b"GBIX", bytes(8)) + texture_chunk


def pvp(entries=256, pixel_format=2, seed=0):
    body = noise(entries * (4 if pixel_format >= 6 else 2), seed)
    return chunk(b"PVPL", struct.pack("<H4xH", pixel_format, entries) + body)


def gvp(entries=256, entry_type=2, seed=0):
    return chunk(
        b"GVPL", struct.pack(">H4xH", entry_type, entries) + noise(entries * (4 if entry_type == 6 else 2), seed)
    )


def gvm(*entries):
    table = b"".join(struct.pack(">H28s", number, name.encode()) for number, (name, _) in enumerate(entries))
    return chunk(b"GVMH", struct.pack(">HH", 8, len(entries)) + table) + b"".join(data for _, data in entries)


def pvz(pvr):
    """Of a 16-bit PVR with a GBIX chunk."""
    runs = [(texel, len(list(run))) for texel, run in groupby(pvr[at : at + 2] for at in range(32, len(pvr), 2))]
    packed = (texel + bytes([min(length - done, 256) - 1]) for texel, length in runs for done in range(0, length, 256))
    return struct.pack("<I", len(pvr)) + pvr[:32] + b"".join(packed)


def any_texture(rng):
    """A random file, the palette file that it needs if any, and its swizzle."""
    return rng.choice((_any_tim2, _any_swizzled_tim2, _any_pvr, _any_gvr))(rng, rng.random())


def _any_tim2(rng, seed):
    clut_type = rng.choice((1, 2, 3)) | rng.choice((0, 0x40, 0x80))
    sides = rng.randint(1, 150), rng.randint(1, 70)
    return tim2(tim2_picture(rng.randint(1, 5), *sides, rng.randint(1, 7), clut_type, 2, seed)), None, "none"


def _any_swizzled_tim2(rng, seed):
    small_or_pages = (32, 96, 128, 256, 384), (16, 48, 128, 256)
    swizzle, image_type, widths, heights = rng.choice([
        ("ct32", 5, (16, 48, 128, 144), (4, 12, 64, 68)),
        ("ct16", 4, (16, 48, 128, 272), (4, 20, 128, 132)),
        ("ct32", 4, *small_or_pages),
        ("ct32t", 4, *small_or_pages),
        ("ct32", 1, (16, 48, 64), (8, 24, 64)),
        ("ct32", 1, (64, 128), (64, 128)),
        ("psp", rng.randint(1, 5), (32, 96, 160), (8, 24, 72)),
    ])  # fmt: skip
    picture = tim2_picture(image_type, rng.choice(widths), rng.choice(heights), rng.randint(1, 4), seed=seed)
    return tim2(picture), None, swizzle


def _any_pvr(rng, seed):
    data_format = rng.choice((1, 2, 3, 4, 5, 6, 7, 8, 9, 0x0B, 0x0D, 0x0E, 0x10, 0x11, 0x12))
    pixel_format = rng.randrange(6 if data_format in (3, 4, 0x10, 0x11) else 7)
    width = height = 4 << rng.randrange(7)
    if data_format in (3, 5, 7, 0x0D):
        height = 4 << rng.randrange(7)
    elif data_format in (9, 0x0B, 0x0E):
        width, height = 2 * rng.randint(10, 70), rng.randint(1, 70)
    palette = pvp(rng.choice((40, 256, 1024)), rng.choice((0, 1, 2, 6)), seed) if 5 <= data_format <= 8 else None
    return indexed(pvrt(data_format, pixel_format, width, height, seed)), palette, "none"


def _any_gvr(rng, seed):
    data_format, flags = rng.choice(list(GX_TILES)), rng.choice((0, 1, 8, 9)) | rng.randrange(3) << 4
    width, height = rng.choice(
        [(1 << rng.randrange(9), 1 << rng.randrange(9)), (rng.randint(1, 150), rng.randint(1, 150))]
    )
    palette = gvp(256, (0, 1, 2, 6)[rng.randrange(4)], seed) if data_format in (8, 9) and not flags & 8 else None
    return indexed(gvrt(data_format, width, height, flags, seed)), palette, "none"
