"""The output formats that hold a whole chain of levels."""

from collections.abc import Sequence

from gpudec._core.arrays import Rgba
from gpudec._export import dds, ktx2
from gpudec._export.mips import complete_chain

CHAIN_FORMATS = {"dds": dds.encode, "ktx2": ktx2.encode}


def encode_chain(levels: Sequence[Rgba], suffix: str, *, stored_mips: bool) -> bytes:
    return CHAIN_FORMATS[suffix](levels if stored_mips else complete_chain(levels))
