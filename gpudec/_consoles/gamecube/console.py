"""The GameCube, as the rest of gpudec sees it."""

from gpudec._consoles.console import Console
from gpudec._consoles.gamecube.dolphin import Dolphin
from gpudec._consoles.gamecube.formats import FORMATS, NAME, PALETTE_ENTRIES, PORTED_ENTRIES, tiled_level
from gpudec._core.layout import Layout

GAMECUBE = Console(
    NAME,
    "GameCube",
    formats=FORMATS,
    codec=f"{__package__}.codec:GamecubeCodec",
    emulator=Dolphin(),
    raw_layout=lambda format, width, height: Layout("raw", format, (tiled_level(format, 0, width, height),)),
    palette_entries=PALETTE_ENTRIES + PORTED_ENTRIES,
)
