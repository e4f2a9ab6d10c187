"""Whether a scan goes through the cache. The rest of this package is loaded only if it does."""

from typing import Literal, TypeAlias

from gpudec._containers.container import CUE_SHEET_SUFFIXES
from gpudec._core import fs

# The last two are the viewer's: a list that it makes also has the emulators' names. `renew` replaces any other.
CacheUse: TypeAlias = Literal["off", "on", "with names", "renew"]

_SMALLEST_SOURCE = 32 << 10  # a smaller file hardly holds enough textures


def is_worth_caching(path: str) -> bool:
    if fs.isfile(path):
        return fs.getsize(path) >= _SMALLEST_SOURCE or path.lower().endswith(CUE_SHEET_SUFFIXES)
    return fs.isdir(path)
