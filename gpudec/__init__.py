"""Decode PS2, Dreamcast, GameCube and 3dfx Glide textures on the GPU."""

import typing as _typing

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

if _typing.TYPE_CHECKING:
    from gpudec._api.public import (
        Decoded,
        Decoder,
        Match,
        Palette,
        Source,
        Texture,
        decode,
        guess,
        load,
        load_palette,
        save,
        scan,
        scan_palettes,
    )

__all__ = [
    "Alpha",
    "BackendError",
    "CorruptError",
    "Decoded",
    "Decoder",
    "Error",
    "Match",
    "Palette",
    "PaletteError",
    "Source",
    "Texture",
    "UnknownFormatError",
    "UnsupportedError",
    "decode",
    "guess",
    "load",
    "load_palette",
    "save",
    "scan",
    "scan_palettes",
]

if not _typing.TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """The command line starts sooner without the API, so that loads when one of its names is first used."""
        if name not in __all__:
            raise AttributeError(f"module 'gpudec' has no attribute {name!r}")
        from gpudec._api import public

        globals()[name] = getattr(public, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
