"""What an export is asked to do."""

from typing import Literal, NamedTuple, TypeAlias

from gpudec._core.alpha import Alpha

Compression: TypeAlias = Literal["fast", "small"]
PICTURE_FORMATS = ("png", "dds", "ktx2")


class Settings(NamedTuple):
    folder: str
    format: str = "png"  # one of PICTURE_FORMATS, or an emulator's name
    alpha: Alpha = "auto"
    mips: bool = False
    indexed: bool = False
    stored_mips: bool = False
    compression: Compression = "fast"
    unique: bool = False
    overwrite: bool = False
    refresh: bool = False
