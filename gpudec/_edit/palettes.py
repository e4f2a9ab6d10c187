"""Palettes with other colours, and as files."""

import numpy as np
from numpy.typing import ArrayLike

from gpudec._consoles.colours import ALPHA_BITS, as_rgba
from gpudec._consoles.decode import clut_colours, codec_for, texture_indices
from gpudec._consoles.values import pack_values, unpack_values
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import PictureError
from gpudec._core.format import Format
from gpudec._core.layout import LINEAR, Clut
from gpudec._core.origin import Origin
from gpudec._core.palette import RGBA_ENTRY, PaletteRecord
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._edit.picture import Picture
from gpudec._files.file_type import FileType
from gpudec._files.registry import palette_types


def write_clut(clut: Clut, data: bytes, rgba: Rgba, alpha: Alpha) -> bytes:
    """`data` with these colours, in index order. Entries that are as they were keep their very bits."""
    entry, codec = clut.entry, codec_for(clut.entry.console)
    positions = np.arange(len(rgba)) if clut.order == LINEAR else codec.clut_positions(clut)[: len(rgba)]
    before = as_rgba(codec.read_clut(clut, data, alpha))[: len(rgba)]
    is_changed = (rgba != before).any(axis=1) & (positions < clut.stored_count)
    values = unpack_values(entry, data, clut.offset, clut.stored_count).astype(np.uint32)
    new_values = codec.nearest_values(entry, rgba, alpha)[is_changed]
    if entry.block_bits == 32 and not entry.alpha.bits:  # and so does the byte that an entry does not use
        new_values |= values[positions[is_changed]] & ALPHA_BITS
    values[positions[is_changed]] = new_values
    return data[: clut.offset] + pack_values(entry, values) + data[clut.end :]


def palette_of_colours(array: ArrayLike) -> PaletteRecord:
    rgba = _checked(array, range(1, 257))
    return PaletteRecord(Origin(""), Clut(RGBA_ENTRY, len(rgba), 0, rgba.size), rgba.tobytes())


def with_colours(palette: PaletteRecord, array: ArrayLike) -> PaletteRecord:
    count = palette.clut.entry_count
    return palette.with_data(write_clut(palette.clut, palette.data, _checked(array, range(count, count + 1)), "scaled"))


def blank_palette_file(entry: Format, count: int, wanted: FileType | None = None) -> PaletteRecord | None:
    """Of that type, or else of the console that has such entries."""
    for file_type in [wanted] if wanted else palette_types():
        if data := file_type.load_writer()(entry, count):
            parsed = file_type.read(Span.from_bytes(data), Origin(""), False)
            assert parsed is not None
            (palette,) = parsed.items
            assert isinstance(palette, PaletteRecord)
            return palette
    return None


def palette_bytes(palette: PaletteRecord) -> bytes:
    """One that has no file becomes its console's, or else the first console's with 32-bit entries."""
    if palette.header is not None:
        return palette.header + palette.data
    from gpudec._files.raw import entry_formats_by_name

    count = 16 if palette.clut.entry_count <= 16 else 256
    widest = (entry for entry in entry_formats_by_name().values() if entry.block_bits == 32)
    file = next(filter(None, (blank_palette_file(entry, count) for entry in (palette.clut.entry, *widest))))
    return (file.header or b"") + _copy_colours(palette.clut, palette.data, file.clut, file.data, count)


def texture_bytes(texture: TextureRecord) -> bytes:
    """A palette that was given takes the place of the embedded one in use."""
    given, embedded = texture.given_palette, texture.layout.clut
    if given is None or embedded is None:
        return texture.data
    size = texture.palette_size
    return _copy_colours(given.clut_for(size), given.data, embedded, texture.data, size)


def recoloured_palette(
    texture: TextureRecord, palette: PaletteRecord, picture: Picture, alpha: Alpha
) -> PaletteRecord | None:
    """Its palette, as the picture has changed it. None if the picture is no recolouring, and not indexed."""
    clut, old_indices = palette.clut_for(texture.palette_size), texture_indices(texture, 0)
    rgba = as_rgba(clut_colours(clut, palette.data, alpha))[: texture.palette_size].copy()
    by_old_index = rgba.copy()
    by_old_index[old_indices] = picture.rgba
    is_recolouring = np.array_equal(by_old_index[old_indices], picture.rgba)
    indices, own_colours = picture.indices, picture.palette
    is_indexed = indices is not None and indices.max() < len(rgba)
    has_old_indices = indices is not None and np.array_equal(indices, old_indices)
    # Editors may sort a palette when they save. Other textures need the old order, so that stays if it can.
    if is_indexed and own_colours is not None and (has_old_indices or not is_recolouring):
        rgba[: len(own_colours)] = own_colours[: len(rgba)]
    elif is_recolouring:
        rgba = by_old_index
    else:
        return None
    if alpha == "opaque":
        rgba[:, 3], alpha = as_rgba(clut_colours(clut, palette.data, "raw"))[: len(rgba), 3], "raw"
    return palette.with_data(write_clut(clut, palette.data, rgba, alpha))


def _copy_colours(source: Clut, source_data: bytes, target: Clut, target_data: bytes, count: int) -> bytes:
    alpha: Alpha = "raw" if source.entry == target.entry else "scaled"
    return write_clut(target, target_data, as_rgba(clut_colours(source, source_data, alpha))[:count], alpha)


def _checked(array: ArrayLike, counts: range) -> Rgba:
    rgba = np.asarray(array)
    if rgba.ndim != 2 or rgba.shape[1] != 4 or len(rgba) not in counts:
        count = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        raise PictureError(f"expected {count} colours of R, G, B and A, not an array of {rgba.shape}")
    if rgba.dtype.kind not in "iu" or rgba.min() < 0 or rgba.max() > 255:
        raise PictureError("expected whole numbers from 0 to 255")
    return rgba.astype(np.uint8)
