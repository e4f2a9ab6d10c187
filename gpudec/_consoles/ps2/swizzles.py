"""The swizzles that PS2 data may have without its header telling, and the sizes that each can have."""

from gpudec._consoles.ps2.formats import CSM1, CSM1_CT32, CT16, CT32, CT32T, PSMCT16, PSMT4, PSMT8, PSP, SWIZZLED
from gpudec._core.errors import ArgumentError, SwizzleError, located_in_item
from gpudec._core.format import Format
from gpudec._core.layout import LINEAR, ROWS, Level, TexelOrder
from gpudec._core.texture import TextureRecord

# `ct32` and `ct16` are named for the mode that the game uploads them in.
_ORDERS = {
    "ct32": CT32,
    "ct32t": {PSMT4: CT32T},
    "ct16": {PSMT4: CT16},
}


class Ps2Swizzler:
    names: tuple[str, ...] = ("none", *_ORDERS, "psp")

    def names_for(self, format: Format) -> tuple[str, ...]:
        return swizzle_names_for(format)

    def apply(self, texture: TextureRecord, name: str) -> TextureRecord:
        """Lower levels that are too small for it stay in rows."""
        layout = texture.layout
        if texel_order(name, layout.format, texture.width, texture.height) is None:
            raise located_in_item(size_error(name, layout.format, texture.width, texture.height), texture.origin)
        levels = []
        for offset, size, width, height, _, _ in layout.levels:
            # A raw texture may be decoded where it lies in its file.
            is_aligned = (offset - layout.levels[0].offset) % 4 == 0 and (
                layout.container != "raw" or texture.origin.start % 4 == 0
            )
            order = texel_order(name, layout.format, width, height, is_aligned=is_aligned)
            levels.append(Level(offset, size, width, height, order or ROWS))
        return texture.with_layout(layout.with_swizzle(name, tuple(levels)))


def swizzle_names_for(format: Format) -> tuple[str, ...]:
    return ("none", *(name for name, orders in _ORDERS.items() if format in orders), "psp")


def texel_order(name: str, format: Format, width: int, height: int, *, is_aligned: bool = True) -> TexelOrder | None:
    """None for a size that the swizzle cannot have."""
    if name == "none":
        return ROWS
    if name == "psp":
        return PSP if width * format.block_bits % 128 == 0 and height % 8 == 0 else None
    page = SWIZZLED[format]
    is_whole_pages = width % page.tile_width == 0 and height % page.tile_height == 0
    if name == "ct32" and is_whole_pages and is_aligned:
        return page
    if name == "ct16" or format == PSMT8:
        fits = width % 16 == 0 and height % 4 == 0
    elif format == PSMCT16:
        fits = is_whole_pages or (width <= 64 and height <= 64 and width % 16 == 0 and height % 8 == 0)
    else:
        fits = width % (32 if width <= 128 else 128) == 0 and height % (16 if height <= 128 else 128) == 0
    return _ORDERS[name][format] if fits else None


def size_error(name: str, format: Format, width: int, height: int) -> SwizzleError:
    near = [
        (abs(other_width - width) + abs(other_height - height), other_width, other_height)
        for other_width in _multiples_of_4_around(width)
        for other_height in _multiples_of_4_around(height)
        if texel_order(name, format, other_width, other_height)
    ]
    _, valid_width, valid_height = min(near)
    return SwizzleError(
        f"{width}x{height} {format.name} cannot have the swizzle {name}; "
        f"the nearest size that can is {valid_width}x{valid_height}"
    )


def _csm1(entry: Format, count: int) -> str:
    return CSM1 if count > 16 else LINEAR


def _csm1_ct32(entry: Format, count: int) -> str:
    if (entry, count) != (PSMCT16, 256):
        raise ArgumentError(f"csm1-ct32 is for 256 psmct16 entries, not {count} of {entry.name}")
    return CSM1_CT32


CLUT_ORDERS = {"csm1": _csm1, "csm1-ct32": _csm1_ct32}


def _multiples_of_4_around(side: int) -> range:
    return range(max(side // 4 * 4 - 64, 4), side + 68, 4)
