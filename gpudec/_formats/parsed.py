"""What the readers of textures and palettes have in common."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, UnsupportedError
from gpudec._model.layout import Layout
from gpudec._model.limits import MAX_SIDE
from gpudec._model.origin import Origin
from gpudec._model.palette import Palette
from gpudec._model.text import counted
from gpudec._model.texture import Texture

Item: TypeAlias = Texture | Palette | Error

_MOST_MADE_UP = 32 << 20  # bytes that salvaging may add, so that a tiny file cannot claim gigabytes


class Parsed(NamedTuple):
    items: Iterable[Item]
    size: int  # of the whole entry


def check_sides(width: int, height: int) -> None:
    if not width or not height:
        raise CorruptError(f"impossible size {width}x{height}")
    if width > MAX_SIDE or height > MAX_SIDE:
        raise UnsupportedError(f"size {width}x{height} is past the limit of {MAX_SIDE} texels a side")


def truncated(what: str, missing: int) -> CorruptError:
    return CorruptError(f"truncated: {what} lacks {counted(missing, 'byte')}")


def salvaged(span: Span, origin: Origin, layout: Layout, global_index: int | None = None) -> Texture | None:
    """The levels that begin before the span ends, the last one filled up with zeros."""
    levels = tuple(level for level in layout.levels if level.offset < span.size)
    if not levels or (end := layout.end_of(levels[-1])) - span.size > _MOST_MADE_UP:
        return None
    missing = max(layout.end_of(layout.levels[-1]) - span.size, 1)
    data = span.read(0, end).ljust(end, b"\0")
    return Texture(origin, layout._replace(levels=levels), data, global_index, None, missing)
