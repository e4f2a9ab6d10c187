"""Textures and palettes as JSON objects. Users' programs read these keys."""

from gpudec._model.palette import Palette
from gpudec._model.texture import Texture


def palette(item: Palette) -> dict[str, object]:
    return {"name": item.name, "source": item.source, "member": item.member, "entries": len(item)}


def texture(item: Texture) -> dict[str, object]:
    colours = item.palette
    return {
        "name": item.name,
        "source": item.source,
        "member": item.member,
        "offset": item.offset,
        "container": item.container,
        "format": item.format,
        "width": item.width,
        "height": item.height,
        "level_count": item.level_count,
        "metadata": item.metadata,
        "palette": colours and {**palette(colours), "embedded": item._given_palette is None},
        "palette_size": item.palette_size,
        "needs_palette": item.needs_palette,
    }
