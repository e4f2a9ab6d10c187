"""The kinds of picture file. Naming one does not load numpy."""

from typing import Literal, TypeAlias

PngCompression: TypeAlias = Literal["fast", "small"]
PICTURE_FORMATS = ("png", "dds", "ktx2")  # that are written
# Of those that are read. A paint program's own files are not among them.
PICTURE_SUFFIXES = (".png", ".dds", ".ktx2", ".bmp", ".gif", ".jpeg", ".jpg", ".tga", ".tif", ".tiff", ".webp")
