"""The GameCube, as the rest of gpudec sees it."""

from typing import TYPE_CHECKING

from gpudec._consoles.console import Console
from gpudec._consoles.gamecube.dolphin import Dolphin
from gpudec._consoles.gamecube.formats import FORMATS, NAME, PALETTE_ENTRIES, tiled_level
from gpudec._core.layout import Layout

if TYPE_CHECKING:
    from gpudec._consoles.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._consoles.gamecube.codec import GamecubeCodec

    return GamecubeCodec()


GAMECUBE = Console(
    NAME,
    "GameCube",
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Dolphin(),
    raw_layout=lambda format, width, height: Layout("raw", format, (tiled_level(format, 0, width, height),)),
    palette_entries=PALETTE_ENTRIES,
)
