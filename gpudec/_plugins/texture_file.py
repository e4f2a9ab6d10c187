"""A plug-in's texture file, as the file type that a scan knows."""

import operator
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from gpudec._consoles.registry import with_swizzle
from gpudec._core.errors import Error, located, located_in_item
from gpudec._core.layout import Clut, Layout, Level
from gpudec._core.names import member_steps
from gpudec._core.origin import Extent, Origin, join_member
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.raw import find_format, raw_clut, raw_layout
from gpudec._plugins import interface
from gpudec._plugins.blame import Method
from gpudec._plugins.data import FileData, checked_extent, checked_name
from gpudec._plugins.registry import PluginKey


class _Described(NamedTuple):
    """A surface that has been checked. Its extents count from the file's start."""

    layout: Layout  # as if its levels lay one after another, with no CLUT
    levels: list[Extent]
    clut: Clut | None  # at its offset in the file


def as_file_type(key: PluginKey) -> FileType:
    return FileType(key.name, "", "textures", (), partial(_read, key))


def _read(key: PluginKey, span: Span, origin: Origin, salvage: bool) -> Parsed:
    method, failure = Method(key, "textures"), None
    names: list[str] = []
    surfaces: list[_Described | Error] = []
    try:
        for surface, line in method.entries(FileData(span)):
            names.append("")
            try:
                if not isinstance(surface, interface.Surface):
                    raise TypeError(f"textures must yield plugin.Surface, not {type(surface).__name__}")
                names[-1] = checked_name(surface.name)
                surfaces.append(_check(key, surface, span.size))
            except (Error, TypeError, ValueError) as error:
                surfaces.append(method.fault(error.args[0], line))
    except Error as error:
        failure = located(error, origin)
    is_whole_file = names == [""] and failure is None
    origins = [origin] if is_whole_file else _origins_inside(origin, names)
    return Parsed(_items(span, origin, surfaces, origins, failure), span.size)


def _origins_inside(file: Origin, names: list[str]) -> list[Origin]:
    steps = zip(member_steps(names), names, strict=True)
    return [Origin(file.source, join_member(file.member, step), name, file.layers, file.start) for step, name in steps]


def _check(key: PluginKey, surface: interface.Surface, file_size: int) -> _Described:
    offsets = [surface.offset, *surface.mip_offsets]
    width, height = operator.index(surface.width), operator.index(surface.height)
    layout = _layout(key, str(surface.format), width, height, len(offsets), str(surface.swizzle).lower())
    sizes = [layout.levels[0].end, *(level.size for level in layout.levels[1:])]  # a codebook lies in front of level 0
    levels = [
        Extent(*checked_extent(f"level {number}", offset, size, file_size))
        for number, (offset, size) in enumerate(zip(offsets, sizes, strict=True))
    ]
    if surface.clut is None:
        return _Described(layout, levels, None)
    if not isinstance(surface.clut, interface.Clut):
        raise TypeError(f"clut must be a plugin.Clut, not {type(surface.clut).__name__}")
    if not layout.format.palette_size:
        raise ValueError(f"{layout.format.name} textures take no palette")
    clut = raw_clut(operator.index(surface.clut.entries), str(surface.clut.format), str(surface.clut.order))
    offset, _ = checked_extent("the CLUT", surface.clut.offset, clut.size, file_size)
    return _Described(layout, levels, clut._replace(offset=offset))


@lru_cache(maxsize=1024)
def _layout(key: PluginKey, format_name: str, width: int, height: int, level_count: int, swizzle: str) -> Layout:
    format = find_format(format_name)
    layout = raw_layout(format, width, height)
    if level_count > max(width, height).bit_length():
        raise ValueError(f"{width}x{height} cannot have {level_count} levels")
    levels = list(layout.levels)
    for number in range(1, level_count):
        alone = raw_layout(format, max(width >> number, 1), max(height >> number, 1)).levels[0]
        levels.append(Level(levels[-1].end, alone.size, alone.width, alone.height, alone.order))
    layout = with_swizzle(TextureRecord(Origin(""), layout.with_levels(tuple(levels)), b""), swizzle).layout
    return layout._replace(container=key.name.lower(), takes_swizzle=False, plugin=(key.name, key.file))


def _items(
    span: Span, file: Origin, surfaces: list[_Described | Error], origins: list[Origin], failure: Error | None
) -> Iterator[Item]:
    sound = {number: each for number, each in enumerate(surfaces) if isinstance(each, _Described)}
    sharing = _that_share_bytes(sound)
    palettes = _read_palettes(span, file, [clut for number in sorted(sharing) if (clut := sound[number].clut)])
    yield from palettes.values()
    for number, (surface, origin) in enumerate(zip(surfaces, origins, strict=True)):
        if isinstance(surface, Error):
            yield located_in_item(surface, origin)
        else:
            palette = palettes[surface.clut] if number in sharing and surface.clut else None
            yield _read_texture(span, origin, surface, palette)
    if failure:
        yield failure


def _that_share_bytes(surfaces: dict[int, _Described]) -> set[int]:
    """An edit may not give one of these new colours, as that would spoil another. So its palette is external."""
    extents = [(extent, number) for number, each in surfaces.items() for extent in each.levels]
    extents += [(Extent(each.clut.offset, each.clut.size), number) for number, each in surfaces.items() if each.clut]
    sharing, end, owner = set(), 0, 0  # the furthest end so far, and whose that is
    for (start, size), number in sorted(extents):
        if start < end and number != owner:
            sharing |= {number, owner}
        if start + size > end:
            end, owner = start + size, number
    return sharing


def _read_palettes(span: Span, file: Origin, cluts: Iterable[Clut]) -> dict[Clut, PaletteRecord]:
    distinct = list(dict.fromkeys(cluts))
    palettes = {}
    for clut, step in zip(distinct, member_steps([f"@{clut.offset:#x}" for clut in distinct]), strict=True):
        origin = Origin(file.source, join_member(file.member, step), "", file.layers, file.start + clut.offset)
        palettes[clut] = PaletteRecord(origin, clut.at_start(), span.read(clut.offset, clut.size), header=b"")
    return palettes


def _read_texture(span: Span, origin: Origin, surface: _Described, palette: PaletteRecord | None) -> TextureRecord:
    """Its bytes are gathered from wherever they lie: the levels, and then a CLUT of its own."""
    layout, extents, clut = surface
    if clut:
        layout = layout._replace(variant=f"{layout.variant} {clut.order}")
    if clut and not palette:
        layout = layout.with_clut(clut._replace(offset=layout.levels[-1].end))
        extents = [*extents, Extent(clut.offset, clut.size)]
    data = b"".join([span.read(start, size) for start, size in extents])
    pieces = tuple([Extent(span.start + start, size) for start, size in extents])
    return TextureRecord(origin._replace(start=pieces[0].start, pieces=pieces), layout, data, given_palette=palette)
