"""What the side panel says about a texture, and about one texel of it."""

from typing import NamedTuple, TypeAlias

from gpudec._consoles.decode import codec_for, texture_clut
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord

Facts: TypeAlias = list[tuple[str, str]]


class Texel(NamedTuple):
    level: int
    x: int
    y: int
    value: int
    palette_index: int | None
    raw: list[int]
    scaled: list[int]
    distance: int  # from the texture's first byte


def inspect(texture: TextureRecord, number: int, x: int, y: int) -> Texel:
    format, level = texture.layout.format, texture.level(number)
    codec = codec_for(format.console)
    distance, value = codec.locate_texel(texture, level, x, y)
    raw = codec.decode_texel(texture, level, x, y, texture_clut(texture, "raw"), "raw")
    scaled = codec.decode_texel(texture, level, x, y, texture_clut(texture, "scaled"), "scaled")
    index = value & format.index_field.mask if format.palette_size else None
    return Texel(number, x, y, value, index, raw.tolist(), scaled.tolist(), distance)


def about_texel(texture: TextureRecord, texel: Texel) -> Facts:
    bits = texture.layout.format.block_bits
    stored = f"0x{texel.value:0{bits // 4}X}" if bits <= 32 else f"code {texel.value} of its block"
    return [
        ("Position", f"{texel.x}, {texel.y} of level {texel.level}"),
        ("Stored", stored if texel.palette_index is None else f"{stored}, index {texel.palette_index}"),
        ("Raw", "  ".join(map(str, texel.raw))),
        ("Scaled", "  ".join(map(str, texel.scaled))),
        ("Offset", _offset(texture, texel.distance)),
    ]


def about_texture(texture: TextureRecord, path: str) -> Facts:
    layout, metadata = texture.layout, texture.metadata
    levels = layout.levels
    codes = [f"0x{metadata[name]:02X}" for name in ("data_format", "pixel_format") if name in metadata]
    facts = [
        ("Format", f"{layout.container} {layout.format.name}" + (f" ({', '.join(codes)})" if codes else "")),
        ("Size", f"{texture.width}x{texture.height}"),
        ("Levels", f"{len(levels)}, down to {levels[-1].width}x{levels[-1].height}" if len(levels) > 1 else "1"),
        ("Order", ", then ".join(dict.fromkeys(level.order.name for level in levels))),
        ("Global index", str(metadata.get("global_index", ""))),
        ("TEX0", str(metadata.get("gs_tex0", ""))),
        ("Comment", printable(str(metadata.get("comment", "")))),
        ("File", printable(path)),
        ("Member", texture.origin.member),
        ("Offset", _offset(texture, 0)),
    ]
    return [(name, value) for name, value in facts if value]


def _offset(texture: TextureRecord, distance: int) -> str:
    offset = texture.origin.file_offset(distance)
    return f"0x{texture.origin.position_of(distance):X}, unpacked" if offset is None else f"0x{offset:X}"
