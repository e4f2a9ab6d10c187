"""Decode the textures of Sega's PS2 games and of 3dfx Glide on the GPU."""

from gpudec._api.decoder import Decoder, decode
from gpudec._api.finding import load, load_palette, scan, scan_palettes
from gpudec._api.palette import Palette
from gpudec._api.saving import save
from gpudec._api.texture import Decoded, Texture
from gpudec._core.alpha import Alpha
from gpudec._core.errors import (
    BackendError,
    CorruptError,
    Error,
    PaletteError,
    UnknownFormatError,
    UnsupportedError,
)
from gpudec._core.version import __version__ as __version__
from gpudec._scan.sources import Source

__all__ = [
    "Alpha",
    "BackendError",
    "CorruptError",
    "Decoded",
    "Decoder",
    "Error",
    "Palette",
    "PaletteError",
    "Source",
    "Texture",
    "UnknownFormatError",
    "UnsupportedError",
    "decode",
    "load",
    "load_palette",
    "save",
    "scan",
    "scan_palettes",
]
