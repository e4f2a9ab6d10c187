"""Looks in a patched copy for each edit, as a scan of it would."""

from collections.abc import Sequence

from gpudec._containers.container import SECTOR, chunks_of
from gpudec._containers.placing import count_zeros
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._edit.palettes import palette_bytes
from gpudec._edit.replacements import AnyEdit, Insertion, Replacement, Reshaping
from gpudec._scan.context import Unread
from gpudec._scan.expanding import forms_of
from gpudec._scan.members import find_in_copy, open_in_copy
from gpudec._scan.scanner import Scanner


def missing_from(copy: Unread, edits: Sequence[AnyEdit], *, are_raw: bool) -> list[AnyEdit]:
    if are_raw:
        return [edit for edit in edits if not (isinstance(edit, Replacement) and _has_raw(copy, edit))]
    missing = {edit.origin.member: edit for edit in edits if not isinstance(edit, Insertion)}
    for found in Scanner(members=list(missing)).read_all([copy]) if missing else ():
        if isinstance(found, Error) or found.origin.member not in missing:
            continue
        if _is_as_edited(found, missing[found.origin.member]):
            del missing[found.origin.member]
    insertions = [edit for edit in edits if isinstance(edit, Insertion)]
    return [*missing.values(), *(edit for edit in insertions if not _has_inserted(copy, edit))]


def starts_with(span: Span, contents: Span) -> bool:
    """And has nothing behind that but the zeros with which an archive may pad a member."""
    rest = span.part(contents.size)
    if span.size < contents.size or rest.size >= SECTOR or count_zeros(rest) < rest.size:
        return False
    return all(a == b for a, b in zip(chunks_of(span.part(0, contents.size)), chunks_of(contents), strict=True))


def _has_raw(copy: Unread, edit: Replacement) -> bool:
    span = open_in_copy(copy, edit.origin.member)
    return span.read(edit.origin.start - span.start, len(edit.data)) == edit.data


def _has_inserted(copy: Unread, edit: Insertion) -> bool:
    if not edit.contents.size:  # a scan passes over an empty member
        return True
    try:
        return any(starts_with(form, edit.contents) for form in forms_of(find_in_copy(copy, edit.origin.member)))
    except Error:
        return False


def _is_as_edited(found: TextureRecord | PaletteRecord, edit: Replacement | Reshaping) -> bool:
    if isinstance(edit, Reshaping):
        return isinstance(found, TextureRecord) and _stored_picture(found) == _stored_picture(edit.new)
    return (found.data if isinstance(found, TextureRecord) else palette_bytes(found)) == edit.data


def _stored_picture(texture: TextureRecord) -> tuple[object, ...]:
    layout, (start, end) = texture.layout, texture.layout.extent()
    cluts = [texture.data[clut.offset : clut.end] for clut in layout.cluts or filter(None, [layout.clut])]
    return layout.format, texture.width, texture.height, texture.level_count, texture.data[start:end], cluts
