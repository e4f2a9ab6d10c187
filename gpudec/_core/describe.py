"""Textures and palettes as JSON objects, whose keys users' programs read, and warnings about them."""

from typing import Any

from gpudec._core.layout import Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted, label
from gpudec._core.texture import TextureRecord


def describe_item(item: TextureRecord | PaletteRecord) -> dict[str, Any]:
    if isinstance(item, PaletteRecord):
        return {"kind": "palette", **describe_palette(item)}
    return {"kind": "texture", **describe_texture(item)}


def describe_palette(palette: PaletteRecord) -> dict[str, Any]:
    return _describe_clut(palette.whole_clut, palette.origin)


def describe_texture(texture: TextureRecord) -> dict[str, Any]:
    origin, layout = texture.origin, texture.layout
    level, palette_size = layout.levels[0], layout.format.palette_size
    palette = None
    if texture.given_palette:
        palette = describe_palette(texture.given_palette)
        palette["embedded"] = False
    elif layout.clut and palette_size:
        palette = _describe_clut(layout.clut, origin)
        palette["embedded"] = True
    if palette:
        palette |= describe_bank(texture)
    return {
        "name": origin.name,
        "source": origin.source,
        "member": origin.member,
        "offset": origin.file_offset(),
        "container": layout.container,
        "format": layout.format.name,
        "width": level.width,
        "height": level.height,
        "level_count": len(layout.levels),
        "metadata": texture.metadata,
        "palette": palette,
        "palette_size": palette_size,
        "needs_palette": palette is None and palette_size > 0,
    }


def describe_bank(texture: TextureRecord) -> dict[str, int]:
    count = texture.bank_count
    return {"bank": texture.bank, "bank_count": count} if count > 1 else {}


def _describe_clut(clut: Clut, origin: Origin) -> dict[str, Any]:
    return {"name": origin.name, "source": origin.source, "member": origin.member, "entries": clut.entry_count}


def grey_warning(texture: TextureRecord) -> str | None:
    if not texture.needs_palette:
        return None
    where = label(texture.origin.source, texture.origin.member)
    return f"{where}: has no palette, so it is grey; give one with --palette FILE"


def salvage_warning(texture: TextureRecord) -> str | None:
    if not texture.missing:
        return None
    where = label(texture.origin.source, texture.origin.member)
    return f"{where}: salvaged without {counted(texture.missing, 'byte')}, so the picture may be wrong"
