"""The PS2, as the rest of gpudec sees it."""

from gpudec._consoles.console import Console
from gpudec._consoles.ps2.alpha import auto_alpha
from gpudec._consoles.ps2.formats import ALIASES, FORMATS, NAME, PSMCT16, PSMCT24, PSMCT32
from gpudec._consoles.ps2.pcsx2 import Pcsx2
from gpudec._consoles.ps2.swizzles import CLUT_ORDERS, Ps2Swizzler

PS2 = Console(
    NAME,
    "PS2",
    formats=FORMATS,
    codec=f"{__package__}.codec:Ps2Codec",
    auto_alpha=auto_alpha,
    emulator=Pcsx2(),
    swizzler=Ps2Swizzler(),
    aliases=ALIASES,
    palette_entries=(PSMCT32, PSMCT16, PSMCT24),
    clut_orders=CLUT_ORDERS,
)
