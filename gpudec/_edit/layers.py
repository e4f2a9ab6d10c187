"""Carries edits outwards, step by step: each container is handed what changed in it, and patches or rebuilds itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from gpudec._containers.archive import Archive, padded
from gpudec._containers.container import SECTOR, Container
from gpudec._containers.placing import count_zeros
from gpudec._containers.rebuild import ChangedMember, Rebuild, unlisted_slot_error
from gpudec._core.changes import Change, Edited, Piece, Stretch
from gpudec._core.errors import Error, PictureError, located
from gpudec._core.format import round_up
from gpudec._core.span import Layer, Span
from gpudec._core.text import label, printable
from gpudec._edit.replacements import AnyEdit, Insertion, Replacement, Reshaping


def put_back(span: Span, edits: Sequence[AnyEdit], rebuild: Rebuild) -> Edited:
    """`span` is the whole of a file, or of what a layer holds. An edit that cannot be put back adds to the errors."""
    depth = len(span.layers)
    own = [edit for edit in edits if len(edit.origin.layers) == depth]
    deeper = [edit for edit in edits if len(edit.origin.layers) > depth]
    try:
        edited = _with_own_edits(span, own, rebuild)
    except Error as error:
        rebuild.errors.append(located(error, own[0].origin))
        edited = Edited([], span.size)
    pieces, size = list(edited.changes), edited.size
    for inside in _grouped(deeper, depth, lambda layer: (layer.packing, layer.start, layer.size)):
        layer = inside[0].origin.layers[depth]
        start, container = layer.start - span.start, layer.container_in(span)
        try:
            if layer.member:
                changed = changed_members(span, inside, rebuild)
                inner = cast(Archive, layer.packing).with_members(container, changed, rebuild)
            else:
                inner = _repack(span, layer, inside, rebuild)
            if inner.size != layer.size:
                inner, size = _fitted_into(span, layer, inner, size)
            pieces += inner.placed(container, start, start)
        except Error as error:
            rebuild.errors.append(located(error, inside[0].origin))
    return Edited(pieces, size)


def changed_members(span: Span, edits: Sequence[AnyEdit], rebuild: Rebuild) -> list[ChangedMember]:
    """Of the archive that is the edits' next layer."""
    depth, changed = len(span.layers), []
    for inside in _grouped(edits, depth, lambda layer: layer.member and (layer.member.start, layer.member.size)):
        origin = inside[0].origin
        layer = origin.layers[depth]
        assert layer.member is not None
        changed.append(ChangedMember(layer.member, put_back(layer.open(span), inside, rebuild), origin))
        for beside in [each for each in rebuild.files_beside if len(each.span.layers) == depth + 1]:
            rebuild.files_beside.remove(beside)
            listed = beside.span.layers[depth].member
            assert listed is not None
            changed.append(ChangedMember(listed, beside.edited, origin))
    return changed


def _grouped(edits: Iterable[AnyEdit], depth: int, key: Callable[[Layer], object]) -> Iterable[list[AnyEdit]]:
    """By place, not by name, as several entries may list the same bytes."""
    groups = defaultdict(list)
    for edit in edits:
        groups[key(edit.origin.layers[depth])].append(edit)
    return groups.values()


def _with_own_edits(span: Span, edits: Sequence[AnyEdit], rebuild: Rebuild) -> Edited:
    for edit in edits:
        if isinstance(edit, Insertion):
            return Edited([Stretch(0, edit.contents)], edit.contents.size)
    agreed = _changes_that_agree([edit for edit in edits if isinstance(edit, Replacement)], rebuild.errors)
    changes = [Change(offset - span.start, data) for offset, data in agreed]
    if reshapings := [edit for edit in edits if isinstance(edit, Reshaping)]:
        from gpudec._edit.reshape import with_reshaped

        return with_reshaped(span, reshapings, changes)
    return Edited(changes, span.size)


def _changes_that_agree(edits: Sequence[Replacement], errors: list[Error]) -> list[Change]:
    """Several pictures may show the same bytes."""
    changes: list[Change] = []
    last_picture = ""
    pieces = [(change, edit) for edit in edits for change in edit.changes()]
    for change, edit in sorted(pieces, key=lambda piece: piece[0].offset):
        shared = changes[-1].data[change.offset - changes[-1].offset :] if changes else b""
        if shared[: len(change.data)] != change.data[: len(shared)]:
            pictures = f"{printable(last_picture)} and {printable(edit.picture)}"
            errors.append(located(PictureError(f"{pictures} are different edits of it; keep one"), edit.origin))
        elif len(change.data) > len(shared):
            changes.append(change)
            last_picture = edit.picture
    return changes


def _repack(span: Span, layer: Layer, edits: Sequence[AnyEdit], rebuild: Rebuild) -> Edited:
    """The result is unpacked again, so that even a patch or a dry run is checked."""
    container, packed, old = cast(Container, layer.packing), layer.container_in(span), layer.open(span)
    wanted = put_back(old, edits, rebuild)
    edited = container.put_back(packed, layer, wanted)
    patched = edited.applied_to(packed)
    unpacked = container.unpack(patched, container.layer_after(layer, patched))
    checked: Sequence[Piece] = [each for each in wanted.visible() if isinstance(each, Change) or not container.has_gaps]
    if unpacked.size != wanted.size or not all(_has(unpacked, piece) for piece in checked):
        raise Error("the patch does not read back as it should")
    if wanted.size > old.size and not container.has_gaps:
        where = label(edits[0].origin.source, layer.path or _member_path(span))
        rebuild.notes.append(
            f"{where} expands to {wanted.size - old.size:,} bytes more, for which the game needs memory"
        )
    return edited


def _has(span: Span, piece: Piece) -> bool:
    return span.read(piece.offset, piece.end - piece.offset) == piece.read(piece.offset, piece.end)


def _member_path(span: Span) -> str:
    return next((layer.member.path for layer in reversed(span.layers) if layer.member), "")


def _fitted_into(span: Span, layer: Layer, edited: Edited, size: int) -> tuple[Edited, int]:
    """For a container of another size. Also gives the size of the span around it, which so far is `size`."""
    start = layer.start - span.start
    states_its_size = cast(Container, layer.packing).states_its_size
    if start + layer.size == span.size and (start == 0 or states_its_size):
        return edited, start + edited.size
    if edited.size < layer.size:
        return padded(edited, layer.size), size
    end = start + layer.size
    free = count_zeros(span.part(end, round_up(end, SECTOR) - end)) if states_its_size else 0
    if edited.size > layer.size + free:
        raise unlisted_slot_error(edited.size, layer.size + free)
    return edited, size
