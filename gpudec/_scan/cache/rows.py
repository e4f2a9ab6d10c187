"""All that a scan tells, as lines of JSON. A line has a table of values, and rows that refer to it by number.

A row for each texture is the bulk of a list, so textures, file notes and origins are spelt out, which is quicker.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from gpudec._core.origin import Origin
from gpudec._core.span import Layer, Listed
from gpudec._core.texture import Item, TextureRecord
from gpudec._scan.cache.lazy import LazyTexture
from gpudec._scan.cache.values import ValueWriter, read_values
from gpudec._scan.listing.ledger import FileNote

Event: TypeAlias = Item | FileNote | str  # a string is a notice

_TEXTURE, _NOTE, _VALUE = range(3)
_ROWS_IN_A_LINE = 4000
_new = tuple.__new__  # twice as quick as calling a named tuple's class


class RowWriter:
    def __init__(self) -> None:
        self.has_other_files = False  # whose paths are spelt as the source's was
        self._lines: list[bytes] = []
        self._start_line()

    def add(self, event: Event, emulator_names: str | None = None) -> None:
        number_of = self._values.number_of
        if isinstance(event, FileNote):
            self._rows.append((_NOTE, self._origin_row(event.origin), *event[1:]))
        elif isinstance(event, TextureRecord) and not event.missing:  # a salvaged one's bytes are not all in its file
            facts = len(event.data), event.content_hash(), emulator_names, event.global_index
            numbers = number_of(event.layout), number_of(event.given_palette), number_of(event.stated)
            self._rows.append((_TEXTURE, self._origin_row(event.origin), *facts, *numbers))
        else:
            self._rows.append((_VALUE, number_of(event)))
        if len(self._rows) == _ROWS_IN_A_LINE:
            self._end_line()

    def lines(self) -> list[bytes]:
        self._end_line()
        return self._lines

    def _start_line(self) -> None:
        self._values, self._last = ValueWriter(), Origin("")
        self._rows: list[tuple[object, ...]] = []

    def _end_line(self) -> None:
        self._lines.append(json.dumps((self._values.entries, self._rows), separators=(",", ":")).encode() + b"\n")
        self._start_line()

    def _origin_row(self, origin: Origin) -> tuple[object, ...]:
        """It leaves out the source and the outer layers that it shares with the last."""
        last, self._last, shared = self._last, origin, 0
        for ours, theirs in zip(origin.layers, last.layers, strict=False):
            if ours is not theirs:
                break
            shared += 1
        source = None if origin.source == last.source else origin.source
        layers = [self._layer_row(layer) for layer in origin.layers[shared:]]
        return source, origin.member, origin.name, shared, layers, origin.start, self._values.number_of(origin.pieces)

    def _layer_row(self, layer: Layer) -> tuple[object, ...]:
        packing, start, size, detail, unpacked_size, member, path = layer
        self.has_other_files = self.has_other_files or bool(packing.other_files(layer))
        return self._values.number_of(packing), start, size, self._values.number_of(detail), unpacked_size, member, path


def read_line(line: bytes, respell: Callable[[str], str], read: Callable[[LazyTexture], bytes]) -> Iterator[Event]:
    entries, rows = json.loads(line)
    values = read_values(entries, respell)
    source, layers = "", tuple[Layer, ...]()
    for row in rows:
        if row[0] == _VALUE:
            yield values[row[1]]
            continue
        new_source, member, name, shared, new_layers, start, pieces = row[1]
        if new_source is not None:
            source = respell(new_source)
        if new_layers or shared < len(layers):
            layers = (*layers[:shared], *[_layer_from(each, values) for each in new_layers])
        origin = _new(Origin, (source, member, name, layers, start, values[pieces], False))
        if row[0] == _NOTE:
            yield _new(FileNote, (origin, *row[2:]))
            continue
        _, _, size, content_hash, emulator_names, global_index, layout, palette, stated = row
        fields = origin, values[layout], b"", global_index, values[palette], 0, values[stated]
        texture = LazyTexture.of(fields, size, content_hash, read)
        texture.emulator_names = emulator_names
        yield texture


def _layer_from(row: list[Any], values: list[Any]) -> Layer:
    packing, start, size, detail, unpacked_size, member, path = row
    listed = member and _new(Listed, member)
    return _new(Layer, (values[packing], start, size, values[detail], unpacked_size, listed, path))
