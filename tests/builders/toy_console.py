"""A whole console in one file. Unlike the rest of this folder, it uses gpudec: importing it registers it.

TOY1, a width, a height, then two levels, the smaller first. A block is one grey byte for 2x1 texels.
"""

import numpy as np

from gpudec._consoles.codec import Codec
from gpudec._consoles.console import Console
from gpudec._consoles.registry import CONSOLES
from gpudec._core.errors import truncated
from gpudec._core.format import BitField, Format
from gpudec._core.layout import Layout, Level
from gpudec._core.signature import Signature
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.registry import register

GREY = Format("toy_grey", "toy", block_bits=8, block_width=2, channels=(*[BitField(0, 8)] * 3, BitField()))


def read(span, origin, salvage):
    width, height = span.read(4, 2)
    small = Level(6, GREY.size_of(width // 2, height // 2), width // 2, height // 2)
    large = Level(small.end, GREY.size_of(width, height), width, height)
    if large.end > span.size:
        raise truncated("the toy", large.end - span.size)
    return Parsed([TextureRecord(origin, Layout("toy", GREY, (large, small)), span.read(0, large.end))], large.end)


class ToyCodec(Codec):
    def read_values(self, texture, level):
        blocks = np.frombuffer(texture.data, np.uint8, level.size, level.offset)
        return blocks.repeat(2).reshape(level.height, level.width)

    def write_values(self, data, format, level, values):
        data[level.offset : level.end] = values[:, ::2].astype(np.uint8).tobytes()


SIGNATURE = Signature(b"TOY1", rb"[\x02-\x10]{2}", lambda span: True)
CONSOLES["toy"] = Console("toy", "Toy", [GREY], f"{__name__}:ToyCodec")
register(FileType("TOY", ".toy", "texture", ("toy",), read, (b"TOY1",), (SIGNATURE,)))
register(FileType("BARE", ".bare", "texture", ("toy",), read))  # known by its suffix alone
