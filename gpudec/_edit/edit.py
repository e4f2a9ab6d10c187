"""One texture and what replaces it."""

import math
from typing import NamedTuple

import numpy as np

from gpudec._consoles.decode import texture_indices
from gpudec._consoles.registry import applied_alpha, emulator_for
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import PaletteError, located
from gpudec._core.origin import Origin
from gpudec._core.text import counted, label, printable
from gpudec._core.texture import TextureRecord
from gpudec._edit.editors import OLD_ALPHA_KEPT, as_meant
from gpudec._edit.encode import encode_picture, psnr
from gpudec._edit.ghosts import bank_with_ghost
from gpudec._edit.palettes import palette_bytes, recoloured_palette
from gpudec._edit.picture import Picture
from gpudec._edit.replacements import Replacement, Reshaping

_LEAST_GOOD_PSNR = 30


class Edit(NamedTuple):
    original: TextureRecord
    texture: TextureRecord  # the new one
    replacement: Replacement | Reshaping
    psnr: float
    new_palette: Replacement | None = None  # for an external one
    has_halved_alpha: bool = False
    bank_with_ghost: int | None = None
    has_old_alpha: bool = False

    @property
    def is_change(self) -> bool:
        return self.replacement.is_change or self.new_palette is not None

    def summary(self) -> str:
        is_exact = math.isinf(self.psnr)
        quality = "exact" if is_exact else f"PSNR {self.psnr:.1f} dB"
        if not self.is_change:
            quality = "unchanged" if is_exact else f"unchanged, {quality}"
        summary = f"{self._label}: {quality}" + (", with its old alpha" if self.has_old_alpha else "")
        return f"{summary}; {self._new_shape()}" if isinstance(self.replacement, Reshaping) else summary

    def _new_shape(self) -> str:
        old, new = (f"{each.layout.format.name} {each.width}x{each.height}" for each in (self.original, self.texture))
        more = _memory_for(self.texture) - _memory_for(self.original)
        memory = f"{counted(abs(more), 'byte')} {'more' if more > 0 else 'less'}" if more else "no more"
        return f"it is {new} in place of {old}, and the game will need {memory} memory for it"

    def warnings(self) -> list[str]:
        warnings = [] if self.psnr >= _LEAST_GOOD_PSNR else [self._loss_warning()]
        if self.has_halved_alpha:
            advice = "if it comes from a PCSX2 pack, put it back with `gpudec replace --alpha raw`"
            warnings.append(
                f"{self._label}: the picture's alpha never passes 0x80, so it is half transparent; {advice}"
            )
        if self.is_change and (others := self.texture.metadata.get("shared_with")):
            warnings.append(f"{self._label}: it shares its data with {others}, so the edit shows there too")
        if _has_sides_of_powers_of_two(self.original) and not _has_sides_of_powers_of_two(self.texture):
            warnings.append(
                f"{self._label}: its sides are no longer powers of two, so it may not repeat or fit its model"
            )
        if self.has_old_alpha:
            warnings.append(f"{printable(self.replacement.picture)}: it has {OLD_ALPHA_KEPT}")
        if self.bank_with_ghost is not None:
            warnings.append(
                f"{self._label}: some texels look alike here and differ in palette bank {self.bank_with_ghost}, where "
                "the old picture may stay as a ghost; export with --indexed, and paint over them by index"
            )
        return warnings

    def _loss_warning(self) -> str:
        texture = self.texture
        if (texture.given_palette or texture.has_fixed_clut) and not self.new_palette:
            advice = "its colours are fixed, so paint with those that it has, or recolour it with --update-palette"
        elif texture.layout.clut and not texture.palette_size:
            advice = "its colours are fixed, so paint with those that it has"
        elif texture.palette_size:
            advice = f"reduce the picture to {texture.palette_size} colours in your editor, and avoid --keep-palette"
        else:
            advice = f"{texture.layout.format.name} cannot hold these colours or this alpha, so use fewer shades"
        return f"{self._label}: much of the picture is lost (PSNR {self.psnr:.1f} dB); {advice}"

    @property
    def _label(self) -> str:
        where, bank = label(self.texture.origin.source, self.texture.origin.member), self.texture.bank
        return f"{where} (bank {bank})" if bank else where


