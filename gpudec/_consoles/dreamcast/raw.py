"""The Dreamcast's formats with no header: in rows unless they are said to be twiddled, but VQ always is."""

from gpudec._consoles.console import rows_layout
from gpudec._consoles.dreamcast.formats import CODEBOOK_ENTRY_SIZE, CODEBOOK_FORMATS, TWIDDLED, YUV422, can_be_twiddled
from gpudec._core.errors import ArgumentError, SwizzleError, located_in_item
from gpudec._core.format import Format
from gpudec._core.layout import ROWS, Codebook, Layout, Level
from gpudec._core.texture import TextureRecord


def raw_layout(format: Format, width: int, height: int) -> Layout:
    if format == YUV422 and width % 2:
        raise ArgumentError(f"YUV422 texels come in pairs; the nearest size is {width + 1}x{height}")
    if format not in CODEBOOK_FORMATS:
        return rows_layout(format, width, height)
    if not can_be_twiddled(width, height):
        raise _size_error(width, height)
    level = Level(256 * CODEBOOK_ENTRY_SIZE, format.size_of(width, height), width, height, TWIDDLED)
    return Layout("raw", format, (level,), codebook=Codebook(0, 256))


class Twiddler:
    names: tuple[str, ...] = ()

    def names_for(self, format: Format) -> tuple[str, ...]:
        return "none", "twiddled"

    def apply(self, texture: TextureRecord, name: str) -> TextureRecord:
        if texture.layout.codebook:
            return texture
        is_square = texture.width == texture.height  # only then may its mips be smaller than 4 a side
        for level in texture.layout.levels[:1] if is_square else texture.layout.levels:
            if name != "none" and not can_be_twiddled(level.width, level.height):
                raise located_in_item(_size_error(level.width, level.height), texture.origin)
        order = ROWS if name == "none" else TWIDDLED
        levels = tuple(level._replace(order=order) for level in texture.layout.levels)
        return texture.with_layout(texture.layout.with_swizzle(name, levels))


def _size_error(width: int, height: int) -> SwizzleError:
    nearest = (max(1 << (side * 4 // 3).bit_length() - 1, 4) for side in (width, height))
    return SwizzleError(
        f"{width}x{height} cannot be twiddled; the nearest size that can is {'x'.join(map(str, nearest))}"
    )
