"""PVZ: the u32 size of a PVR file, its headers as they are, and then runs: a texel, and a byte n for n + 1 copies."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

from gpudec._consoles.dreamcast.formats import NAME as DREAMCAST
from gpudec._containers.container import Opened, Wrapper, replace_stream
from gpudec._core.changes import Edited
from gpudec._core.errors import CorruptError, Error, UnsupportedError, truncated
from gpudec._core.signature import Signature
from gpudec._core.span import Layer, Span
from gpudec._files.file_type import FileType
from gpudec._files.sega.chunks import INDEX_TAGS, find_texture_chunk, index_chunk_size, read_as_file
from gpudec._files.sega.pvr import is_likely_pvr, is_pvr_header, read_header, read_pvr

_SIZE_FIELD = 4
_LONGEST_RUN = 256
_MOST_PADDING = 32
_LONGEST_HEADERS = 256


class _Header(NamedTuple):
    size: int  # of the PVR's headers
    texel_size: int
    texel_count: int


class _Runs(NamedTuple):
    counts: bytes  # each is one less than its run's length
    texel_total: int  # of all of them, which may overshoot
    packed: bytes


class Pvz(Wrapper):
    name = "pvz"
    is_compression = True
    expands = True

    def recognises(self, head: bytes, span: Span) -> bool:
        """A plain PVR behind its size looks the same, so where there is room for one, the runs must bear it out."""
        header = _read_header(span) if head[4:8] in (*INDEX_TAGS, b"PVRT") else None
        if header is None:
            return False
        plain_size = _SIZE_FIELD + header.size + header.texel_count * header.texel_size
        return span.size < plain_size or _are_sound(span, header)

    def stated_size(self, span: Span) -> int:
        header = _sound_header(span)
        return _SIZE_FIELD + header.size + len(_read_runs(span, header).packed)

    def open(self, span: Span) -> Opened:
        return Opened(Layer(self, span.start, span.size).open(span))

    def unpack(self, packed: Span, layer: Layer) -> Span:
        header = _sound_header(packed)
        runs, step = _read_runs(packed, header), header.texel_size + 1
        if runs.texel_total < header.texel_count:
            raise truncated("the expanded PVZ", (header.texel_count - runs.texel_total) * header.texel_size)
        if runs.texel_total > header.texel_count:
            raise CorruptError("damaged PVZ: its last run reaches past the texture's end")
        starts = range(0, len(runs.packed), step)
        texels = [runs.packed[at : at + step - 1] * (count + 1) for at, count in zip(starts, runs.counts, strict=True)]
        return Span.from_bytes(b"".join([packed.read(_SIZE_FIELD, header.size), *texels]), (*packed.layers, layer))

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        old, plain = _sound_header(packed), unpacked.applied_to(self.unpack(packed, layer))
        stated_size = int.from_bytes(packed.read(0, _SIZE_FIELD), "little")
        growth = plain.size - (old.size + old.texel_count * old.texel_size)
        size_field = (stated_size + growth).to_bytes(_SIZE_FIELD, "little")
        header = _read_header(Span.from_bytes(size_field + plain.read(0, _LONGEST_HEADERS)))
        if header is None or header.size + header.texel_count * header.texel_size != plain.size:
            raise UnsupportedError("a PVZ can hold only a PVR of one level, with at least 8 bits a texel")
        entry = (
            size_field + plain.read(0, header.size) + _pack_runs(plain.read(header.size, plain.size), header.texel_size)
        )
        old_size = self.stated_size(packed)
        is_whole_file = packed.start == 0 and not packed.layers and packed.size <= old_size + _MOST_PADDING
        if is_whole_file and len(entry) > old_size:  # then whatever follows is only padding
            old_size = packed.size
        return replace_stream(packed, 0, old_size, entry)


def _pvr_lead_in(span: Span, tag_position: int) -> int:
    """A PVRT that a search met may have runs behind it. Then its entry starts with the size."""
    lead_in = index_chunk_size(span, tag_position)
    if tag_position - lead_in < _SIZE_FIELD:
        return lead_in
    entry = span.part(tag_position - lead_in - _SIZE_FIELD)
    return lead_in + _SIZE_FIELD if Pvz().recognises(entry.read(0, 8), entry) else lead_in


def _read_header(span: Span) -> _Header | None:
    start, chunk_header, _ = find_texture_chunk(span.part(_SIZE_FIELD), "little")
    if not is_pvr_header(chunk_header):
        return None
    try:
        layout, _ = read_header("pvr", start, chunk_header)
    except Error:
        return None
    level, stated_size = layout.levels[0], int.from_bytes(span.read(0, _SIZE_FIELD), "little")
    has_runs = len(layout.levels) == 1 and layout.codebook is None and layout.format.block_bits >= 8
    if not has_runs or not level.end <= stated_size <= level.end + _MOST_PADDING:
        return None
    return _Header(level.offset, layout.format.block_bits // 8, level.width * level.height)


def _sound_header(span: Span) -> _Header:
    header = _read_header(span)
    if header is None:
        raise CorruptError("it is no longer a PVZ")
    return header


def _read_runs(span: Span, header: _Header) -> _Runs:
    """As many as it takes to fill the texture, or all that there are."""
    step = header.texel_size + 1
    packed = span.read(_SIZE_FIELD + header.size, header.texel_count * step)
    counts = packed[step - 1 :: step]
    total = used = 0
    while used < len(counts) and total < header.texel_count:
        taken = counts[used : used + max((header.texel_count - total) // _LONGEST_RUN, 1)]  # these cannot overshoot
        total, used = total + sum(taken) + len(taken), used + len(taken)
    return _Runs(counts[:used], total, packed[: used * step])


def _are_sound(span: Span, header: _Header) -> bool:
    """Plain texels seldom add up to the size, and if they do, equal neighbours or more texels give them away."""
    runs, step = _read_runs(span, header), header.texel_size + 1
    if runs.texel_total != header.texel_count:
        return False
    texels = [runs.packed[at : at + step - 1] for at in range(0, len(runs.packed), step)]
    if any(
        a == b and count < _LONGEST_RUN // 2 - 1 for a, b, count in zip(texels, texels[1:], runs.counts, strict=False)
    ):
        return False
    rest = span.read(_SIZE_FIELD + header.size + len(runs.packed), 32)
    return len(rest) <= 16 or not any(rest[:4]) or any(tag in rest for tag in (*INDEX_TAGS, b"PVRT"))


def _pack_runs(texels: bytes, texel_size: int) -> bytes:
    runs = bytearray()
    for texel, group in groupby(texels[at : at + texel_size] for at in range(0, len(texels), texel_size)):
        length = sum(1 for _ in group)
        for done in range(0, length, _LONGEST_RUN):
            runs += texel + bytes([min(length - done, _LONGEST_RUN) - 1])
    return bytes(runs)


# Length, pixel format, a data format up to 0x12, a u16, and two sides of up to 0x20FF.
_SIGNATURE = Signature(b"PVRT", rb".... . [\x01-\x12] .. .[\0-\x20] .[\0-\x20]", is_likely_pvr, _pvr_lead_in)
_MAGICS = (*INDEX_TAGS, b"PVRT")
_read_file = partial(read_as_file, read_pvr, "pvr")
# It is here, as any PVR may be packed so.
PVR = FileType(
    "PVR", ".pvr", "texture", (DREAMCAST,), _read_file, _MAGICS, (_SIGNATURE,), "dreamcast:PvrWriter", wrapper=Pvz()
)
