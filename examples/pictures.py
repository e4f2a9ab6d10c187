"""The procedural pictures behind the example textures. Each function returns RGBA bytes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Field: TypeAlias = NDArray[np.floating]
Picture: TypeAlias = NDArray[np.uint8]


def grid(width: int, height: int | None = None) -> tuple[Field, Field]:
    """x and y of every texel's centre, from 0 to 1."""
    height = height or width
    y, x = np.mgrid[:height, :width] + 0.5
    return x / width, y / height


def noise(size: int, seed: int, roughness: float = 1.6) -> Field:
    """Tiling fractal noise from 0 to 1."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2))
    white = np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size)))
    field = np.fft.ifft2(white / np.maximum(frequency, 2) ** roughness).real
    return np.asarray((field - field.min()) / np.ptp(field))


def ramp(field: Field, *colours: str) -> Field:
    stops = np.array([list(bytes.fromhex(colour)) for colour in colours])
    return np.stack([np.interp(field, np.linspace(0, 1, len(stops)), channel) for channel in stops.T], axis=-1)


def picture(rgb: Field, light: Field | float = 1.0, alpha: Field | float = 1.0) -> Picture:
    opacity = np.broadcast_to(alpha, rgb.shape[:2]) * 255
    return np.dstack([rgb * np.asarray(light)[..., None], opacity]).round().clip(0, 255).astype(np.uint8)


def cells(size: int, count: int, seed: int) -> tuple[Field, Field]:
    """A tiling Voronoi pattern: a number from 0 to 1 for each cell, and the distance to its edge."""
    points = np.random.default_rng(seed).random((count, 2))
    apart = np.abs(np.dstack(grid(size))[:, :, None] - points)
    distance = np.linalg.norm(np.minimum(apart, 1 - apart), axis=-1)
    nearest = np.sort(distance)
    return distance.argmin(-1) / count, nearest[..., 1] - nearest[..., 0]


def bricks() -> Picture:
    x, y = grid(128)
    row = np.floor(y * 8)
    across, down = (x * 4 + row / 2) % 4, y * 8 % 1
    edge = np.minimum(np.minimum(across % 1, 1 - across % 1) * 2, np.minimum(down, 1 - down))
    tone = np.random.default_rng(1).random((8, 4))[row.astype(int), across.astype(int)]
    clay = ramp(tone * 0.6 + noise(128, 2, 1.1) * 0.4, "5c2218", "a8452a", "d98a55")
    rgb = np.where(edge[..., None] < 0.07, ramp(noise(128, 3, 0.8), "7d776c", "cfc6b2"), clay)
    return picture(rgb, np.where(edge < 0.07, 0.85, 1.15 - down * 0.3))


def planet() -> Picture:
    x, y = (axis * 2.2 - 1.1 for axis in grid(256))
    radius = np.hypot(x, y)
    z = np.sqrt((1 - radius**2).clip(0))
    bulge = 0.5 / (0.65 + z)
    u, v = (((axis * bulge + 0.5) * 256).astype(int) % 256 for axis in (x, y))
    ground = ramp(noise(256, 11)[v, u], "071d49", "0d3a7a", "14589e", "2f8fc0", "4f9a48", "2f6b33", "9a8557", "ffffff")
    cloud = (noise(256, 5, 1.45)[v, u] * 4 - 2.2).clip(0, 1)[..., None]
    lit = (ground + (255 - ground) * cloud) * (0.75 * z - 0.45 * x - 0.4 * y + 0.2).clip(0.1, 1.1)[..., None]
    haze = ((radius - 0.85) / 0.2).clip(0, 1)[..., None] ** 2
    return picture(lit + ((110, 175, 255) - lit) * haze, alpha=((1.09 - radius) / 0.1).clip(0, 1) ** 2)


def sunset() -> Picture:
    x, y = grid(256, 128)
    sun = np.hypot((x - 0.62) * 2, y - 0.52)
    rgb = ramp(y * 1.3 + 0.25 * np.exp(-sun * 4), "1b1450", "7a2a80", "f0577a", "ffb257")
    rgb[sun < 0.14] = 255, 240, 190
    for number, colour in enumerate([(150, 62, 110), (88, 38, 96), (36, 20, 62)]):
        rgb[y > 0.42 + 0.15 * number + 0.36 * noise(256, 20 + number)[0]] = colour
    return picture(rgb)


def flare() -> Picture:
    x, y = (axis * 2 - 1 for axis in grid(64))
    radius = np.hypot(x, y)
    rays = np.abs(np.cos(np.arctan2(y, x) * 4)) ** 8
    glow = (np.exp(-radius * (4.5 - 2.6 * rays)) * 2.4 * (1 - radius)).clip(0, 1)
    return picture(ramp(glow, "ff4a10", "ffb830", "fffbe8"), alpha=glow**0.7)


def gem() -> Picture:
    x, y = (axis * 2 - 1 for axis in grid(64))
    facet = np.round(np.arctan2(y, x) / (np.pi / 4)) * np.pi / 4
    reach = x * np.cos(facet) + y * np.sin(facet)
    light = np.where(reach < 0.42, 0.7, 0.5 + np.cos(facet + 2.2) * np.where(reach < 0.68, 0.3, 0.48))
    return picture(ramp(light, "03332b", "0fa36b", "c4ffe0"), alpha=(reach < 0.9) * 1.0)


def planks() -> Picture:
    x, _ = grid(128)
    grain = (x * 22 + noise(128, 7, 2.4) * 5 + np.floor(x * 4) * 0.37) % 1
    rgb = ramp(grain * 0.45 + noise(128, 8, 0.9) * 0.55, "4d2c14", "9a6430", "d2a05c")
    return picture(rgb, np.where(x * 4 % 1 < 0.05, 0.4, 1.0))


def cobbles() -> Picture:
    stone, edge = cells(128, 28, 4)
    rgb = ramp(stone * 0.5 + noise(128, 9, 1.0) * 0.5, "4a5058", "8b9096", "c9c2b0")
    return picture(rgb, (0.3 + edge * 22).clip(0, 1) + edge)


def water() -> Picture:
    _, edge = cells(64, 14, 6)
    return picture(ramp(np.exp(-edge * 22) * 0.7 + noise(64, 10) * 0.35, "06467e", "1a9cc7", "d8fbff"))


def marble() -> Picture:
    x, y = grid(128)
    veins = np.abs(np.sin((x + y) * 2 * np.pi + noise(128, 12) * 9)) ** 0.4
    return picture(ramp(veins, "1d3a44", "6f9a9a", "f4f1e6"))


def lava() -> Picture:
    _, edge = cells(128, 20, 13)
    heat = np.exp(-edge * 18) * 0.75 + noise(128, 14, 1.3) * 0.4
    return picture(ramp(heat, "0d0506", "35100c", "b0220a", "ff8a12", "fff2a0"))


def stained_glass() -> Picture:
    pane, edge = cells(128, 36, 15)
    rgb = ramp(pane, "d7263d", "f49d37", "ffe066", "2ec4b6", "2274d0", "8e44c9")
    return picture(rgb, (edge * 90 - 0.6).clip(0.08, 1) * (0.7 + noise(128, 16) * 0.5))


def smoke() -> Picture:
    x, y = (axis * 2 - 1 for axis in grid(128))
    puff = noise(128, 17)
    return picture(ramp(puff * 0.7 - y * 0.25 + 0.2, "606060", "ffffff"), alpha=(puff + 0.35 - np.hypot(x, y)) * 3)


def shirt() -> Picture:
    """Indices, not colours: four parts in four shades each. 0 is the background."""
    x, y = grid(128)
    side = np.abs(x - 0.5)
    body = (side < 0.25) & (y > 0.1 + side * 0.25) & (y < 0.92)
    sleeve = (side >= 0.25) & (y > side * 0.9 - 0.062) & (y < side * 0.6 + 0.28) & (side + y * 0.55 < 0.655)
    neck = np.hypot(side, y - 0.09)
    part = np.where(body, 1 + (np.floor(side * 14 + 0.5) % 2), 0) + sleeve
    part[(part > 0) & ((neck < 0.135) | (sleeve & (side + y * 0.55 > 0.615)))] = 3
    part[neck < 0.095] = 0
    shade = (noise(128, 18, 2.2) * 2.6 + 1.6 - side * 3).clip(0, 3).astype(int)
    return np.where(part > 0, part * 4 + shade, 0).astype(np.uint8)


def shirt_colours(*parts: str) -> Picture:
    """A palette for `shirt` or `shield`, as a picture of 4x4."""
    rgb = np.array([list(bytes.fromhex(colour)) for colour in ("000000", *parts)], float)[:, None].repeat(4, axis=1)
    return picture(rgb, np.tile(np.linspace(0.79, 1, 4), (4, 1)), np.arange(4.0).clip(0, 1)[:, None])


def shield() -> Picture:
    """Indices, as for `shirt`: a rim, a field and a chevron."""
    x, y = grid(128)
    side = np.abs(x - 0.5)
    outline = np.maximum(side / 0.4 + ((y - 0.45).clip(0) / 0.5) ** 2, (0.45 - y) / 0.38)
    part = np.where(outline > 0.86, 1, np.where(np.abs(y - side * 0.9 - 0.33) < 0.08, 3, 2))
    shade = (3.6 - x * 1.6 - y + noise(128, 21, 1.2) - 0.5).clip(0, 3).astype(int)
    return np.where(outline < 1, part * 4 + shade, 0).astype(np.uint8)


def dunes() -> Picture:
    x, y = grid(128)
    phase = (y * 5 + x + noise(128, 22, 2.6) * 1.8) % 1
    slope = np.where(phase < 0.75, phase / 0.75, (1 - phase) / 0.25)
    return picture(ramp(slope * 0.85 + noise(128, 23, 0.6) * 0.15, "8a4f24", "d9974a", "f7d89a"))


def ring() -> Picture:
    x, y = (axis * 2 - 1 for axis in grid(128))
    across = (np.hypot(x, y) - 0.68) / 0.2
    bulge = np.sqrt((1 - across**2).clip(0))
    light = bulge * 0.65 - across * (x + y) * 0.4
    return picture(ramp(light, "6b3c00", "e09a10", "ffe066", "ffffff"), alpha=((1 - np.abs(across)) * 12).clip(0, 1))


def ice() -> Picture:
    tone, edge = cells(128, 14, 24)
    return picture(ramp(tone * 0.25 + noise(128, 25) * 0.35 + np.exp(-edge * 70) * 0.6, "1d5d8f", "6fc3e8", "ffffff"))


def leaf() -> Picture:
    x, y = (axis * 2 - 1 for axis in grid(128))
    along, across = (x - y) / 2**0.5, (x + y) / 2**0.5
    room = 0.5 * np.cos(along.clip(-1.1, 1.1) / 2.2 * np.pi) * (1 - along * 0.25) - np.abs(across)
    is_vein = (np.abs(across) < 0.018) | ((along - np.abs(across) * 1.2) * 4 % 1 < 0.09)
    green = ramp(noise(128, 26) * 0.5 + room * 0.6 + is_vein * 0.35, "14501f", "3f9b35", "c3e876")
    return picture(green, alpha=(room * 50).clip(0, 1))
