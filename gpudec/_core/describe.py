"""Textures and palettes as JSON objects, whose keys users' programs read, and warnings about them."""

from typing import Any

from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted, label
from gpudec._core.texture import TextureRecord


def describe_palette(palette: PaletteRecord) -> dict[str, Any]:
    origin = palette.origin
    return {"name": origin.name, "source": origin.source, "member": origin.member, "entries": palette.clut.entry_count}


def describe_texture(texture: TextureRecord) -> dict[str, Any]:
    origin, layout = texture.origin, texture.layout
    described_palette = None
    if palette := texture.palette:
        described_palette = describe_palette(palette)
        described_palette["embedded"] = texture.given_palette is None
    return {
        "name": origin.name,
        "source": origin.source,
        "member": origin.member,
        "offset": origin.file_offset(),
        "container": layout.container,
        "format": layout.format.name,
        "width": texture.width,
        "height": texture.height,
        "level_count": texture.level_count,
        "metadata": texture.metadata,
        "palette": described_palette,
        "palette_size": texture.palette_size,
        "needs_palette": texture.needs_palette,
    }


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
