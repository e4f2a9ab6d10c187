"""Raw textures in files: reading one as the user describes it, guessing that, and writing the description down."""

import os
import re
import shlex
import sys
from typing import NamedTuple

from gpudec._core import fs
from gpudec._core.errors import ArgumentError
from gpudec._core.layout import LINEAR
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted, printable
from gpudec._core.texture import TextureRecord
from gpudec._files.raw import find_format, raw_layout, raw_palette, raw_texture
from gpudec._scan.members import Bytes

_MOST_GUESSED = 16 << 20
_GUESSED_OF_MORE = 256 << 10


class RawLayout(NamedTuple):
    width: int
    height: int
    format: str
    offset: int = 0
    swizzle: str = "none"


class RawClut(NamedTuple):
    file: str | None  # None for the texture's own
    offset: int = 0
    format: str = "psmct32"
    order: str = LINEAR


def read_raw_texture(data: Bytes, layout: RawLayout) -> TextureRecord:
    _check_offset(layout.offset)
    plain = raw_layout(find_format(layout.format), layout.width, layout.height)
    return raw_texture(data.span.part(layout.offset), data.origin_at(layout.offset), plain, layout.swizzle)


def read_raw_palette(data: Bytes, count: int, clut: RawClut) -> PaletteRecord:
    _check_offset(clut.offset)
    return raw_palette(data.span.part(clut.offset), data.origin_at(clut.offset), count, clut.format, clut.order)


def guess_raw_layouts(data: Bytes, offset: int, length: int | None, top: int) -> list[RawLayout]:
    """Without a length, the texture may end before the data does."""
    from gpudec._consoles.ps2.guess import guess_layouts

    _check_offset(offset)
    rest = data.span.part(offset)
    if top < 1 or (length is not None and not 0 < length <= _MOST_GUESSED):
        raise ArgumentError(f"top must be 1 or more, and a length 1 to {_MOST_GUESSED:,} bytes")
    if length is not None and length > rest.size:
        raise ArgumentError(f"the data ends {counted(length - rest.size, 'byte')} too soon", data.source, data.member)
    taken = length or (rest.size if rest.size <= _MOST_GUESSED else _GUESSED_OF_MORE)
    guesses = guess_layouts(rest.read(0, taken), top, may_leave_a_rest=length is None)
    return [RawLayout(width, height, format.name, offset, swizzle) for format, width, height, swizzle in guesses]


def as_command(file: str, layout: RawLayout, clut: RawClut | None = None) -> str:
    words = ["gpudec", "raw", file, "--size", f"{layout.width}x{layout.height}", "--format", layout.format]
    if layout.offset:
        words += "--offset", hex(layout.offset)
    if layout.swizzle != "none":
        words += "--swizzle", layout.swizzle
    if clut:
        words += ("--clut", clut.file) if clut.file else ()
        words += "--clut-offset", hex(clut.offset), "--clut-format", clut.format, "--clut-order", clut.order
    return printable(" ".join(_quoted(word) for word in (*words, "-o", "texture.png")))


def as_python(file: str, layout: RawLayout, clut: RawClut | None = None) -> str:
    arguments = f"{file!r}, {layout.width}, {layout.height}, {layout.format!r}, offset={layout.offset:#x}"
    if layout.swizzle != "none":
        arguments += f", swizzle={layout.swizzle!r}"
    if clut:
        entries = f"{clut.file or file!r}, {find_format(layout.format).palette_size}, {clut.format!r}"
        arguments += f", palette=gpudec.Palette.from_raw({entries}, offset={clut.offset:#x}, order={clut.order!r})"
    return f"gpudec.Texture.from_raw({arguments})"


def as_surface(layout: RawLayout, clut: RawClut | None = None) -> str:
    """For a plug-in, which can name no CLUT in another file."""
    arguments = f'{layout.width}, {layout.height}, "{layout.format}", offset={layout.offset:#x}'
    if layout.swizzle != "none":
        arguments += f', swizzle="{layout.swizzle}"'
    if clut and clut.file is None:
        entries = f'{find_format(layout.format).palette_size}, "{clut.format}"'
        arguments += f', clut=plugin.Clut({entries}, offset={clut.offset:#x}, order="{clut.order}")'
    return f"plugin.Surface({arguments})"


def parse_number(text: str) -> int | None:
    """Decimal, or hexadecimal behind 0x."""
    match = re.fullmatch(r"0[xX]([0-9a-fA-F]{1,16})|([0-9]{1,19})", text.strip())
    return None if not match else int(match[1], 16) if match[1] else int(match[2])


def _quoted(word: str) -> str:
    if word.startswith("-") and fs.exists(word):  # or it would pass for a flag
        word = os.path.join(".", word)
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"'
    return shlex.quote(word)


def _check_offset(offset: int) -> None:
    if offset < 0:
        raise ArgumentError(f"an offset cannot be negative, as {offset} is")
