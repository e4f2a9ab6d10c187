"""A picture put back into raw data. A CLUT in the same file is treated as if it were embedded."""

from gpudec._core.alpha import Alpha
from gpudec._core.texture import TextureRecord
from gpudec._edit.edit import Edit, make_edit
from gpudec._edit.picture import Picture
from gpudec._edit.replacements import AnyEdit, Replacement


def make_raw_edit(
    texture: TextureRecord, picture: Picture, picture_path: str, alpha: Alpha, *, keep_palette: bool
) -> tuple[Edit, list[AnyEdit]]:
    origin, palette = texture.origin, texture.given_palette
    texels_size = len(texture.data)
    if palette is None or not _lies_beside(texture):
        edit = make_edit(texture, picture, picture_path, alpha, keep_palette=keep_palette)
        return edit, [edit.replacement]
    edit = make_edit(texture.with_palette_embedded(), picture, picture_path, alpha, keep_palette=keep_palette)
    texels, colours = edit.texture.data[:texels_size], edit.texture.data[texels_size:]
    return edit, [
        Replacement(origin, texels, picture_path, texels != texture.data),
        Replacement(palette.origin, colours, picture_path, colours != palette.data),
    ]


def _lies_beside(texture: TextureRecord) -> bool:
    """Whether its CLUT is in the same bytes, and clear of the texels."""
    assert texture.given_palette is not None
    own, other = texture.origin, texture.given_palette.origin
    own_end, other_end = own.start + len(texture.data), other.start + len(texture.given_palette.data)
    is_clear = other.start >= own_end or own.start >= other_end
    return is_clear and (own.source, own.member, own.layers) == (other.source, other.member, other.layers)
