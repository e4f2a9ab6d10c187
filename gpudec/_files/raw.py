"""Textures and palettes with no header, laid out as the user says."""

from gpudec._consoles.registry import CONSOLES, with_swizzle
from gpudec._core.errors import ArgumentError, CorruptError, Error, located
from gpudec._core.format import Format
from gpudec._core.layout import LINEAR, Clut, Layout
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.text import counted, listed
from gpudec._core.texture import TextureRecord
from gpudec._files.reading import check_sides

_MOST_ENTRIES = 1024


def formats_by_name() -> dict[str, Format]:
    return {format.name: format for console in CONSOLES.values() for format in console.formats}


def entry_formats_by_name() -> dict[str, Format]:
    return {entry.name: entry for console in CONSOLES.values() for entry in console.palette_entries}


def find_format(name: str) -> Format:
    return _find(name, formats_by_name(), "format")


def clut_orders_for(entry: Format) -> list[str]:
    return [LINEAR, *CONSOLES[entry.console].clut_orders]


def raw_layout(format: Format, width: int, height: int) -> Layout:
    try:
        check_sides(width, height)
    except Error as error:
        raise ArgumentError(error.args[0]) from None
    return CONSOLES[format.console].raw_layout(format, width, height)._replace(takes_swizzle=True)


def raw_texture(span: Span, origin: Origin, layout: Layout, swizzle: str) -> TextureRecord:
    """The span starts with its bytes. They are read last, so that a wrong size is refused at once."""
    texture = with_swizzle(TextureRecord(origin, layout, b""), swizzle.lower())
    level = layout.levels[0]
    return texture.with_data(_read(span, origin, level.end, f"{level.width}x{level.height} {layout.format.name}"))


def raw_palette(span: Span, origin: Origin, count: int, format_name: str, order_name: str) -> PaletteRecord:
    clut = raw_clut(count, format_name, order_name)
    data = _read(span, origin, clut.size, f"a CLUT of {count} {clut.entry.name} entries")
    return PaletteRecord(origin, clut, data, header=b"")


def raw_clut(count: int, format_name: str, order_name: str) -> Clut:
    entry, order_name = _find(format_name, entry_formats_by_name(), "CLUT's format"), order_name.lower()
    if not 1 <= count <= _MOST_ENTRIES:
        raise ArgumentError(f"a palette has 1 to {_MOST_ENTRIES} entries, not {count}")
    if order_name not in clut_orders_for(entry):
        raise ArgumentError(f"the order of a {entry.name} CLUT must be {listed(clut_orders_for(entry), 'or')}")
    order = LINEAR if order_name == LINEAR else CONSOLES[entry.console].clut_orders[order_name](entry, count)
    return Clut(entry, count, 0, entry.size_of(count), order)


def _find(name: str, formats: dict[str, Format], what: str) -> Format:
    aliases = {alias: format for console in CONSOLES.values() for alias, format in console.aliases.items()}
    format = formats.get(name.lower()) or aliases.get(name.lower())
    if format is None or format.name not in formats:
        raise ArgumentError(f"the {what} {name!r} is none of {', '.join(formats)}")
    return format


def _read(span: Span, origin: Origin, size: int, what: str) -> bytes:
    if size > span.size:
        reason = f"{what} takes {counted(size, 'byte')}, and the data ends {counted(size - span.size, 'byte')} too soon"
        raise located(CorruptError(reason), origin)
    try:
        return span.read(0, size)
    except Error as error:
        raise located(error, origin) from None
