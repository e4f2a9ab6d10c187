"""The Graphics Synthesizer's storage modes, and the orders of its texels and CLUTs."""

from gpudec._core.format import packed_format
from gpudec._core.layout import TexelOrder

NAME = "ps2"

PSMT4 = packed_format("psmt4", NAME, "little", "i4")
PSMT8 = packed_format("psmt8", NAME, "little", "i8")
PSMCT16 = packed_format("psmct16", NAME, "little", "a1 b5 g5 r5")
PSMCT24 = packed_format("psmct24", NAME, "little", "b8 g8 r8")
PSMCT32 = packed_format("psmct32", NAME, "little", "a8 b8 g8 r8", opaque_alpha=0x80)
FORMATS = (PSMT4, PSMT8, PSMCT16, PSMCT24, PSMCT32)

# Swizzled: uploaded as PSMCT32, and sampled in its own mode. A tile is one 8 KiB page of GS memory.
SWIZZLED = {
    PSMT4: TexelOrder("swizzled", 128, 128, band_height=128),
    PSMT8: TexelOrder("swizzled", 128, 64, band_height=64),
    PSMCT16: TexelOrder("swizzled", 64, 64, band_height=64),
}
# The same, for a level that is not made of whole pages.
CT32 = {
    PSMT4: TexelOrder("ct32", 128, 128),
    PSMT8: TexelOrder("ct32", 128, 64, band_height=4),
    PSMCT16: TexelOrder("ct32", 64, 64),
}
CT32T = TexelOrder("ct32t", 128, 128)  # 4-bit, uploaded with its sides exchanged
CT16 = TexelOrder("ct16", 128, 64, band_height=4)  # 4-bit, uploaded as PSMCT16
PSP = TexelOrder("psp", 128, 64, band_height=8)  # no GS layout: tiles of 16 bytes by 8 rows

CSM1 = "csm1"  # the CLUT order in which bits 3 and 4 of the index are exchanged
CSM1_CT32 = "csm1_ct32"  # the same, in 256 16-bit entries that are also swizzled as a texture of 16x16

# In a file, these modes are as plain as the others.
ALIASES = {"psmct16s": PSMCT16, "psmt8h": PSMT8, "psmt4hl": PSMT4, "psmt4hh": PSMT4}
