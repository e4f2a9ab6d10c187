"""Made-up screenshots, with the textures that each shows. Nothing in them is skinned or has a second texture."""

import io
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Pixels: TypeAlias = NDArray[np.uint8]
Quad: TypeAlias = Sequence[tuple[float, float]]  # clockwise from the texture's top left


def is_worth_showing(rgba: Pixels) -> bool:
    """Of some size, opaque, and with something to see in each quarter."""
    height, width, _ = rgba.shape
    if min(height, width) < 64 or rgba[..., 3].mean() <= 240:
        return False
    quarters = rgba[: height // 2 * 2, : width // 2 * 2, :3].mean(axis=2).reshape(2, height // 2, 2, width // 2)
    return bool(quarters.std(axis=(1, 3)).min() > 12)


def lay(screen: Image.Image, rgba: Pixels, quad: Quad) -> None:
    """In perspective, and blended by its alpha."""
    height, width, _ = rgba.shape
    x, y = np.array(quad, float).T
    u, v = np.array([0, width, width, 0]), np.array([0, 0, height, height])
    points, nothing = np.column_stack([x, y, np.ones(4)]), np.zeros((4, 3))
    equations = np.block(
        [[points, nothing, -u[:, None] * points[:, :2]], [nothing, points, -v[:, None] * points[:, :2]]]
    )
    mapping = np.linalg.solve(equations, np.concatenate([u, v])).tolist()
    drawn = Image.fromarray(rgba).transform(
        screen.size, Image.Transform.PERSPECTIVE, mapping, Image.Resampling.BILINEAR
    )
    screen.paste(drawn, mask=drawn)


def tiled(rgba: Pixels, side: int) -> Pixels:
    height, width, _ = rgba.shape
    return np.tile(rgba, (max(side // height, 1), max(side // width, 1), 1))[:side, :side]


def part(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    """About half of each side: turned, perhaps mirrored, and enlarged."""
    rgb = textures[0][..., :3]
    height, width = (max(int(side * rng.uniform(1 / 3, 2 / 3)), 40) for side in rgb.shape[:2])
    top, left = rng.integers(len(rgb) - height + 1), rng.integers(rgb.shape[1] - width + 1)
    turned = np.rot90(rgb[top : top + height, left : left + width], int(rng.integers(4)))
    crop = Image.fromarray(turned[:, ::-1] if rng.random() < 0.25 else turned)
    zoom = min(rng.uniform(1, 3.5), 480 / max(crop.size))
    return crop.resize((int(crop.width * zoom), int(crop.height * zoom)), Image.Resampling.BILINEAR)


def wall(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    screen, near, far = Image.new("RGB", (400, 300), "#282830"), rng.uniform(-40, 10), rng.uniform(30, 80)
    lay(screen, tiled(textures[0], 256), [(0, near), (400, far), (400, 300 - far), (0, 300 - near)])
    return screen


def room(textures: Sequence[Pixels], rng: Generator, scale: int = 1) -> Image.Image:
    """A floor, two walls and a far wall, and a fifth texture flat at the top left."""
    width, height = 640 * scale, 480 * scale
    screen = Image.new("RGB", (width, height), "#3c465a")
    left, top, right, bottom = (scale * rng.uniform((185, 65, 405, 275), (235, 115, 455, 325))).tolist()
    near, far = 20 * scale, 148 * scale
    quads = [
        [(left, bottom), (right, bottom), (width, height), (0, height)],
        [(0, 0), (left, top), (left, bottom), (0, height)],
        [(right, top), (width, 0), (width, height), (right, bottom)],
        [(left, top), (right, top), (right, bottom), (left, bottom)],
        [(near, near), (far, near), (far, far), (near, far)],
    ]
    for texture, quad in zip(textures, quads, strict=True):
        lay(screen, tiled(texture, 128), quad)
    return screen


def foggy_room(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    """The far wall is three quarters fog."""
    y, x = np.ogrid[-1:1:480j, -1:1:640j]
    thickness = (1.15 - np.maximum(abs(x), abs(y + 0.2))).clip(0.1, 0.75)
    fog = Image.new("RGB", (640, 480), "#aab4c3")
    return Image.composite(fog, room(textures, rng), Image.fromarray((thickness * 255).astype(np.uint8)))


def fading_room(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    """Three quarters of the way to black."""
    return room(textures, rng).point(lambda value: value // 4)


def room_behind_text(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    """A see-through window of text covers most of the floor."""
    screen = room(textures, rng)
    pen = ImageDraw.Draw(screen, "RGBA")
    pen.rectangle((40, 330, 600, 465), "#00105090", "white", 3)
    pen.text(
        (60, 340), "The door is locked.\nThere must be a key somewhere\nin the cellar.", font=ImageFont.load_default(30)
    )
    return screen


def room_at_4x(textures: Sequence[Pixels], rng: Generator) -> Image.Image:
    return room(textures, rng, scale=4)


def as_captured(screen: Image.Image, rng: Generator) -> Image.Image:
    """Unevenly lit, a little tinted, and through JPEG."""
    light = np.linspace(rng.uniform(0.5, 1.1), rng.uniform(0.5, 1.1), screen.width)[:, None] * rng.uniform(0.85, 1, 3)
    file = io.BytesIO()
    Image.fromarray((np.asarray(screen) * light).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=80)
    return Image.open(file)


# Each with how many textures it shows.
SCENES: dict[Callable[[Sequence[Pixels], Generator], Image.Image], int] = {
    part: 1,
    wall: 1,
    **dict.fromkeys((room, foggy_room, fading_room, room_behind_text, room_at_4x), 5),
}
