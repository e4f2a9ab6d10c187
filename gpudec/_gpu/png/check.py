"""The driver's check of the PNG passes: made-up pictures, whose streams must inflate to numpy's rows."""

import random
import zlib

import numpy as np

from gpudec._consoles.codec import sample_layout
from gpudec._consoles.decode import decode_level, texture_indices
from gpudec._core.layout import ROWS, Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import RGBA_ENTRY
from gpudec._core.texture import TextureRecord
from gpudec._gpu.check import PLAIN_INDEX
from gpudec._gpu.plan import CLUT_BYTES
from gpudec._gpu.png.plan import Mode
from gpudec._gpu.png.streams import Deflater, Request, deflate

_SAMPLE_SIZES = ((100, 170), (600, 15), (7, 5))  # the first has several bands


def deflates_rightly(mode: Mode, device: Deflater, *, is_flipped: bool) -> bool:
    rng = random.Random(0)
    textures = [_sample(mode, width, height, rng) for width, height in _SAMPLE_SIZES]
    as_indices = mode == Mode.TO_INDICES
    results = deflate([Request(texture, "raw", False, as_indices, is_flipped) for texture in textures], device)
    for texture, (stream,) in zip(textures, results, strict=True):
        picture = texture_indices(texture, 0) if as_indices else decode_level(texture, 0, "raw")
        picture = picture[::-1] if is_flipped else picture
        rows = np.pad(picture.reshape(texture.height, -1), ((0, 0), (1, 0)))
        try:
            if zlib.decompress(stream) != rows.tobytes():
                return False
        except zlib.error:
            return False
    return True


def _sample(mode: Mode, width: int, height: int, rng: random.Random) -> TextureRecord:
    indices, colours = _repetitive(width * height, rng), rng.randbytes(CLUT_BYTES)
    if mode == Mode.FROM_COLOURS:
        texels = np.frombuffer(colours, "<u4")[np.frombuffer(indices, np.uint8)]
        return TextureRecord(Origin(""), sample_layout(RGBA_ENTRY, width, height, ROWS), texels.tobytes())
    layout = sample_layout(PLAIN_INDEX, width, height, ROWS).with_clut(Clut(RGBA_ENTRY, 256, len(indices), CLUT_BYTES))
    return TextureRecord(Origin(""), layout, indices + colours)


def _repetitive(count: int, rng: random.Random) -> bytes:
    """Noise, runs and repeats, of all lengths and from all distances."""
    data = bytearray()
    while len(data) < count:
        data += rng.randbytes(1 + rng.getrandbits(4))
        length = int(400 ** rng.random())
        distance = int(min(len(data), 4096) ** rng.random())
        data += (data[-distance:][:length] * (length // distance + 1))[:length]
    return bytes(data[:count])
