"""Glide's texel formats, and its two kinds of CLUT."""

from gpudec._core.format import packed_format

NAME = "glide"

A8 = packed_format("a8", NAME, "big", "rgba8")
FORMATS = (
    packed_format("rgb332", NAME, "big", "r3 g3 b2"),
    packed_format("yiq", NAME, "big", "i8", has_palette=False),
    A8,
    packed_format("i8", NAME, "big", "rgb8"),
    packed_format("ai44", NAME, "big", "a4 rgb4"),
    packed_format("p8", NAME, "big", "i8"),
    packed_format("argb8332", NAME, "big", "a8 r3 g3 b2"),
    packed_format("ayiq8422", NAME, "big", "a8 i8", has_palette=False),
    packed_format("rgb565", NAME, "big", "r5 g6 b5"),
    packed_format("argb1555", NAME, "big", "a1 r5 g5 b5"),
    packed_format("argb4444", NAME, "big", "a4 r4 g4 b4"),
    packed_format("ai88", NAME, "big", "a8 rgb8"),
    packed_format("ap88", NAME, "big", "a8 i8"),
    packed_format("argb8888", NAME, "big", "a8 r8 g8 b8"),
)

PALETTE_ENTRY = packed_format("xrgb8888", NAME, "big", "x8 r8 g8 b8")

# A YIQ table stands for a palette of 256 opaque colours: 16 Y words, then four I and four Q entries of R, G, B.
YIQ = "yiq"
YIQ_TABLE_SIZE = 80
