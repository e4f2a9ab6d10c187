"""One texture and what replaces it."""

import math
from typing import NamedTuple, Self

from gpudec._encode import picture as pictures
from gpudec._encode.texture import applied_alpha, psnr, with_picture
from gpudec._model.errors import PaletteError, UnsupportedError
from gpudec._model.origin import Packing
from gpudec._model.text import label
from gpudec._model.texture import Alpha, Texture

_REFUSALS = {
    Packing.ZIP: "a ZIP's checksums and offsets would change; unzip it, and patch that file",
    Packing.RAW_SECTORS: "raw sectors carry error correction that would no longer match; convert the image to an ISO",
}


class Edit(NamedTuple):
    texture: Texture  # the new one
    picture: str
    is_change: bool
    psnr: float

    @classmethod
    def of(cls, texture: Texture, path: str, alpha: Alpha, *, keep_palette: bool) -> Self:
        for layer in texture._origin.layers:
            if layer.packing in _REFUSALS:
                raise UnsupportedError(f"cannot be patched: {_REFUSALS[layer.packing]}")._at(texture._origin)
        picture, coloured = pictures.read(path, texture), texture._or_grey()
        is_grey = (picture.rgba[..., :2] == picture.rgba[..., 1:3]).all()
        has_indices = picture.indices is not None and picture.indices.max() < texture.palette_size
        if texture.needs_palette and not (is_grey or has_indices):
            reason = "its palette is unknown, so the picture must be grey or indexed; or give one with --palette"
            raise PaletteError(reason)._at(texture._origin)
        new = with_picture(coloured, picture, alpha, keep_palette=keep_palette)
        is_exact = texture.needs_palette and has_indices
        quality = math.inf if is_exact else psnr(new, picture, applied_alpha(coloured, picture, alpha))
        return cls(new, path, new._data != texture._data, quality)

    def line(self) -> str:
        quality = "exact" if math.isinf(self.psnr) else f"PSNR {self.psnr:.1f} dB"
        verdict = quality if self.is_change else "unchanged" if math.isinf(self.psnr) else f"unchanged, {quality}"
        return f"{label(self.texture.source, self.texture.member)}: {verdict}"
