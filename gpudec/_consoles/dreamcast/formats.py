"""The PowerVR's texel formats."""

from gpudec._core.format import Format, packed_format
from gpudec._core.layout import TexelOrder

NAME = "dreamcast"

ARGB1555 = packed_format("dc_argb1555", NAME, "little", "a1 r5 g5 b5")
RGB565 = packed_format("dc_rgb565", NAME, "little", "r5 g6 b5")
ARGB4444 = packed_format("dc_argb4444", NAME, "little", "a4 r4 g4 b4")
YUV422 = Format("dc_yuv422", NAME, block_bits=16)  # Y in the high byte; in the low, U at even x and V at odd
BUMP = packed_format("dc_bump", NAME, "little", "a4 r4 g4 b4")  # two angles, shown as a colour that loses nothing
RGB555 = packed_format("dc_rgb555", NAME, "little", "x1 r5 g5 b5")
ARGB8888 = packed_format("dc_argb8888", NAME, "little", "a8 r8 g8 b8")
ABGR8888 = packed_format("dc_abgr8888", NAME, "little", "r8 g8 b8 a8")  # named for its bytes
PAL4 = packed_format("dc_pal4", NAME, "little", "i4")
PAL8 = packed_format("dc_pal8", NAME, "little", "i8")

PIXEL_FORMATS = (ARGB1555, RGB565, ARGB4444, YUV422, BUMP, RGB555, ARGB8888)  # by their codes
PALETTE_ENTRIES = {0: ARGB1555, 1: RGB565, 2: ARGB4444, 6: ARGB8888, 7: ARGB8888}  # 7 is NAOMI's

# A VQ block is a byte that picks 2x2 texels of a 16-bit format from the codebook.
VQ_FORMATS = {
    texel: Format(texel.name.replace("dc_", "dc_vq_"), NAME, 8, 2, 2, channels=texel.channels)
    for texel in PIXEL_FORMATS
    if texel.block_bits == 16
}
CODEBOOK_FORMATS = {vq: texel for texel, vq in VQ_FORMATS.items()}
CODEBOOK_ENTRY_SIZE = 8

FORMATS = (*PIXEL_FORMATS, ABGR8888, PAL4, PAL8, *VQ_FORMATS.values())

TWIDDLED = TexelOrder("twiddled", 64, 128)


def can_be_twiddled(width: int, height: int) -> bool:
    return width.bit_count() == 1 and height.bit_count() == 1 and min(width, height) >= 4
