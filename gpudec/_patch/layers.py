"""Carries edits outwards through compression, until they are changes to the file's own bytes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gpudec._cpu.prs import expand
from gpudec._encode.prs import compress
from gpudec._formats import prs
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, PictureError
from gpudec._model.limits import MAX_EXPANDED
from gpudec._model.origin import Layer, Packing
from gpudec._model.prs import Stream
from gpudec._model.text import counted, printable
from gpudec._patch.edit import Edit

_SIZE_FIELD = 8  # of a PRSH header


def patches(span: Span, edits: Sequence[Edit], depth: int = 0) -> Iterator[tuple[int, bytes]]:
    """Offsets in the span, which is `depth` layers in, and the bytes to put there."""
    here: dict[int, Edit] = {}
    inside: defaultdict[Layer, list[Edit]] = defaultdict(list)
    for edit in edits:
        origin = edit.texture._origin
        if origin.layers[depth:]:
            inside[origin.layers[depth]].append(edit)
        elif (other := here.setdefault(origin.start, edit)).texture._data != edit.texture._data:
            reason = f"{printable(other.picture)} and {printable(edit.picture)} are different edits of it; keep one"
            raise PictureError(reason)._at(origin)
    yield from ((start, edit.texture._data) for start, edit in here.items())
    for layer, inner in inside.items():
        try:
            yield from _recompressed(span.part(layer.start, layer.size), layer, inner, depth)
        except Error as error:
            raise error._at(inner[0].texture._origin) from None


def _recompressed(entry: Span, layer: Layer, edits: Sequence[Edit], depth: int) -> Iterator[tuple[int, bytes]]:
    header = prs.read_header(entry) if layer.packing is Packing.PRSH else None
    start = header.stream_start if header else 0
    old = entry.read(start, prs.longest_stream(MAX_EXPANDED))
    stream = Stream(old[: header.stream_size], header.expanded_size, True) if header else Stream(old, MAX_EXPANDED)
    expansion = expand(stream.data, stream.limit)
    if problem := prs.problem(stream, expansion):
        raise CorruptError(f"cannot be patched: {problem}")
    data = bytearray(expansion.data)
    for offset, new in patches(Span.of(expansion.data), edits, depth + 1):
        data[offset : offset + len(new)] = new
    packed = compress(bytes(data))

    # The slot is the old stream, and any zero padding that the entry has after it.
    used = len(stream.data) if header else expansion.consumed
    room = len(old) - len(old[used:].lstrip(b"\0"))
    if len(packed) > room:
        raise PictureError(
            f"recompressed, it does not fit its slot by {counted(len(packed) - room, 'byte')} "
            f"({len(packed):,} into {room:,}); flatter areas or fewer colours compress better"
        )
    yield layer.start + start, packed.ljust(used, b"\0")
    if header and len(packed) > header.stream_size:
        yield layer.start + _SIZE_FIELD, len(packed).to_bytes(4, "little")
