"""One decoded texture to one file."""

import os

from gpudec._export import files, png
from gpudec._model.texture import Decoded


def save(decoded: Decoded, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a file in the format that the suffix names. A PNG holds level 0."""
    path = os.fspath(path)
    if not path.lower().endswith(".png"):
        raise ValueError(f"the suffix must be .png: {path}")
    if not overwrite:
        files.refuse_existing(path, "overwrite=True")
    files.write(path, [png.rgba(decoded.levels[0])])
