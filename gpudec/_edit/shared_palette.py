"""One new palette file for several pictures."""

from collections.abc import Sequence

import numpy as np

from gpudec._consoles.colours import as_colours, as_rgba
from gpudec._consoles.decode import codec_for
from gpudec._consoles.quantise import cluster
from gpudec._core.arrays import Positions, Rgba
from gpudec._core.format import Format
from gpudec._core.palette import PaletteRecord
from gpudec._edit.palettes import blank_palette_file, write_clut
from gpudec._edit.picture import Picture
from gpudec._files.file_type import FileType


def palette_for_all(
    pictures: Sequence[Picture], file_type: FileType, sizes: Sequence[int], entries: Sequence[Format]
) -> PaletteRecord:
    """Of the first of those sizes that holds their colours, and of the first type of entry that suits them best."""
    colours, counts = _count_colours(pictures)
    entry = min(entries, key=lambda each: int(counts @ np.square(_snapped(colours, each) - colours.astype(int)).sum(1)))
    own = _common_palette(pictures, sizes[-1])
    if own is None:
        held, places = np.unique(as_colours(_snapped(colours, entry)), return_inverse=True)
        uses = np.bincount(places, counts).astype(np.intp)
        own = cluster(as_rgba(held), uses, sizes[-1], lambda rgba: _snapped(rgba, entry))
    size = next(size for size in sizes if size >= len(own))
    blank = blank_palette_file(entry, size, file_type)
    assert blank is not None
    return blank.with_data(write_clut(blank.clut_for(size), blank.data, own, "scaled"))


def _count_colours(pictures: Sequence[Picture]) -> tuple[Rgba, Positions]:
    counted = [np.unique(as_colours(picture.rgba), return_counts=True) for picture in pictures]
    colours, places = np.unique(np.concatenate([each for each, _ in counted]), return_inverse=True)
    return as_rgba(colours), np.bincount(places, np.concatenate([each for _, each in counted])).astype(np.intp)


def _common_palette(pictures: Sequence[Picture], most: int) -> Rgba | None:
    """Indexed pictures that all have one palette keep its order."""
    first, needed = pictures[0].palette, 0
    for picture in pictures:
        if first is None or picture.indices is None or picture.palette is None:
            return None
        if not np.array_equal(picture.palette, first):
            return None
        needed = max(needed, int(picture.indices.max()) + 1)
    return None if first is None or needed > most else first[:most]


def _snapped(rgba: Rgba, entry: Format) -> Rgba:
    codec = codec_for(entry.console)
    return as_rgba(codec.colours_of(entry, codec.nearest_values(entry, rgba, "scaled"), "scaled"))
