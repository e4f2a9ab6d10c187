"""Makes the example textures: python examples/make_textures.py [FOLDER]"""

import struct
import sys
from pathlib import Path

import numpy as np
import pictures
from pictures import Picture

import gpudec

PSMCT16, PSMCT32 = 0x08, 0x09


def chunk(tag: bytes, body: bytes) -> bytes:
    return tag + struct.pack("<I", len(body)) + body


def painted(blank: bytes, image: Picture) -> bytes:
    """gpudec encodes into a template, so each texture starts as a header and zeros."""
    texture = gpudec.load(blank)
    if texture.needs_palette:  # then the image holds indices
        grey = gpudec.Palette.grey(texture.palette_size)
        texture, image = texture.with_palette(grey), grey.colors[image]
    return texture.with_image(image, alpha="scaled").to_bytes()


def pvrt(pixel_format: int, data_format: int, image: Picture, count: int) -> bytes:
    height, width = image.shape[:2]
    colour_bits = 16 if pixel_format == PSMCT16 else 32
    bits = colour_bits if data_format < 0x62 else 4 if data_format < 0x6A else 8
    size = sum(width * height * bits >> 2 * number for number in range(count))
    size += (colour_bits << bits) * (data_format >= 0x66)
    header = struct.pack("<BB2xHH", pixel_format, data_format, width, height)
    return painted(chunk(b"PVRT", header + bytes(size // 8)), image)


def svr(index: int, pixel_format: int, data_format: int, image: Picture, count: int) -> bytes:
    return chunk(b"GBIX", struct.pack("<I4x", index)) + pvrt(pixel_format, data_format, image, count)


def svm(**entries: bytes) -> bytes:
    table = b"".join(struct.pack("<H28s", number, name.encode()) for number, name in enumerate(entries))
    header = struct.pack("<HH", 0x108, len(entries)) + table
    return chunk(b"PVMH", header + bytes(-(len(header) + 8) % 16)) + b"".join(entries.values())


def gs_colours(image: Picture) -> bytes:
    colours = image.astype(int)
    colours[..., 3] = (colours[..., 3] + 1) // 2  # to the GS, 0x80 is opaque
    return colours.astype(np.uint8).tobytes()


def svp(*parts: str) -> bytes:
    return chunk(b"PVPL", struct.pack("<H4xH", PSMCT32, 16) + gs_colours(pictures.shirt_colours(*parts)))


def glide(name: str, image: Picture) -> bytes:
    table = b""
    if name == "yiq":
        y, i, q = np.linspace(40, 245, 16), np.outer(range(4), (-10, 3, 5)), np.outer(range(4), (1, 0, -3))
        table = np.concatenate([y, i.ravel(), q.ravel()]).astype(">i2").tobytes()
    header = f"3df v1.1\n{name}\nlod range: 1 128\naspect ratio: 1 1\n".encode()
    return painted(header + table + bytes(1 << 16), image)


def tim2(indices: Picture, *cluts: Picture) -> bytes:
    """4-bit, with a 32-bit CLUT for each picture of 4x4 colours."""
    height, width = indices.shape
    texels = (indices[:, ::2] | indices[:, 1::2] << 4).tobytes()
    colours = b"".join(map(gs_colours, cluts))
    sizes = 48 + len(texels) + len(colours), len(colours), len(texels), 48
    header = struct.pack("<IIIHHxBBBHH24x", *sizes, 16 * len(cluts), 1, 3, 4, width, height)
    return struct.pack("<4sBBH8x", b"TIM2", 4, 0, 1) + header + texels + colours


def pvr(pixel_format: int, data_format: int, image: Picture, size: int) -> bytes:
    header = struct.pack("<BB2xHH", pixel_format, data_format, *image.shape[:2])
    return painted(chunk(b"GBIX", bytes(8)) + chunk(b"PVRT", header + bytes(size)), image)


def gvr(flags: int, data_format: int, image: Picture, size: int) -> bytes:
    header = struct.pack(">2xBBHH", flags, data_format, *image.shape[:2])
    return painted(chunk(b"GBIX", bytes(8)) + chunk(b"GVRT", header + bytes(size)), image)


def textures() -> dict[str, bytes]:
    liveries = ("e8b923", "b5222c", "f4ecd8"), ("c9d1d9", "1f4fa3", "f4ecd8"), ("3a3a44", "2c8a4b", "e8b923")
    return {
        "ps2/bricks.svr": svr(1, PSMCT16, 0x6B, pictures.bricks(), 5),
        "ps2/planet.svr": svr(2, PSMCT32, 0x6D, pictures.planet(), 5),
        "ps2/sunset.svr": svr(3, PSMCT16, 0x60, pictures.sunset(), 1),
        "ps2/flare.svr": svr(4, PSMCT32, 0x61, pictures.flare(), 4),
        "ps2/gem.svr": svr(5, PSMCT32, 0x68, pictures.gem(), 1),
        "ps2/shirt.svr": svr(6, PSMCT32, 0x62, pictures.shirt(), 1),
        "ps2/shirt.svp": svp("d7263d", "ffffff", "1b1b2a"),
        "ps2/shirt_away.svp": svp("2274d0", "101838", "ffd23f"),
        "ps2/shirt_keeper.svp": svp("2ec46b", "24a058", "ffffff"),
        "ps2/stage.svm": svm(
            cobbles=pvrt(PSMCT16, 0x6B, pictures.cobbles(), 4),
            planks=pvrt(PSMCT16, 0x67, pictures.planks(), 4),
            water=pvrt(PSMCT32, 0x6D, pictures.water(), 3),
        ),
        "ps2/shield.tm2": tim2(pictures.shield(), *(pictures.shirt_colours(*parts) for parts in liveries)),
        "dreamcast/dunes.pvr": pvr(1, 0x04, pictures.dunes(), 2048 + 5464),  # RGB565, VQ with mips
        "dreamcast/ring.pvr": pvr(2, 0x01, pictures.ring(), 128 * 128 * 2),  # ARGB4444, twiddled
        "gamecube/ice.gvr": gvr(0x01, 0x0E, pictures.ice(), 11008),  # CMPR with mips
        "gamecube/leaf.gvr": gvr(0x28, 0x09, pictures.leaf(), 512 + 128 * 128),  # C8 with an RGB5A3 palette
        "glide/marble.3df": glide("yiq", pictures.marble()),
        "glide/lava.3df": glide("rgb565", pictures.lava()),
        "glide/stained_glass.3df": glide("p8", pictures.stained_glass()),
        "glide/smoke.3df": glide("ai88", pictures.smoke()),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "textures"
    for name, data in textures().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
