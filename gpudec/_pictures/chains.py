"""The output formats that hold a whole chain of levels."""

import os
from collections.abc import Sequence

from gpudec._core.arrays import Rgba
from gpudec._core.errors import ArgumentError
from gpudec._pictures import dds, ktx2, png
from gpudec._pictures.mips import complete_chain

CHAIN_FORMATS = {"dds": dds.encode, "ktx2": ktx2.encode}


def encode_by_suffix(levels: Sequence[Rgba], path: str, *, stored_mips: bool) -> bytes:
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix != "png" and suffix not in CHAIN_FORMATS:
        raise ArgumentError(f"the suffix must be .png, .dds or .ktx2: {path}")
    return png.encode_rgba(levels[0]) if suffix == "png" else encode_chain(levels, suffix, stored_mips=stored_mips)


def encode_chain(levels: Sequence[Rgba], suffix: str, *, stored_mips: bool) -> bytes:
    return CHAIN_FORMATS[suffix](levels if stored_mips else complete_chain(levels))
