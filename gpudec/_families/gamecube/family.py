"""Sega's GameCube textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._core.layout import Layout
from gpudec._families.family import Family
from gpudec._families.gamecube.dolphin import Dolphin
from gpudec._families.gamecube.formats import FORMATS, NAME, PALETTE_ENTRIES, tiled_level

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.gamecube.codec import GamecubeCodec

    return GamecubeCodec()


GAMECUBE = Family(
    NAME,
    "GameCube",
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Dolphin(),
    raw_layout=lambda format, width, height: Layout("raw", format, (tiled_level(format, 0, width, height),)),
    palette_entries=PALETTE_ENTRIES,
)
