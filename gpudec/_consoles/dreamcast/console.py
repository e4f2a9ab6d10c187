"""The Dreamcast, as the rest of gpudec sees it."""

from typing import TYPE_CHECKING

from gpudec._consoles.console import Console
from gpudec._consoles.dreamcast.flycast import Flycast
from gpudec._consoles.dreamcast.formats import FORMATS, NAME, PALETTE_ENTRIES
from gpudec._consoles.dreamcast.raw import Twiddler, raw_layout

if TYPE_CHECKING:
    from gpudec._consoles.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._consoles.dreamcast.codec import DreamcastCodec

    return DreamcastCodec()


DREAMCAST = Console(
    NAME,
    "Dreamcast",
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Flycast(),
    swizzler=Twiddler(),
    raw_layout=raw_layout,
    palette_entries=tuple(PALETTE_ENTRIES.values()),
)
