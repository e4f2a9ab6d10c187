"""Carries edits outwards through the layers around them, until they are changes to the file's own bytes."""

from collections import defaultdict
from collections.abc import Sequence

from gpudec._core.errors import Error, PictureError, SlotError, located
from gpudec._core.origin import Origin
from gpudec._core.span import Change, Layer, Span
from gpudec._core.text import printable
from gpudec._edit.edit import Replacement
from gpudec._edit.room import find_room


class ChangeMaker:
    """Every edit that cannot be put back adds to `errors`."""

    def __init__(self, errors: list[Error]) -> None:
        self._errors = errors
        self._grown: dict[Layer, int] = {}  # their new sizes

    def changes_for(self, span: Span, edits: Sequence[Replacement]) -> list[Change]:
        """`span` is the whole of a file or layer."""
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
                pictures = f"{printable(first.picture)} and {printable(edit.picture)}"
                self._errors.append(located(PictureError(f"{pictures} are different edits of it; keep one"), origin))

        changes = [Change(start, edit.data) for start, edit in here.items()]
        for layer, inner_edits in deeper.items():
            try:
                inner_changes = self.changes_for(layer.open(span), inner_edits)
                changes += self._put_back(span, layer, inner_changes, inner_edits[0].origin)
            except Error as error:
                self._errors.append(located(error, inner_edits[0].origin))
        return changes

    def open_changed(self, changed: Span, layer: Layer) -> Span:
        """A layer of a span that has the changes."""
        packed = changed.part(layer.start - changed.start, self._grown.get(layer, layer.size))
        return layer.packing.unpack(packed, layer)

    def _put_back(self, span: Span, layer: Layer, changes: Sequence[Change], origin: Origin) -> list[Change]:
        room = None
        try:
            packed = layer.packing.put_back(span.part(layer.start, layer.size), layer, changes)
        except SlotError:
            room = find_room(origin, span.layers, layer)
            if room is None:
                raise
            packed = layer.packing.put_back(span.part(layer.start, room.end - layer.start), layer, changes)
        outer = [Change(layer.start + offset, data) for offset, data in packed]
        size = max((offset + len(data) for offset, data in packed), default=0)
        if size > layer.size:
            self._grown[layer] = size
            outer += room.resize(layer.start + size) if room else []
        return outer
