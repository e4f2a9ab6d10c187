"""Decode Sega PS2 (SVR, SVM, SVP) and 3dfx Glide (.3df) textures on the GPU."""

import typing as _typing

from gpudec._model.errors import (
    BackendError,
    CorruptError,
    Error,
    PaletteError,
    UnknownFormatError,
    UnsupportedError,
)
from gpudec._model.palette import Palette
from gpudec._model.texture import Alpha, Decoded, Texture
from gpudec._scan import Source, load, load_palette, scan, scan_palettes

__version__ = "0.1.0"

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

if _typing.TYPE_CHECKING:
    from gpudec._decoder import Decoder, decode
    from gpudec._export.save import save
else:
    # These need numpy, which takes longer to import than listing a file does.
    _LAZY = {"Decoder": "._decoder", "decode": "._decoder", "save": "._export.save"}

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _LAZY:
            raise AttributeError(f"module 'gpudec' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_LAZY[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
