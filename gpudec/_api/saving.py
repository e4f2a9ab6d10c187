"""One decoded texture to one file."""

import os

from gpudec._api.arguments import checked
from gpudec._api.texture import Decoded
from gpudec._core import files


def save(decoded: Decoded, path: str | os.PathLike[str], *, overwrite: bool = False, stored_mips: bool = False) -> None:
    """Write a file in the format that the suffix names.

    A PNG holds level 0. DDS and KTX2 hold every level, and more down to 1x1 unless `stored_mips` is set.
    """
    from gpudec._pictures.chains import encode_by_suffix

    path = os.fspath(path)
    data = encode_by_suffix(checked(decoded, Decoded, "decoded").levels, path, stored_mips=stored_mips)
    if not overwrite:
        files.refuse_existing(path, "overwrite=True")
    files.write(path, [data])
