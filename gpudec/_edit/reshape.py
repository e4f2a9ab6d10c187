"""A texture of another size or format in an old one's place. Its name, its index and whether it has mips stay."""

from collections.abc import Sequence

from gpudec._consoles.decode import codec_for
from gpudec._consoles.registry import with_swizzle
from gpudec._core.arrays import Rgba
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import ArgumentError, Error, PictureError, UnsupportedError, located
from gpudec._core.format import Format
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.text import listed, printable
from gpudec._core.texture import TextureRecord
from gpudec._edit.replacements import Reshaping
from gpudec._files.reshapers.registry import RESHAPERS
from gpudec._files.reshapers.reshaper import Reshaper
from gpudec._files.writers.writer import Blank

_WAS_SEARCHED = (
    "only the search found it, so whatever states its place is unknown; a plug-in for its archive would let it change"
)


def blank_for(old: TextureRecord, rgba: Rgba, format_name: str | None) -> TextureRecord:
    """Of the picture's size, with the old palette if the format stays."""
    try:
        reshaper = _reshaper_for(old)
        format = _format_for(old, reshaper, format_name)
        is_external = old.has_external_palette and format.palette_size > 0
        height, width, _ = rgba.shape
        has_mips = old.level_count > 1 or old.layout.is_marked_for_mips
        wanted = Blank(format, _entry_for(old, reshaper, format), width, height, has_mips, 0, is_external)
        if problem := reshaper.size_problem(old, wanted):
            raise PictureError(f"as {format.name}, it cannot be {width}x{height}: {problem}")
        blank = reshaper.blank(old, wanted).with_origin(old.origin)
        if blank.has_external_palette:
            blank = _with_external_palette(blank, old)
        swizzle = old.metadata.get("swizzle")
        return _with_first_colours(with_swizzle(blank, str(swizzle)) if swizzle else blank, old, rgba)
    except Error as error:
        raise located(error, old.origin) from None


def with_reshaped(span: Span, edits: Sequence[Reshaping], changes: Sequence[Change]) -> Edited:
    """`changes` are those to the file's other textures."""
    by_start: dict[int, Reshaping] = {}  # several entries may list the same bytes
    for edit in edits:
        if (other := by_start.setdefault(edit.origin.start, edit)).new.data != edit.new.data:
            raise _different_edits(other.picture, edit.picture)
    pairs = [(edit.old, edit.new) for edit in by_start.values()]
    placing, own_changes = _reshaper_for(edits[0].old).rebuilt(span, pairs)
    if any(placing.is_replaced(change.offset) for change in changes):
        raise _different_edits(edits[0].picture, "another picture")
    return placing.edited([*changes, *own_changes])


def _different_edits(first: str, second: str) -> PictureError:
    return PictureError(f"{printable(first)} and {printable(second)} are different edits of it; keep one")


def _reshaper_for(old: TextureRecord) -> Reshaper:
    reshaper = None if old.layout.plugin else RESHAPERS.get(old.layout.container)
    refusal = reshaper and reshaper.refusal(old)
    if reshaper is None and old.layout.plugin:
        refusal = "a plug-in describes it, and gpudec does not know its headers"
    elif reshaper is None:
        refusal = f"the rest of its {old.layout.container.upper()} file depends on its size and format"
    elif _was_found_by_search(old.origin):
        refusal = refusal or _WAS_SEARCHED
    if refusal or reshaper is None:
        raise UnsupportedError(f"it cannot get another size or format: {refusal}")
    return reshaper


def _was_found_by_search(origin: Origin) -> bool:
    """Within its own member or stream."""
    paths = [layer.member.path if layer.member else layer.path for layer in origin.layers]
    return origin.member[len(max(paths, key=len, default="")) :].lstrip("/").startswith("@0x")


def _format_for(old: TextureRecord, reshaper: Reshaper, name: str | None) -> Format:
    formats = {format.name: format for format in reshaper.writer.formats}
    name = name or old.layout.format.name
    if name.lower() not in formats:
        raise ArgumentError(
            f"it can become {listed(list(formats), 'or')}, but not {name}; choose one with `replace --format`"
        )
    return formats[name.lower()]


def _entry_for(old: TextureRecord, reshaper: Reshaper, format: Format) -> Format | None:
    """The old palette's type, or else the one with the most bits and with alpha."""
    entries, palette = reshaper.writer.entries, old.palette
    if not format.palette_size:
        return None
    if palette and palette.clut.entry in entries:
        return palette.clut.entry
    return max(entries, key=lambda entry: (entry.block_bits, entry.alpha.bits > 0))


def _with_external_palette(blank: TextureRecord, old: TextureRecord) -> TextureRecord:
    if not old.palette_size:
        format = blank.layout.format.name
        raise ArgumentError(
            f"as {format} it would need a palette file, which the game does not load; choose another format"
        )
    return blank.with_palette(old.given_palette) if old.given_palette else blank


def _with_first_colours(blank: TextureRecord, old: TextureRecord, rgba: Rgba) -> TextureRecord:
    clut, old_clut = blank.layout.clut, old.layout.clut
    if clut is None:
        return blank
    codec = codec_for(blank.layout.format.console)
    if blank.layout.cluts:  # they came along
        return blank.in_bank(old.bank)
    if not codec.can_rewrite(clut):
        colours = codec.fit_clut(rgba)
    elif old_clut and (old_clut.entry, old_clut.size) == (clut.entry, clut.size):
        colours = old.data[old_clut.offset : old_clut.end]
    else:
        return blank
    return blank.with_data(blank.data[: clut.offset] + colours + blank.data[clut.end :])
