"""The names that `gpudec` hands out from this package."""

from gpudec._api.decoder import Decoder, Match, decode
from gpudec._api.finding import load, load_palette, scan, scan_palettes
from gpudec._api.guessing import guess
from gpudec._api.palette import Palette
from gpudec._api.saving import save
from gpudec._api.texture import Decoded, Texture
from gpudec._scan.sources import Source

__all__ = [
    "Decoded",
    "Decoder",
    "Match",
    "Palette",
    "Source",
    "Texture",
    "decode",
    "guess",
    "load",
    "load_palette",
    "save",
    "scan",
    "scan_palettes",
]
