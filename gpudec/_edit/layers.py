"""Carries edits outwards, step by step: each container is handed what changed in it, and patches itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from gpudec._containers.container import SECTOR, Archive, ChangedMember, Container, check_free_space, slot_error
from gpudec._core.changes import Change, Edited, moved
from gpudec._core.errors import Error, PictureError, located
from gpudec._core.format import round_up
from gpudec._core.span import Layer, Span
from gpudec._core.text import printable
from gpudec._edit.edit import Replacement


def put_back(span: Span, edits: Sequence[Replacement], errors: list[Error]) -> Edited:
    """`span` is the whole of a file, or of what a layer holds. An edit that cannot be put back adds to `errors`."""
    depth = len(span.layers)
    own = [edit for edit in edits if len(edit.origin.layers) == depth]
    deeper = [edit for edit in edits if len(edit.origin.layers) > depth]
    changes, size = moved(_changes_that_agree(own, errors), -span.start), span.size
    for inside in _grouped(deeper, depth, lambda layer: (layer.packing, layer.start, layer.size)):
        layer = inside[0].origin.layers[depth]
        try:
            edited = (
                _edit_archive(span, layer, inside, errors) if layer.member else _repack(span, layer, inside, errors)
            )
            if edited.size != layer.size:
                size += _size_around(span, layer, edited.size) - span.size
            changes += moved(edited.changes, layer.start - span.start)
        except Error as error:
            errors.append(located(error, inside[0].origin))
    return Edited(changes, size)


def _grouped(edits: Iterable[Replacement], depth: int, key: Callable[[Layer], object]) -> Iterable[list[Replacement]]:
    """By place, not by name, as several entries may list the same bytes."""
    groups = defaultdict(list)
    for edit in edits:
        groups[key(edit.origin.layers[depth])].append(edit)
    return groups.values()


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


def _edit_archive(span: Span, layer: Layer, edits: Sequence[Replacement], errors: list[Error]) -> Edited:
    depth, changed = len(span.layers), []
    for inside in _grouped(edits, depth, lambda layer: layer.member and (layer.member.start, layer.member.size)):
        origin = inside[0].origin
        own_layer = origin.layers[depth]
        assert own_layer.member is not None
        changed.append(ChangedMember(own_layer.member, put_back(own_layer.open(span), inside, errors), origin))
    return cast(Archive, layer.packing).with_members(layer.container_in(span), changed, errors)


def _repack(span: Span, layer: Layer, edits: Sequence[Replacement], errors: list[Error]) -> Edited:
    """The result is unpacked again, so that even a patch or a dry run is checked."""
    container, packed = cast(Container, layer.packing), layer.container_in(span)
    wanted = put_back(layer.open(span), edits, errors)
    edited = container.put_back(packed, layer, wanted)
    unpacked = container.unpack(edited.applied_to(packed), layer)
    if unpacked.size != wanted.size or any(unpacked.read(offset, len(data)) != data for offset, data in wanted.changes):
        raise Error("the patch does not read back as it should")
    return edited


def _size_around(span: Span, layer: Layer, new_size: int) -> int:
    """Of the span, once a container in it has another size."""
    start = layer.start - span.start
    states_its_size = cast(Container, layer.packing).states_its_size
    if start + layer.size == span.size and (start == 0 or states_its_size):
        return start + new_size
    if not states_its_size:  # then a directory that cannot be read must state it
        raise slot_error(new_size, layer.size)
    check_free_space(new_size, span.part(start, round_up(start + layer.size, SECTOR) - start), layer.size)
    return span.size
