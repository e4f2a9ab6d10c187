"""Sega's Dreamcast textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._families.dreamcast.flycast import Flycast
from gpudec._families.dreamcast.formats import FORMATS, NAME, PALETTE_ENTRIES
from gpudec._families.dreamcast.raw import Twiddler, raw_layout
from gpudec._families.family import Family

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.dreamcast.codec import DreamcastCodec

    return DreamcastCodec()


DREAMCAST = Family(
    NAME,
    "Dreamcast",
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Flycast(),
    swizzler=Twiddler(),
    raw_layout=raw_layout,
    palette_entries=tuple(PALETTE_ENTRIES.values()),
)
