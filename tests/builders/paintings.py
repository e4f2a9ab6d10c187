"""Textures with something to see in them, and pictures that show them."""

import numpy as np
from PIL import Image, ImageDraw

import gpudec
from benchmarks import scenes

FLOOR, SIGN = [(90, 130), (230, 130), (320, 240), (0, 240)], [(200, 10), (300, 10), (300, 110), (200, 110)]


def painting(seed, side=64):
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(40, 216, (4, 4, 3), np.uint8)).resize((side, side))
    pen = ImageDraw.Draw(image)
    for _ in range(side // 2):
        x, y = rng.integers(side, size=2)
        corners = (rng.integers(-12, 12, (3, 2)) + np.array([x, y])).ravel().tolist()
        pen.polygon(corners, tuple(rng.integers(256, size=3).tolist()))
    return np.asarray(image.convert("RGBA"))


def as_texture(rgba):
    return gpudec.Texture.from_image(rgba, "svr", "psmct32")


def screenshot(floor, sign):
    """320x240."""
    screen = Image.new("RGB", (320, 240), "#506070")
    scenes.lay(screen, scenes.tiled(floor, 128), FLOOR)
    scenes.lay(screen, sign, SIGN)
    return screen
