"""TIM2. A picture keeps its count of levels, its user data and comment, and in the same format all its CLUTs."""

import struct

from gpudec._containers.placing import Placing, Splice
from gpudec._core.changes import Change
from gpudec._core.format import round_up
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.reshapers.reshaper import Pairs, Reshaper, parse_lone
from gpudec._files.tim2 import LONE_HEADER, TIM2, picture_sizes
from gpudec._files.writers.ps2 import LONGEST_SIDE, TIM2_TYPES, Tim2Writer, tex0_of
from gpudec._files.writers.writer import Blank

_SIZES = struct.Struct("<IIIH")  # of the whole picture, its CLUTs, its levels and its headers
_COLOUR_COUNT, _CLUT_TYPE, _IMAGE_TYPE, _TEX0, _LEVEL_SIZES = 14, 18, 19, 24, 64  # where those fields are
_SHAPE_BITS = (1 << 20) - 1 << 14  # of TEX0: TBW, PSM, TW and TH
_CLUT_BITS = 15 << 51  # CPSM


def _first_picture(data: bytes) -> int:
    """One of several has no file header."""
    return (128 if data[5] else 16) if data.startswith(TIM2.magics) else 0


class Tim2Reshaper(Reshaper):
    writer = Tim2Writer()

    def size_problem(self, old: TextureRecord, blank: Blank) -> str | None:
        if max(blank.width, blank.height) > max(LONGEST_SIDE, old.width, old.height):
            return f"the PS2 draws sides of up to {LONGEST_SIDE}"
        if min(blank.width, blank.height) >> old.level_count - 1 == 0:
            return f"it is too small for its {old.level_count} levels"
        return super().size_problem(old, blank)

    def blank(self, old: TextureRecord, blank: Blank) -> TextureRecord:
        picture = old.data[_first_picture(old.data) :]
        _, clut_size, image_size, header_size = _SIZES.unpack_from(picture)
        header, cluts = (
            bytearray(picture[:header_size]),
            picture[header_size + image_size :] if old.layout.clut else b"",
        )
        alignment, changing_bits = 16 if header_size % 128 else 128, _SHAPE_BITS
        if blank.format != old.layout.format:
            entry = None if blank.has_external_palette else blank.entry
            cluts = bytes(entry.size_of(blank.format.palette_size)) if entry else b""
            struct.pack_into("<H", header, _COLOUR_COUNT, blank.format.palette_size if entry else 0)
            header[_CLUT_TYPE], clut_size = TIM2_TYPES[entry] if entry else 0, len(cluts)
            changing_bits |= _CLUT_BITS
        struct.pack_into("<BHH", header, _IMAGE_TYPE, TIM2_TYPES[blank.format], blank.width, blank.height)
        if tex0 := struct.unpack_from("<Q", header, _TEX0)[0]:
            struct.pack_into("<Q", header, _TEX0, tex0 & ~changing_bits | tex0_of(blank) & changing_bits)

        shapes = [(blank.width >> number, blank.height >> number) for number in range(old.level_count)]
        sizes = [round_up(blank.format.size_of(*shape), 16) for shape in shapes]
        if len(sizes) > 1:
            struct.pack_into(f"<{len(sizes)}I", header, _LEVEL_SIZES, *sizes)
        texels, cluts = bytes(round_up(sum(sizes), alignment)), cluts.ljust(round_up(len(cluts), alignment), b"\0")
        _SIZES.pack_into(header, 0, header_size + len(texels) + len(cluts), clut_size, len(texels), header_size)
        return parse_lone(TIM2, LONE_HEADER + header + texels + cluts)

    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        sizes, splices = picture_sizes(span), []
        for old, new in pairs:
            start = old.origin.start - span.start + _first_picture(old.data)
            splices.append(Splice.of_bytes(start, sizes[start], new.data[len(LONE_HEADER) :]))
        return Placing(span, splices), []
