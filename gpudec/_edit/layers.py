"""Carries edits outwards through the layers around them, until they are changes to the file's own bytes."""

from collections import defaultdict
from collections.abc import Sequence

from gpudec._core.errors import Error, PictureError, located
from gpudec._core.span import Change, Layer, Span
from gpudec._core.text import printable
from gpudec._edit.edit import Replacement


def changes_for(span: Span, edits: Sequence[Replacement], errors: list[Error]) -> list[Change]:
    """`span` is the whole of a file or layer. Every edit that cannot be put back adds to `errors`."""
    depth = len(span.layers)
    here: dict[int, Replacement] = {}
    deeper: defaultdict[Layer, list[Replacement]] = defaultdict(list)
    for edit in edits:
        origin = edit.origin
        if len(origin.layers) > depth:
            deeper[origin.layers[depth]].append(edit)
            continue
        first = here.setdefault(origin.start, edit)
        if first.data != edit.data:
            reason = f"{printable(first.picture)} and {printable(edit.picture)} are different edits of it; keep one"
            errors.append(located(PictureError(reason), origin))

    changes = [Change(start, edit.data) for start, edit in here.items()]
    for layer, inner_edits in deeper.items():
        try:
            inner_changes = changes_for(layer.open(span), inner_edits, errors)
            packed_changes = layer.packing.put_back(span.part(layer.start, layer.size), layer, inner_changes)
        except Error as error:
            errors.append(located(error, inner_edits[0].origin))
        else:
            changes += [Change(layer.start + offset, data) for offset, data in packed_changes]
    return changes
