"""Several pictures of one texture, each in another palette, may all be edited. Their edits become one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from gpudec._consoles.colours import as_colours
from gpudec._consoles.decode import texture_indices, texture_palette
from gpudec._core.arrays import Bytes
from gpudec._core.errors import Error, PictureError, located
from gpudec._core.text import counted, printable
from gpudec._core.texture import source_and_member
from gpudec._edit.edit import Edit
from gpudec._edit.encode import encode_picture
from gpudec._edit.palettes import palette_bytes, write_clut
from gpudec._edit.picture import Picture
from gpudec._edit.replacements import AnyEdit, Replacement, Reshaping


def texture_replacements(edits: Iterable[Edit], errors: list[Error]) -> list[AnyEdit]:
    """Edits that disagree add to `errors`."""
    by_texture = defaultdict(list)
    for edit in edits:
        if edit.replacement.is_change:
            by_texture[source_and_member(edit.texture)].append(edit)
    replacements: list[AnyEdit] = []
    for same in by_texture.values():
        if len(same) == 1 or not same[0].texture.layout.format.is_only_an_index:
            replacements += [edit.replacement for edit in same]
            continue
        try:
            origin, picture = same[0].texture.origin, same[0].replacement.picture
            replacements.append(Replacement(origin, _merged_texture(same), picture, True))
        except PictureError as error:
            errors.append(located(error, same[0].texture.origin))
    return replacements


def palette_replacements(edits: Iterable[Edit]) -> list[Replacement]:
    """Of the external palettes that they recolour. Where they disagree, all stay, and putting them back says so."""
    by_palette = defaultdict(list)
    for edit in edits:
        if edit.new_palette:
            by_palette[edit.new_palette.origin.source, edit.new_palette.origin.member].append(edit)
    replacements = []
    for same in by_palette.values():
        own = [edit.new_palette for edit in same if edit.new_palette]
        palette = same[0].texture.given_palette
        assert palette is not None
        data = _with_their_colours(palette.data, same)
        replacements += own if data is None else [own[0]._replace(data=palette_bytes(palette.with_data(data)))]
    return replacements


def _merged_texture(edits: Sequence[Edit]) -> bytes:
    if any(isinstance(edit.replacement, Reshaping) for edit in edits):
        raise PictureError(f"{_both(*edits[:2])} are both edited, and a new size can come from only one; keep that")
    first, indices = edits[0].texture, _merged_indices(edits)
    colours = texture_palette(first, "raw")
    data = encode_picture(first, Picture(colours[indices], indices, colours), "raw", keep_palette=True).data
    recolouring = [edit for edit in edits if not edit.texture.given_palette and _recolours(edit)]
    recoloured = _with_their_colours(data, recolouring)
    if recoloured is None:
        raise PictureError(f"{_both(*recolouring[:2])} give one palette different colours; keep one")
    return recoloured


def _merged_indices(edits: Sequence[Edit]) -> Bytes:
    """A texel that several have painted needs an index that has each one's colour in its palette."""
    old = texture_indices(edits[0].original, 0)
    painted = [texture_indices(edit.texture, 0) for edit in edits]
    merged, is_contested = old.copy(), np.zeros(old.shape, bool)
    for indices in painted:
        is_contested |= (indices != old) & (merged != old) & (indices != merged)
        np.copyto(merged, indices, where=(indices != old) & (merged == old))
    if not is_contested.any():
        return merged

    stacked = np.stack([each[is_contested] for each in (old, *painted)], axis=1)
    cases, case_of_texel = np.unique(stacked, axis=0, return_inverse=True)
    suits = np.ones((len(cases), edits[0].texture.palette_size), bool)  # for each case, the indices that suit it
    for column, edit in enumerate(edits, 1):
        colours = as_colours(texture_palette(edit.texture, "raw"))
        is_painted = cases[:, column] != cases[:, 0]
        suits[is_painted] &= colours == colours[cases[is_painted, column], None]
    is_lost = ~np.take(suits.any(axis=1), case_of_texel.ravel())
    if is_lost.any():
        y, x = np.argwhere(is_contested)[is_lost][0]
        painters = [edit for edit, indices in zip(edits, painted, strict=True) if indices[y, x] != old[y, x]]
        other = next(each for each in painters if texture_indices(each.texture, 0)[y, x] != merged[y, x])
        where = f"{counted(int(is_lost.sum()), 'texel')}, the first at {x}, {y}"
        raise PictureError(
            f"{_both(painters[0], other)} are different edits of it, and disagree about {where}; keep one"
        )
    merged[is_contested] = suits.argmax(axis=1)[case_of_texel.ravel()]
    return merged


def _recolours(edit: Edit) -> bool:
    return not np.array_equal(texture_palette(edit.texture, "raw"), texture_palette(edit.original, "raw"))


def _with_their_colours(data: bytes, edits: Sequence[Edit]) -> bytes | None:
    """The bytes that hold their CLUTs, with each one's colours. None if one's would undo another's."""
    wanted = [
        (in_use[0], texture_palette(edit.texture, "raw")) for edit in edits if (in_use := edit.texture.clut_in_use())
    ]
    for clut, colours in wanted:
        data = write_clut(clut, data, colours, "raw")
    return data if all(write_clut(clut, data, colours, "raw") == data for clut, colours in wanted) else None


def _both(first: Edit, second: Edit) -> str:
    return f"{printable(first.replacement.picture)} and {printable(second.replacement.picture)}"
