"""The GX's texel formats, and the tiles that it stores them in."""

from gpudec._core.errors import UnsupportedError, truncated
from gpudec._core.format import Format, packed_format, round_up
from gpudec._core.layout import Level, TexelOrder

NAME = "gamecube"

I4 = packed_format("gx_i4", NAME, "big", "rgba4")
I8 = packed_format("gx_i8", NAME, "big", "rgba8")
IA4 = packed_format("gx_ia4", NAME, "big", "a4 rgb4")
IA8 = packed_format("gx_ia8", NAME, "big", "a8 rgb8")
RGB565 = packed_format("gx_rgb565", NAME, "big", "r5 g6 b5")
RGB5A3 = packed_format("gx_rgb5a3", NAME, "big", "x1 a3 r4 g4 b4")  # with the top bit set, it is RGB555 instead
ARGB8888 = packed_format("gx_argb8888", NAME, "big", "a8 r8 g8 b8")
C4 = packed_format("gx_c4", NAME, "big", "i4")
C8 = packed_format("gx_c8", NAME, "big", "i8")
CMPR = Format("gx_cmpr", NAME, block_bits=64, block_width=4, block_height=4, byte_order="big")

DATA_FORMATS = {0: I4, 1: I8, 2: IA4, 3: IA8, 4: RGB565, 5: RGB5A3, 6: ARGB8888, 8: C4, 9: C8, 14: CMPR}
C14X2 = 10  # a data format of 14-bit indices
PALETTE_ENTRIES = (IA8, RGB565, RGB5A3)  # by their codes
# Ports from the Dreamcast keep its entries in their palette files, and convert them as they load.
ARGB1555 = packed_format("gx_argb1555", NAME, "big", "a1 r5 g5 b5")
ARGB4444 = packed_format("gx_argb4444", NAME, "big", "a4 r4 g4 b4")
PORTED_ENTRIES = (ARGB1555, ARGB4444, ARGB8888)
FORMATS = tuple(DATA_FORMATS.values())


def tile_size(format: Format) -> tuple[int, int]:
    """Its width and height. A tile is 32 bytes, or 64 for ARGB8888."""
    if format == CMPR or format.block_bits == 4:
        return 8, 8
    return (8, 4) if format.block_bits == 8 else (4, 4)


def tiled_level(format: Format, offset: int, width: int, height: int) -> Level:
    """It is stored as whole tiles."""
    tile_width, tile_height = tile_size(format)
    size = format.size_of(round_up(width, tile_width), round_up(height, tile_height))
    return Level(offset, size, width, height, TexelOrder("tiled", 64, 128, band_height=tile_height))


def tiled_levels(format: Format, offset: int, width: int, height: int, count: int, end: int) -> tuple[Level, ...]:
    """Up to `count`, as far as they lie before `end`. Level 0 must."""
    levels = [tiled_level(format, offset, width, height)]
    if levels[0].end > end:
        raise truncated("the texture", levels[0].end - end)
    for number in range(1, min(count, max(width, height).bit_length())):
        level = tiled_level(format, levels[-1].end, max(width >> number, 1), max(height >> number, 1))
        if level.end > end:
            break
        levels.append(level)
    return tuple(levels)


def data_format(code: int) -> Format:
    if code == C14X2:
        raise UnsupportedError("the GameCube format C14X2 is not supported, as no real file is known to have it")
    if code not in DATA_FORMATS:
        raise UnsupportedError(f"the GameCube data format 0x{code:02X} is not supported")
    return DATA_FORMATS[code]


def palette_entry(code: int) -> Format:
    if code >= len(PALETTE_ENTRIES):
        raise UnsupportedError(f"{code} is no known type of GameCube palette entry")
    return PALETTE_ENTRIES[code]
