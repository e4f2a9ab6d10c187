"""Guessing the layout of data that has no header."""

from gpudec._api.arguments import check_numbers, check_source
from gpudec._api.texture import Texture
from gpudec._scan.members import open_bytes
from gpudec._scan.raw import guess_raw_layouts, read_raw_texture
from gpudec._scan.sources import Source


def guess(data: Source, *, offset: int = 0, length: int | None = None, top: int = 10) -> list[Texture]:
    """The bytes as raw PS2 textures, likeliest first. The indexed ones have no palette yet."""
    check_source(data, "data")
    check_numbers(offset=offset, length=length or 0, top=top)
    opened = open_bytes(data)
    return [Texture(read_raw_texture(opened, layout)) for layout in guess_raw_layouts(opened, offset, length, top)]
