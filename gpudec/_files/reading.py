"""What the readers of textures have in common."""

from gpudec._core.errors import CorruptError, UnsupportedError
from gpudec._core.layout import Layout
from gpudec._core.limits import MAX_SIDE
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord

_MOST_MADE_UP = 32 << 20  # bytes that salvaging may add, so that a tiny file cannot claim gigabytes


def check_sides(width: int, height: int) -> None:
    if not width or not height:
        raise CorruptError(f"impossible size {width}x{height}")
    if width > MAX_SIDE or height > MAX_SIDE:
        raise UnsupportedError(f"size {width}x{height} is past the limit of {MAX_SIDE} texels a side")


def salvage_texture(
    span: Span, origin: Origin, layout: Layout, global_index: int | None = None
) -> TextureRecord | None:
    """The levels that begin before the span ends, with zeros for what they lack. None if level 0 is not there."""
    levels = tuple(level for level in layout.levels if level.offset < span.size)
    if layout.levels[0] not in levels:
        return None
    shortened = layout.with_levels(levels)
    end = _used_size(shortened)
    if end - span.size > _MOST_MADE_UP:
        return None
    data = span.read(0, end).ljust(end, b"\0")
    return TextureRecord(origin, shortened, data, global_index, missing=max(_used_size(layout) - span.size, 1))


def _used_size(layout: Layout) -> int:
    cluts = layout.cluts or filter(None, [layout.clut])
    return max([layout.extent()[1], *(clut.end for clut in cluts)])
