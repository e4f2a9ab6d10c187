"""How a texture may look on the screen."""

import numpy as np

from gpudec._core.arrays import Rgba
from gpudec._find.spots import Pictures

_NEARLY_OPAQUE = 0.95 * 255


def looks_of(rgba: Rgba) -> list[Rgba]:
    """With the colours multiplied by alpha. A game may also ignore alpha, so that what it hides is seen."""
    alpha = rgba[..., 3]
    lowest, highest = int(alpha.min()), int(alpha.max())
    if lowest == 255:
        return [rgba]
    opaque = rgba | np.array([0, 0, 0, 255], np.uint8)
    if lowest >= 0.9 * highest:
        return [opaque]
    stretched = alpha.astype(np.uint16) * 255 // highest
    blended = (opaque * stretched[..., None] // 255).astype(np.uint8)
    return [blended, opaque] if _hides_detail(rgba[..., 1], stretched < 128) else [blended]


def over_contrast(look: Rgba) -> Rgba:
    """A dark shape is seen against something bright."""
    alpha = look[..., 3:]
    if alpha.min() > _NEARLY_OPAQUE or look[..., :3].mean() > 0.25 * alpha.mean():
        return look
    return look + (255 - alpha) // 4 * 3


def halved(pictures: Pictures) -> Pictures:
    """An odd row or column is lost."""
    count, height, width, _ = pictures.shape
    even = pictures[:, : height // 2 * 2, : width // 2 * 2]
    # Four channels of 16 bits are added as one number.
    pairs = np.add(even[:, ::2], even[:, 1::2], dtype=np.uint16).view(np.uint64)
    sums = (pairs[:, :, ::2] + pairs[:, :, 1::2]).view(np.uint16)
    return ((sums + 2) >> 2).astype(np.uint8).reshape(count, height // 2, width // 2, 4)


def doubled(pictures: Pictures) -> Pictures:
    """The blur that follows rounds the steps off."""
    return pictures.view(np.uint32).repeat(2, axis=1).repeat(2, axis=2).view(np.uint8)


def _hides_detail(green: Rgba, is_hidden: np.ndarray) -> bool:
    steps = np.abs(np.diff(green.astype(np.int16)))
    is_inside = is_hidden[:, 1:] & is_hidden[:, :-1]
    return bool(steps[is_inside].sum() > 0.2 * steps.sum())
