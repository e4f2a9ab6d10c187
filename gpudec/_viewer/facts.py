"""What the side panel says about a texture, and about one texel of it."""

from typing import NamedTuple, TypeAlias

from gpudec._cpu.colours import as_rgba
from gpudec._cpu.decode import colour, palette_of
from gpudec._cpu.texels import stored_position, unpack
from gpudec._model.text import printable
from gpudec._model.texture import Alpha, Texture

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


def inspect(texture: Texture, number: int, x: int, y: int) -> Texel:
    texel, level = texture._layout.texel, texture._level(number)
    position = stored_position(texel, level, x, y)
    distance = level.offset + position * texel.bits // 8
    nibble = position % 2 if texel.bits == 4 else 0
    values = unpack(texel, texture._data, distance, nibble + 1)[nibble:]

    def rgba(alpha: Alpha) -> list[int]:
        return list(as_rgba(colour(texel, values, palette_of(texture, alpha), alpha)).tobytes())

    value = int(values[0])
    index = value & texel.index.mask if texel.palette_size else None
    return Texel(number, x, y, value, index, rgba("raw"), rgba("scaled"), distance)


def about_texel(texture: Texture, texel: Texel) -> Facts:
    stored = f"0x{texel.value:0{texture._layout.texel.bits // 4}X}"
    return [
        ("Position", f"{texel.x}, {texel.y} of level {texel.level}"),
        ("Stored", stored if texel.palette_index is None else f"{stored}, index {texel.palette_index}"),
        ("Raw", "  ".join(map(str, texel.raw))),
        ("Scaled", "  ".join(map(str, texel.scaled))),
        ("Offset", _offset(texture, texel.distance)),
    ]


def about_texture(texture: Texture, path: str) -> Facts:
    levels, metadata = texture._layout.levels, texture.metadata
    swizzled = [str(number) for number, level in enumerate(levels) if level.swizzled]
    codes = f" (0x{metadata['data_format']:02X}, 0x{metadata['pixel_format']:02X})" if "data_format" in metadata else ""
    facts = [
        ("Format", f"{texture.container} {texture.format}{codes}"),
        ("Size", f"{texture.width}x{texture.height}"),
        ("Levels", f"{len(levels)}, down to {levels[-1].width}x{levels[-1].height}" if levels[1:] else "1"),
        ("Swizzled", f"level{'s' * (len(swizzled) > 1)} {', '.join(swizzled)}" if swizzled else "none"),
        ("Global index", str(metadata.get("global_index", ""))),
        ("File", printable(path)),
        ("Member", texture.member),
        ("Offset", _offset(texture, 0)),
    ]
    return [fact for fact in facts if fact[1]]


def _offset(texture: Texture, distance: int) -> str:
    offset = texture._origin.offset(distance)
    return f"0x{texture._origin.start + distance:X}, unpacked" if offset is None else f"0x{offset:X}"
