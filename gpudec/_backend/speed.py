"""Times both backends on the same textures."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpudec._consoles.decode import decode_texture
from gpudec._consoles.ps2.formats import PSMT8, SWIZZLED
from gpudec._core.layout import Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.texture import TextureRecord
from gpudec._files.sega.svr import stored_clut
from gpudec._gpu.decoder import GpuDecoder

_ROUNDS = 4  # the shaders' first includes compiling them
Clock = Callable[[], float]


class Speeds(NamedTuple):
    """In texels a second."""

    numpy: float
    shaders: float | None


def measure_speeds(
    decoder: GpuDecoder | None, textures: Sequence[TextureRecord], mips: bool, clock: Clock = time.perf_counter
) -> Speeds:
    """The backends take turns, so that a slow spell of the machine hits both. Each gets its best round."""
    texels = sum(texture.width * texture.height for texture in textures)
    numpy_times, shader_times = [], []
    for _ in range(_ROUNDS):
        started = clock()
        for texture in textures:
            decode_texture(texture, "scaled", mips=mips)
        numpy_times.append(clock() - started)
        if decoder:
            started = clock()
            deque(decoder.decode(textures, "scaled", mips), maxlen=0)
            shader_times.append(clock() - started)
    return Speeds(_rate(texels, numpy_times), _rate(texels, shader_times) if decoder else None)


def _rate(texels: int, times: list[float]) -> float:
    return texels / max(min(times), 1e-6)  # a coarse clock may not have moved


def typical_textures() -> list[TextureRecord]:
    """What most of a disc is: swizzled 128x128 PSMT8. For when there is no real work to measure."""
    clut = stored_clut(0x09, 256, 0)
    level = Level(clut.end, PSMT8.size_of(128, 128), 128, 128, SWIZZLED[PSMT8])
    layout = Layout("svr", PSMT8, (level,), clut)
    return [TextureRecord(Origin(""), layout, os.urandom(level.end)) for _ in range(240)]