def make_edit(
    texture: TextureRecord,
    picture: Picture,
    picture_path: str,
    alpha: Alpha,
    *,
    keep_palette: bool,
    update_palette: bool = False,
    format: str | None = None,
) -> Edit:
    """A picture of another size, or another `format`, makes a new texture."""
    original = texture.or_grey()
    applied = applied_alpha(original, alpha)
    picture, before, has_old_alpha = as_meant(picture, texture, alpha)

    is_grey = (picture.rgba[..., :2] == picture.rgba[..., 1:3]).all()
    has_indices = picture.indices is not None and picture.indices.max() < texture.palette_size
    if texture.needs_palette and not (is_grey or has_indices):
        reason = "its palette is unknown, so the picture must be grey or indexed; or give one with --palette"
        raise located(PaletteError(reason), texture.origin)

    is_new_format = format is not None and format.lower() != texture.layout.format.name
    if is_new_format or picture.rgba.shape != before.shape:
        from gpudec._edit.reshape import blank_for

        applied = "scaled" if is_new_format and applied == "opaque" else applied
        blank = blank_for(texture, picture.rgba, format)
        new = encode_picture(blank.or_grey(), picture, applied, keep_palette=keep_palette and not is_new_format)
        quality = math.inf if blank.needs_palette and has_indices else psnr(new, picture, applied)
        return Edit(
            original, new, Reshaping(new.origin, texture, new, picture_path), quality, has_old_alpha=has_old_alpha
        )

    new_palette, recoloured = None, _recoloured(texture, picture, applied) if update_palette else None
    if recoloured and (palette := recoloured.given_palette):
        new_palette = Replacement(palette.origin, palette_bytes(palette), picture_path, True)

    new = encode_picture(recoloured or original, picture, alpha, keep_palette=keep_palette)
    quality = math.inf if texture.needs_palette and has_indices else psnr(new, picture, applied)
    has_halved_alpha = applied == "scaled" and _looks_like_pack_alpha(picture.rgba, before, texture)
    replacement = Replacement(new.origin, new.data, picture_path, new.data != texture.data)
    ghost = bank_with_ghost(new, applied) if _was_matched_by_colour(picture, original, new) else None
    return Edit(original, new, replacement, quality, new_palette, has_halved_alpha, ghost, has_old_alpha)


def _memory_for(texture: TextureRecord) -> int:
    (start, end), clut = texture.layout.extent(), texture.layout.clut
    return end - start + (clut.size if clut else 0)


def _has_sides_of_powers_of_two(texture: TextureRecord) -> bool:
    return texture.width.bit_count() == texture.height.bit_count() == 1


def _recoloured(texture: TextureRecord, picture: Picture, alpha: Alpha) -> TextureRecord | None:
    """With the picture's colours in a palette that is otherwise fixed: an external one, or one of several CLUTs."""
    old, clut = texture.palette, texture.layout.clut
    if old is None or not (texture.given_palette or texture.has_fixed_clut):
        return None
    new = recoloured_palette(texture, old, picture, alpha)
    if new is None or new.data == old.data:
        return None
    if texture.given_palette or clut is None:
        return texture.with_palette(new)
    return texture.with_data(texture.data[: clut.offset] + new.data + texture.data[clut.end :])


def _was_matched_by_colour(picture: Picture, old: TextureRecord, new: TextureRecord) -> bool:
    """Whether some of its indices changed, and the picture did not choose them."""
    if new.bank_count == 1:
        return False
    indices = texture_indices(new, 0)
    is_own = picture.indices is not None and np.array_equal(picture.indices, indices)
    return not is_own and not np.array_equal(indices, texture_indices(old, 0))


def _looks_like_pack_alpha(rgba: Rgba, original: Rgba, texture: TextureRecord) -> bool:
    """Whether its alpha stops at what the emulator takes for opaque, though the original's went higher."""
    emulator = emulator_for(texture)
    if emulator is None:
        return False
    return bool(0 < rgba[..., 3].max() <= emulator.opaque_alpha < original[..., 3].max())


def shared_palette_warning(palette: Origin, other_users: int, possible_users: int = 0) -> str:
    users = counted(other_users, "other texture")
    warning = f"{label(palette.source, palette.member)} gets new colours; it is used by {users}"
    return f"{warning}, and perhaps by {possible_users:,} without a palette" if possible_users else warning
