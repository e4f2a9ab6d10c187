"""Decides which CLUT a new picture gets, and finds its texels in it."""

from collections.abc import Sequence

import numpy as np

from gpudec._consoles.colours import as_colours, as_rgba
from gpudec._consoles.decode import codec_for, texture_indices
from gpudec._consoles.quantise import nearest_entries, quantise
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Colours, Rgba
from gpudec._core.texture import TextureRecord
from gpudec._edit.palettes import write_clut

_WITHOUT_ALPHA = np.array([1, 1, 1, 0], np.uint8)


class ClutEditor:
    """A texture's CLUT in index order, as `alpha` shows it. `channels` is 3 where the picture hides alpha, else 4."""

    def __init__(self, texture: TextureRecord, alpha: Alpha, channels: int, *, keep: bool) -> None:
        in_use = texture.clut_in_use()
        assert in_use is not None
        self.clut, self._data = in_use
        self._codec = codec_for(self.clut.entry.console)
        self._alpha = alpha
        self._channels = channels
        self._size = texture.palette_size or 256
        self._positions = self._codec.clut_positions(self.clut)[: self._size]
        self._before = as_rgba(self._codec.read_clut(self.clut, self._data, alpha))[: self._size]
        self.rgba = self._before.copy()

        given = texture.given_palette
        is_the_only_one = given is None and not texture.has_fixed_clut
        self._may_change = not keep and is_the_only_one and self._codec.can_rewrite(self.clut)
        self._is_unknown = given is not None and not given.origin.source  # a grey one stands in for it
        self._colour_before_alpha = False
        # Past the end of a short palette the hardware has leftovers, so only indices already in use may point there.
        self._is_stored = self._positions < self.clut.stored_count
        self._is_usable = self._is_stored.copy()
        if not self._is_usable.all():
            self._is_usable[texture_indices(texture, 0)] = True

    @property
    def has_changed(self) -> bool:
        return not np.array_equal(self.rgba, self._before)

    @property
    def has_alpha(self) -> bool:
        """Whatever its entries are, an index past its end is transparent."""
        return bool(self.clut.entry.alpha.bits or (self._is_usable & ~self._is_stored).any())

    def agrees_with(self, indices: Bytes, rgba: Rgba) -> bool:
        """Whether an indexed picture's indices mean the same colours here."""
        if not self._can_use(indices):
            return False
        channels = self._channels
        return self._is_unknown or np.array_equal(self.rgba[indices][..., :channels], rgba[..., :channels])

    def adopt(self, indices: Bytes, palette: Rgba) -> bool:
        """Takes an indexed picture's palette, if that is possible."""
        if not (self._may_change and self._can_use(indices) and self._is_stored[indices].all()):
            return False
        self.rgba[: len(palette), : self._channels] = palette[: self._size, : self._channels]
        self.rgba = np.where(self._is_stored[:, None], self._snap(self.rgba), self._before)
        return True

    def choose_colours(self, levels: Sequence[Rgba]) -> None:
        """Keeps the CLUT if it holds level 0's colours, or else makes the best one that is allowed."""
        if self._holds(levels[0], 4):
            return
        # With the alpha that it hid, the picture may need a new CLUT. If none can hold it, its colours come first.
        slots = np.flatnonzero(self._is_stored)
        could_be_exact = self._may_change and len(np.unique(as_colours(levels[0]))) <= len(slots)
        self._colour_before_alpha = not could_be_exact and self._channels == 3 and self._holds(levels[0], 3)
        if self._colour_before_alpha or not self._may_change:
            return
        chosen = quantise(levels[0], len(slots), self._snap)
        spare = len(slots) - len(chosen)
        if spare and len(levels) > 1:
            lower_levels = np.concatenate([level.reshape(-1, 4) for level in levels[1:]])
            chosen = np.concatenate([chosen, quantise(lower_levels, spare, self._snap)])
        self.rgba[slots[: len(chosen)]] = chosen

    def find_indices(self, rgba: Rgba) -> Colours:
        usable = np.flatnonzero(self._is_usable).astype(np.uint32)
        palette = self.rgba[usable]
        nearest = nearest_entries(rgba, palette)
        if self._colour_before_alpha:
            nearest_by_colour = nearest_entries(rgba * _WITHOUT_ALPHA, palette * _WITHOUT_ALPHA)
            is_better = _same_colour(palette[nearest_by_colour], rgba) & ~_same_colour(palette[nearest], rgba)
            nearest = np.where(is_better, nearest_by_colour, nearest)
        return usable[nearest]

    def written_into(self, data: bytes) -> bytes:
        return write_clut(self.clut, data, self.rgba, self._alpha)

    def _can_use(self, indices: Bytes) -> bool:
        return bool(indices.max() < self._size and self._is_usable[indices].all())

    def _holds(self, rgba: Rgba, channels: int) -> bool:
        mask = np.uint32((1 << 8 * channels) - 1)
        return bool(np.isin(as_colours(rgba) & mask, as_colours(self.rgba) & mask).all())

    def _snap(self, rgba: Rgba) -> Rgba:
        """The nearest colours that an entry can hold."""
        values = self._codec.nearest_values(self.clut.entry, rgba, self._alpha)
        return as_rgba(self._codec.colours_of(self.clut.entry, values, self._alpha))


def _same_colour(first: Rgba, second: Rgba) -> np.ndarray:
    return np.asarray((first[..., :3] == second[..., :3]).all(axis=-1))
