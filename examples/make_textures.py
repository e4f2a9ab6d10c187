"""Makes the example textures: python examples/make_textures.py [FOLDER]"""

import struct
import sys
from pathlib import Path

import numpy as np
import pictures
from pictures import Picture
from PIL import Image

PSMCT16, PSMCT32 = 0x08, 0x09


def chunk(tag: bytes, body: bytes) -> bytes:
    return tag + struct.pack("<I", len(body)) + body


def mips(image: Picture, count: int) -> list[Image.Image]:
    return [Image.fromarray(image).reduce(1 << number) for number in range(count)]


def gs_colours(rgba: Picture, pixel_format: int) -> np.ndarray:
    r, g, b, a = np.moveaxis(rgba.astype("<u4"), -1, 0)
    if pixel_format == PSMCT16:
        return np.asarray(r >> 3 | g >> 3 << 5 | b >> 3 << 10 | a >> 7 << 15, "<u2")
    return np.asarray(r | g << 8 | b << 16 | (a + 1) >> 1 << 24)


def gs_level(values: np.ndarray, bits: int) -> bytes:
    from gpudec._cpu.gs_memory import stored_positions
    from gpudec._model.pixel_format import GS_PAGE

    for mode, (width, height) in GS_PAGE.items():
        if mode.bits == bits and values.shape[1] >= width and values.shape[0] >= height:
            order = stored_positions(mode, values.shape[1]).argsort()
            values = values.reshape(-1, len(order))[:, order]
    flat = values.ravel()
    return bytes((flat[::2] | flat[1::2] << 4 if bits == 4 else flat).tobytes())


def quantised(image: Picture, entries: int, count: int) -> tuple[Picture, list[np.ndarray]]:
    palette = np.array(Image.fromarray(image).quantize(entries).getpalette("RGBA"), np.uint8).reshape(-1, 4)
    palette = np.resize(palette, (entries, 4))
    return palette, [nearest(level, palette) for level in mips(image, count)]


def nearest(level: Image.Image, palette: np.ndarray) -> np.ndarray:
    return np.asarray(((np.asarray(level, int)[:, :, None] - palette) ** 2).sum(-1).argmin(-1), np.uint8)


def pvrt(pixel_format: int, data_format: int, image: Picture, count: int) -> bytes:
    if data_format < 0x62:
        levels = [gs_colours(np.asarray(level), pixel_format) for level in mips(image, count)]
        bits, body = levels[0].itemsize * 8, b""
    elif data_format < 0x66:
        bits, levels, body = 4, [image], b""
    else:
        bits = 4 if data_format < 0x6A else 8
        palette, levels = quantised(image, 1 << bits, count)
        stored = palette if bits == 4 else palette.reshape(8, 2, 2, 8, 4).swapaxes(1, 2)
        body = gs_colours(stored, pixel_format).tobytes()
    header = struct.pack("<BB2xHH", pixel_format, data_format, image.shape[1], image.shape[0])
    return chunk(b"PVRT", header + body + b"".join(gs_level(level, bits) for level in levels))


def svr(index: int, pixel_format: int, data_format: int, image: Picture, count: int) -> bytes:
    return chunk(b"GBIX", struct.pack("<I4x", index)) + pvrt(pixel_format, data_format, image, count)


def svm(**entries: bytes) -> bytes:
    table = b"".join(struct.pack("<H28s", number, name.encode()) for number, name in enumerate(entries))
    header = struct.pack("<HH", 0x108, len(entries)) + table
    return chunk(b"PVMH", header + bytes(-(len(header) + 8) % 16)) + b"".join(entries.values())


def svp(*parts: str) -> bytes:
    return chunk(b"PVPL", struct.pack("<H4xH", PSMCT32, 16) + gs_colours(pictures.shirt_colours(*parts), 9).tobytes())


def glide(name: str, image: Picture) -> bytes:
    body, levels = b"", mips(image, 8)
    r, g, b, a = np.concatenate([np.asarray(level, int).reshape(-1, 4) for level in levels]).T
    if name == "yiq":
        y, i, q = np.linspace(40, 245, 16), np.outer(range(4), (-10, 3, 5)), np.outer(range(4), (1, 0, -3))
        body = np.concatenate([y, i.ravel(), q.ravel()]).astype(">i2").tobytes()
        rgb = (y[:, None, None, None] + i[:, None] + q).reshape(256, 3)
        texels = b"".join(nearest(level.convert("RGB"), rgb).tobytes() for level in levels)
    elif name == "p8":
        palette, indices = quantised(image, 256, 8)
        body, texels = np.roll(palette, 1, 1).tobytes(), b"".join(level.tobytes() for level in indices)
    else:
        texels = (r >> 3 << 11 | g >> 2 << 5 | b >> 3 if name == "rgb565" else a << 8 | r).astype(">u2").tobytes()
    return f"3df v1.1\n{name}\nlod range: 1 128\naspect ratio: 1 1\n".encode() + body + texels


def textures() -> dict[str, bytes]:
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
