"""The PS2's textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._families.family import Family
from gpudec._families.ps2.alpha import auto_alpha
from gpudec._families.ps2.formats import ALIASES, FORMATS, NAME, PSMCT16, PSMCT24, PSMCT32
from gpudec._families.ps2.pcsx2 import Pcsx2
from gpudec._families.ps2.swizzles import CLUT_ORDERS, Ps2Swizzler

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.ps2.codec import Ps2Codec

    return Ps2Codec()


PS2 = Family(
    NAME,
    "PS2",
    formats=FORMATS,
    load_codec=_load_codec,
    auto_alpha=auto_alpha,
    emulator=Pcsx2(),
    swizzler=Ps2Swizzler(),
    aliases=ALIASES,
    palette_entries=(PSMCT32, PSMCT16, PSMCT24),
    clut_orders=CLUT_ORDERS,
)
