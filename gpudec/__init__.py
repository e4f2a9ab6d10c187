"""Decode PS2, Dreamcast, GameCube and 3dfx Glide textures on the GPU."""

import typing as _typing

from gpudec._core.alpha import Alpha
from gpudec._core.errors import BackendError, CorruptError, Error, PaletteError, UnknownFormatError, UnsupportedError
from gpudec._core.version import __version__ as __version__

if _typing.TYPE_CHECKING:
    from gpudec._api.decoder import Decoder, Match, decode
    from gpudec._api.files import File, files
    from gpudec._api.finding import load, load_palette, scan, scan_palettes
    from gpudec._api.guessing import guess
    from gpudec._api.jobs import Report, export, import_edits, pack
    from gpudec._api.palette import Palette
    from gpudec._api.saving import save
    from gpudec._api.texture import Decoded, Texture
    from gpudec._scan.sources import Source

__all__ = [
    "Alpha",
    "BackendError",
    "CorruptError",
    "Decoded",
    "Decoder",
    "Error",
    "File",
    "Match",
    "Palette",
    "PaletteError",
    "Report",
    "Source",
    "Texture",
    "UnknownFormatError",
    "UnsupportedError",
    "decode",
    "export",
    "files",
    "guess",
    "import_edits",
    "load",
    "load_palette",
    "pack",
    "save",
    "scan",
    "scan_palettes",
]

if not _typing.TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """The command line starts sooner without the API, so that loads when one of its names is first used."""
        if name not in __all__:
            raise AttributeError(f"module 'gpudec' has no attribute {name!r}")
        from gpudec._api import decoder, files, finding, guessing, jobs, saving, texture

        modules = decoder, files, finding, guessing, jobs, saving, texture
        globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
