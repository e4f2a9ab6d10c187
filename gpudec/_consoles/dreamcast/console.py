"""The Dreamcast, as the rest of gpudec sees it."""

from gpudec._consoles.console import Console
from gpudec._consoles.dreamcast.flycast import Flycast
from gpudec._consoles.dreamcast.formats import FORMATS, NAME, PALETTE_ENTRIES
from gpudec._consoles.dreamcast.raw import Twiddler, raw_layout

DREAMCAST = Console(
    NAME,
    "Dreamcast",
    formats=FORMATS,
    codec=f"{__package__}.codec:DreamcastCodec",
    emulator=Flycast(),
    swizzler=Twiddler(),
    raw_layout=raw_layout,
    palette_entries=tuple(dict.fromkeys(PALETTE_ENTRIES.values())),
)
