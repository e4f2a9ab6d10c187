"""Decides which palette a new picture gets, and finds its texels in it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gpudec._cpu.colours import ALPHA_BITS, CSM1_ORDER, as_rgba, table_colours
from gpudec._cpu.texels import pack, unpack
from gpudec._encode.fields import snapped, stored_for
from gpudec._encode.picture import Picture
from gpudec._encode.quantise import Rgba, nearest, quantise, words
from gpudec._model.layout import Lookup, Table
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.texture import Alpha, Texture

_WITHOUT_ALPHA = np.array([1, 1, 1, 0], np.uint8)


class Colours:
    """A texture's palette or YIQ table, in index order, as `alpha` shows it."""

    def __init__(self, texture: Texture, alpha: Alpha, *, keep: bool) -> None:
        lookup = texture._lookup()
        assert lookup is not None
        self.table: Table = lookup[0]
        self._data = lookup[1]
        self._alpha = alpha
        self._size = texture.palette_size or 256
        self._positions = (CSM1_ORDER if self.table.lookup is Lookup.CSM1 else np.arange(256))[: self._size]
        self._present = as_rgba(table_colours(self.table, self._data, alpha))[: self._size]
        self._may_change = not keep and texture._given_palette is None and self.table.lookup is not Lookup.YIQ
        self._is_unknown = texture._given_palette is not None and not texture._given_palette.source
        self._by_colour = False
        self.rgba = self._present.copy()
        # Past the end of a short palette the GS has leftovers, so only indices already in use may point there.
        self._usable = self._positions < self.table.entries
        if not self._usable.all():
            self._usable[texture.indices()] = True

    @property
    def has_changed(self) -> bool:
        return not np.array_equal(self.rgba, self._present)

    def matches(self, picture: Picture, channels: int) -> bool:
        """Whether an indexed picture's indices mean the same here."""
        if not self._fits(picture):
            return False
        return self._is_unknown or np.array_equal(
            self.rgba[picture.indices][..., :channels], picture.rgba[..., :channels]
        )

    def adopt(self, picture: Picture, channels: int) -> bool:
        """Take an indexed picture's palette, if that is possible."""
        if picture.palette is None or not (self._may_change and self._fits(picture)):
            return False
        self.rgba[: len(picture.palette), :channels] = picture.palette[: self._size, :channels]
        self.rgba = self._snap(self.rgba)
        return True

    def choose(self, levels: Sequence[Rgba], channels: int) -> None:
        """Keep the table if it holds level 0's colours, else make the best one that is allowed."""
        if self._holds(levels[0], 4):
            return
        # With the alpha that it hid, the picture may need a new table. If none can hold it, its colours come first.
        if not self._may_change or len(np.unique(words(levels[0]))) > self._size:
            self._by_colour = channels == 3 and self._holds(levels[0], 3)
        if self._by_colour or not self._may_change:
            return
        chosen = quantise(levels[0], self._size, self._snap)
        if levels[1:] and (spare := self._size - len(chosen)):
            lower = np.concatenate([level.reshape(-1, 4) for level in levels[1:]])
            chosen = np.concatenate([chosen, quantise(lower, spare, self._snap)])
        self.rgba[: len(chosen)] = chosen

    def find(self, rgba: Rgba) -> NDArray[np.uint32]:
        usable = np.flatnonzero(self._usable).astype(np.uint32)
        palette = self.rgba[usable]
        found = nearest(rgba, palette)
        if self._by_colour:
            by_colour = nearest(rgba * _WITHOUT_ALPHA, palette * _WITHOUT_ALPHA)
            is_exact, is_held = ((palette[each] == rgba)[..., :3].all(axis=-1) for each in (found, by_colour))
            found = np.where(is_held & ~is_exact, by_colour, found)
        return usable[found]

    def stored(self) -> bytes:
        """Entries that are as they were keep their very bits."""
        entry = self.table.entry
        values = unpack(entry, self._data, self.table.offset, self.table.entries).astype(np.uint32)
        changed = (self.rgba != self._present).any(axis=1)
        unused = values[self._positions] & ALPHA_BITS * (entry is PixelFormat.XRGB8888)
        values[self._positions[changed]] = (stored_for(entry, self.rgba, self._alpha) | unused)[changed]
        return pack(entry, values)

    def _fits(self, picture: Picture) -> bool:
        indices = picture.indices
        return indices is not None and indices.max() < self._size and bool(self._usable[indices].all())

    def _holds(self, rgba: Rgba, channels: int) -> bool:
        mask = np.uint32((1 << 8 * channels) - 1)
        return bool(np.isin(words(rgba) & mask, words(self.rgba) & mask).all())

    def _snap(self, rgba: Rgba) -> Rgba:
        return snapped(self.table.entry, rgba, self._alpha)
