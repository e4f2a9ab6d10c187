"""3dfx's Glide, as the rest of gpudec sees it."""

from gpudec._consoles.console import Console, rows_layout
from gpudec._consoles.glide.formats import A8, FORMATS, NAME, PALETTE_ENTRY, YIQ, YIQ_TABLE_SIZE
from gpudec._core.alpha import Alpha
from gpudec._core.format import Format
from gpudec._core.layout import Clut, Layout, Level
from gpudec._core.texture import TextureRecord


def _auto_alpha(texture: TextureRecord) -> Alpha:
    """Many .3df files hold alpha 0 everywhere, because their picture had none."""
    format, level = texture.layout.format, texture.layout.levels[0]
    if not format.alpha.bits or format == A8:
        return "scaled"
    # Alpha is the top of each texel's first byte, so bytes below this have none.
    first_visible = 256 >> format.alpha.bits
    if texture.data[level.offset] >= first_visible:
        return "scaled"
    first_bytes = texture.data[level.offset : level.end : format.block_bits // 8]
    visible = first_bytes.translate(None, delete=bytes(range(first_visible)))
    return "scaled" if visible else "opaque"


def _raw_layout(format: Format, width: int, height: int) -> Layout:
    """A YIQ table stands in front of the texels, as in a .3df."""
    if format.palette_size or not format.index_field.bits:
        return rows_layout(format, width, height)
    level = Level(YIQ_TABLE_SIZE, format.size_of(width, height), width, height)
    return Layout("raw", format, (level,), Clut(PALETTE_ENTRY, 256, 0, YIQ_TABLE_SIZE, YIQ))


GLIDE = Console(
    NAME,
    "3dfx Glide",
    formats=FORMATS,
    codec=f"{__package__}.codec:GlideCodec",
    auto_alpha=_auto_alpha,
    raw_layout=_raw_layout,
    palette_entries=(PALETTE_ENTRY,),
)
