"""One decoded texture to one file."""

import os

from gpudec._export import dds, files, ktx2, mips, png
from gpudec._model.texture import Decoded

CHAIN_FORMATS = {"dds": dds.encode, "ktx2": ktx2.encode}


def save(decoded: Decoded, path: str | os.PathLike[str], *, overwrite: bool = False, stored_mips: bool = False) -> None:
    """Write a file in the format that the suffix names.

    A PNG holds level 0. DDS and KTX2 hold every level, and more down to 1x1 unless `stored_mips` is set.
    """
    path = os.fspath(path)
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix != "png" and suffix not in CHAIN_FORMATS:
        raise ValueError(f"the suffix must be .png, .dds or .ktx2: {path}")
    if not overwrite:
        files.refuse_existing(path, "overwrite=True")
    files.write(path, [png.rgba(decoded.levels[0]) if suffix == "png" else chain(decoded, suffix, stored_mips)])


def chain(decoded: Decoded, suffix: str, stored_mips: bool) -> bytes:
    return CHAIN_FORMATS[suffix](decoded.levels if stored_mips else mips.completed(decoded.levels))
