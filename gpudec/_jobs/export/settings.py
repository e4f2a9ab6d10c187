"""What an export is asked to do. The fields are named as its flags are."""

from typing import NamedTuple

from gpudec._backend.names import BackendName
from gpudec._core.alpha import Alpha
from gpudec._pictures.formats import PICTURE_FORMATS, PngCompression

EXPORT_FORMATS = (*PICTURE_FORMATS, "pcsx2", "stored")


class Settings(NamedTuple):
    output: str  # the folder
    format: str = "png"
    alpha: Alpha = "auto"
    mips: bool = False
    indexed: bool = False
    flip: bool = False
    stored_mips: bool = False
    compression: PngCompression = "fast"
    unique: bool = False
    overwrite: bool = False
    refresh: bool = False
    backend: BackendName = "auto"
    device: int | str | None = None
    jobs: int | None = None

    @property
    def is_chain(self) -> bool:
        """Whether one file holds all of a texture's levels."""
        return self.format in ("dds", "ktx2")

    @property
    def needs_shaders(self) -> bool:
        return self.backend == "gpu" or (self.backend == "auto" and self.device is not None)

    @property
    def shaders_can_deflate(self) -> bool:
        """Otherwise they only decode, which does not repay bringing the texels back."""
        return self.format == "png" and self.compression == "fast"
