"""Whether a texture's alpha is the GS's, where 0x80 is opaque."""

from gpudec._consoles.ps2.formats import CSM1, PSMCT32, PSMT4
from gpudec._core.alpha import Alpha
from gpudec._core.layout import Clut
from gpudec._core.texture import TextureRecord

_UP_TO_OPAQUE = bytes(range(0x81))


def auto_alpha(texture: TextureRecord) -> Alpha:
    """One whose alpha runs to 0xFF has more texels above 0x80 than at it."""
    if not texture.layout.may_have_full_alpha or not texture.has_scalable_alpha:
        return "scaled"
    alphas = _texel_alphas(texture)
    above = len(alphas.translate(None, delete=_UP_TO_OPAQUE))
    return "raw" if above and above > alphas.count(0x80) else "scaled"


def _texel_alphas(texture: TextureRecord) -> bytes:
    """Of level 0, in no particular order. None at all if its CLUT has none above 0x80."""
    format, level = texture.layout.format, texture.layout.levels[0]
    in_use = texture.clut_in_use()
    if in_use is None:
        return texture.data[level.offset + 3 : level.end : 4]
    clut, data = in_use
    stored = data[clut.offset + 3 : clut.end : 4]
    if clut.entry != PSMCT32 or max(stored) <= 0x80:
        return b""
    by_index = _in_index_order(clut, stored)
    indices = texture.data[level.offset : level.end]
    if format != PSMT4:
        return indices.translate(by_index)
    by_low_nibble = by_index[:16] * 16
    by_high_nibble = bytes(by_index[byte >> 4] for byte in range(256))
    return indices.translate(by_low_nibble) + indices.translate(by_high_nibble)


def _in_index_order(clut: Clut, stored: bytes) -> bytes:
    stored = stored[:256].ljust(256, b"\0")
    if clut.order != CSM1:
        return stored
    return b"".join(stored[start + run : start + run + 8] for start in range(0, 256, 32) for run in (0, 16, 8, 24))
