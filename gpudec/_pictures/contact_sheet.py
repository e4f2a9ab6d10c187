"""Contact sheets: pages of labelled thumbnails, one page in memory at a time."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gpudec._core.format import divide_up
from gpudec._core.text import printable, shortened
from gpudec._core.texture import DecodedRecord
from gpudec._pictures import fonts

_PAPER, _INK, _FAINT = (22, 24, 28, 255), (230, 233, 239), (148, 156, 168)
_CHECKERS = np.array([(59, 59, 59, 255), (79, 79, 79, 255)], np.uint8)
_MARGIN, _LINE, _LINES = 12, 15, 3


def page_path(first: str, number: int) -> str:
    stem, suffix = os.path.splitext(first)
    return f"{stem}-{number}{suffix}" if number > 1 else first


class ContactSheet:
    def __init__(self, side: int, columns: int, rows: int) -> None:
        self.count = 0
        self._side, self._columns, self._rows = side, columns, rows
        self._cell = side + _MARGIN, side + _LINES * _LINE + _MARGIN + 4
        squares = np.arange(side) // 8
        self._checkerboard = Image.fromarray(_CHECKERS[(squares[:, None] + squares) % 2])
        self._fitted = lru_cache(maxsize=256)(self._fit)

    def pages(self, textures: Iterable[DecodedRecord]) -> Iterator[Image.Image]:
        remaining = iter(textures)
        for first in remaining:
            page, used = Image.new("RGBA", self._corner(self._columns, self._rows), _PAPER), 0
            for decoded in chain([first], islice(remaining, self._columns * self._rows - 1)):
                self._draw(page, decoded, *self._corner(used % self._columns, used // self._columns))
                used += 1
            self.count += used
            yield page.crop((0, 0, *self._corner(min(used, self._columns), divide_up(used, self._columns))))

    def _corner(self, column: int, row: int) -> tuple[int, int]:
        return _MARGIN + column * self._cell[0], _MARGIN + row * self._cell[1]

    def _draw(self, page: Image.Image, decoded: DecodedRecord, x: int, y: int) -> None:
        texture, side = decoded.texture, self._side
        zoom = side / max(texture.width, texture.height)
        size = max(round(texture.width * zoom), 1), max(round(texture.height * zoom), 1)
        resampling = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.BOX
        thumbnail = Image.fromarray(decoded.levels[0]).resize(size, resampling)
        backed = Image.alpha_composite(self._checkerboard.crop((0, 0, *size)), thumbnail)
        page.paste(backed, (x + (side - size[0]) // 2, y + (side - size[1]) // 2))

        origin = texture.origin
        around, _, leaf = f"{origin.source}/{origin.member}".replace("\\", "/").rstrip("/").rpartition("/")
        title = origin.name or leaf
        palette = texture.given_palette
        if palette and palette.origin.name.casefold() != title.casefold():
            title = f"{title} ({palette.origin.name or palette.origin.member})"
        if texture.bank:
            title = f"{title}, bank {texture.bank}"
        lines = (
            title,
            f"{texture.layout.format.name} {texture.width}x{texture.height}",
            "/".join(around.split("/")[-2:]),
        )
        for number, line in enumerate(lines):
            mask = self._fitted(printable(line))
            page.paste(_FAINT if number else _INK, (x, y + side + 4 + number * _LINE), mask)

    def _fit(self, text: str) -> Image.Image:
        font = _font(text.isascii())
        mask = Image.new("L", (self._side, _LINE))
        text = shortened(text, lambda text: font.getlength(text) <= self._side)
        ImageDraw.Draw(mask).text((self._side // 2, _LINE - 4), text, 255, font, "ms")
        return mask


@lru_cache
def _font(is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    path = (None if is_ascii else fonts.japanese()) or fonts.latin()
    return ImageFont.truetype(path, 11) if path else ImageFont.load_default(11)
