"""One decoded texture to one file."""

import os

from gpudec._api.texture import Decoded
from gpudec._core import files


def save(decoded: Decoded, path: str | os.PathLike[str], *, overwrite: bool = False, stored_mips: bool = False) -> None:
    """Write a file in the format that the suffix names.

    A PNG holds level 0. DDS and KTX2 hold every level, and more down to 1x1 unless `stored_mips` is set.
    """
    from gpudec._export import png
    from gpudec._export.chains import CHAIN_FORMATS, encode_chain

    path = os.fspath(path)
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix != "png" and suffix not in CHAIN_FORMATS:
        raise ValueError(f"the suffix must be .png, .dds or .ktx2: {path}")
    if not overwrite:
        files.refuse_existing(path, "overwrite=True")
    if suffix == "png":
        files.write(path, [png.encode_rgba(decoded.levels[0])])
    else:
        files.write(path, [encode_chain(decoded.levels, suffix, stored_mips=stored_mips)])
