"""What an export is asked to do, texture by texture."""

from typing import TYPE_CHECKING, NamedTuple

from gpudec._model.errors import Error
from gpudec._model.texture import Alpha, Texture

if TYPE_CHECKING:
    from gpudec._export.png import Compression


class Settings(NamedTuple):
    folder: str
    alpha: Alpha = "auto"
    mips: bool = False
    indexed: bool = False
    overwrite: bool = False
    compression: "Compression" = "fast"


class Job(NamedTuple):
    texture: Texture
    files: list[str]  # relative to the output folder


class Outcome(NamedTuple):
    written: list[str]
    kept: int
    error: Error | None


def file_names(stem: str, texture: Texture, settings: Settings) -> list[str]:
    lower_levels = range(1, texture.level_count if settings.mips else 1)
    return [f"{stem}.png", *(f"{stem}.mip{number}.png" for number in lower_levels)]
