"""Two indices may look alike in one palette and differ in another: clear in the first, and a shadow in the second.

An editor cannot show them apart, so what is left of the old picture turns up under the other palette, as a ghost.
"""

import numpy as np

from gpudec._consoles.colours import as_colours
from gpudec._consoles.decode import texture_indices, texture_palette
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Colours
from gpudec._core.texture import TextureRecord


def bank_with_ghost(texture: TextureRecord, alpha: Alpha) -> int | None:
    """One that tells apart some of its texels that look alike in its own."""
    if texture.bank_count == 1:
        return None
    used = np.unique(texture_indices(texture, 0))
    looks = _looks(texture, alpha)[used]
    _, firsts, first_of_each = np.unique(looks, return_index=True, return_inverse=True)
    for other in texture.in_every_bank():
        there = _looks(other, alpha)[used]
        if (there != there[firsts][first_of_each]).any():
            return other.bank
    return None


def commonest_look_alikes(texture: TextureRecord, alpha: Alpha) -> Colours:
    """For each index, the one of the very same colour that the texture uses most. That is the plainest elsewhere."""
    colours = as_colours(texture_palette(texture, alpha))
    uses = np.bincount(texture_indices(texture, 0).ravel(), minlength=len(colours))
    weights = np.where(colours[:, None] == colours, 2 * uses + np.eye(len(colours), dtype=int), -1)
    return np.asarray(weights.argmax(axis=1), np.uint32)


def _looks(texture: TextureRecord, alpha: Alpha) -> Colours:
    """All that are clear look alike."""
    rgba = texture_palette(texture, alpha)
    return np.where(rgba[:, 3] == 0, 0, as_colours(rgba))
