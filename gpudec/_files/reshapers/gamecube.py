"""BTI, TPL and the GameCube's TXD. The new texture is just its levels and then its palette, until it is put back."""

import struct
from collections.abc import Callable, Iterator

from gpudec._consoles.decode import decode_level
from gpudec._consoles.gamecube.formats import DATA_FORMATS, NAME, PALETTE_ENTRIES, tiled_levels
from gpudec._containers.placing import Placing, Splice
from gpudec._core.changes import Change
from gpudec._core.format import round_up
from gpudec._core.layout import Clut, Layout
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.nintendo import bti
from gpudec._files.renderware.chunks import HEADER
from gpudec._files.reshapers.reshaper import Pairs, Reshaper
from gpudec._files.writers.gamecube import GvrWriter
from gpudec._files.writers.writer import Blank

_CODES = {format: code for code, format in DATA_FORMATS.items()}


class _GxReshaper(Reshaper):
    writer = GvrWriter()

    def blank(self, old: TextureRecord, blank: Blank) -> TextureRecord:
        """Its smallest level is about as large as before."""
        more_levels = max(blank.width, blank.height).bit_length() - max(old.width, old.height).bit_length()
        count = max(old.level_count + more_levels, 2) if blank.has_mips else 1
        levels, clut = tiled_levels(blank.format, 0, blank.width, blank.height, count, MAX_EXPANDED), None
        if blank.entry:
            old_clut = old.layout.clut if blank.format == old.layout.format else None
            entry_count = old_clut.entry_count if old_clut else blank.format.palette_size
            clut = Clut(blank.entry, entry_count, levels[-1].end, blank.entry.size_of(entry_count))
        data = bytes(clut.end if clut else levels[-1].end)
        return TextureRecord(old.origin, Layout(old.layout.container, blank.format, levels, clut), data)


def _parts(texture: TextureRecord) -> tuple[bytes, bytes]:
    """Its levels, and its palette."""
    end = texture.layout.levels[-1].end
    return texture.data[:end], texture.data[end:]


def _entry_type(texture: TextureRecord, without: int = 0) -> int:
    return PALETTE_ENTRIES.index(texture.layout.clut.entry) if texture.layout.clut else without


class BtiReshaper(_GxReshaper):
    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        ((old, new),) = pairs
        header, (levels, palette) = bytearray(old.data[: bti.HEADER_SIZE]), _parts(new)
        palette_offset = bti.HEADER_SIZE + len(levels) if palette else 0
        header[0x00] = _CODES[new.layout.format]
        struct.pack_into(">HH", header, 0x02, new.width, new.height)
        struct.pack_into(">BBHI", header, 0x08, bool(palette), _entry_type(new), len(palette) // 2, palette_offset)
        if new.level_count > 1:  # the greatest LOD, in eighths, and the count
            struct.pack_into(">BB", header, 0x17, 8 * (new.level_count - 1), new.level_count)
        struct.pack_into(">I", header, 0x1C, bti.HEADER_SIZE)
        old_size = span.size if bti.fills(span) else len(old.data)  # with any levels that it does not count
        return Placing(span, [Splice.of_bytes(0, old_size, bytes(header) + levels + palette)]), []


class TplReshaper(_GxReshaper):
    """A texture with a palette gets a new one, with its header, behind its levels."""

    def refusal(self, old: TextureRecord) -> str | None:
        return f"it shares its data with {old.metadata['shared_with']}" if "shared_with" in old.metadata else None

    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        new_by_start = {old.origin.position_of(old.layout.extent()[0]) - span.start: (old, new) for old, new in pairs}
        placing = Placing(span, _tpl_splices(new_by_start, lambda start: start), "big")
        placing, changes = Placing(span, _tpl_splices(new_by_start, placing.position), "big"), []
        count, table = struct.unpack(">II", span.read(4, 8))
        for row in range(table, table + 8 * count, 8):
            image, palette = struct.unpack(">II", span.read(row, 8))
            start = int.from_bytes(span.read(image + 8, 4))
            changes += placing.field(row, placing.position(image)) + placing.field(image + 8, placing.position(start))
            if start in new_by_start:
                _, new = new_by_start[start]
                changes.append(Change(image, struct.pack(">HHI", new.height, new.width, _CODES[new.layout.format])))
                changes.append(Change(image + 0x22, bytes([new.level_count - 1])))
                changes += placing.field(
                    row + 4, placing.position(start) + new.layout.clut.offset if new.layout.clut else 0
                )
            elif palette:
                changes += placing.field(row + 4, placing.position(palette))
                changes += placing.field(palette + 8, placing.position(int.from_bytes(span.read(palette + 8, 4))))
        return placing, changes


def _tpl_splices(
    pairs: dict[int, tuple[TextureRecord, TextureRecord]], new_position: Callable[[int], int]
) -> Iterator[Splice]:
    for start, (old, new) in pairs.items():
        (first, end), (data, palette) = old.layout.extent(), _parts(new)
        if palette:
            header = struct.pack(">H2xII20x", len(palette) // 2, _entry_type(new), new_position(start) + len(data) + 32)
            data += header + palette.ljust(round_up(len(palette), 32), b"\0")
        yield Splice.of_bytes(start, end - first, data)


class TxdReshaper(_GxReshaper):
    def refusal(self, old: TextureRecord) -> str | None:
        if old.layout.format.console == NAME:
            return None
        return "a PS2 TXD states where each level lies in the GS's memory, and gpudec cannot lay that out anew"

    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        splices = [
            Splice.of_bytes(old.origin.start - span.start, len(old.data), _txd_chunk(old, new)) for old, new in pairs
        ]
        placing = Placing(span, splices)
        return placing, placing.added_to_field(4, placing.size - span.size)


def _txd_chunk(old: TextureRecord, new: TextureRecord) -> bytes:
    (type, _, stamp), (own_type, old_size, _) = HEADER.unpack_from(old.data), HEADER.unpack_from(old.data, HEADER.size)
    own, format = old.data[2 * HEADER.size :], new.layout.format
    header, (levels, palette) = bytearray(own[:104]), _parts(new)
    (flags,) = struct.unpack_from(">I", header, 88)
    flags = flags & ~0x6000 | {16: 0x4000, 256: 0x2000}.get(format.palette_size, 0)
    depth = (
        header[96] if format == old.layout.format else format.block_bits // format.block_width // format.block_height
    )
    has_alpha = any(header[100:]) or bool(decode_level(new, 0, "scaled")[..., 3].min() < 255)
    fields = flags, new.width, new.height, depth, new.level_count, _CODES[format], _entry_type(new, 0xFF), has_alpha
    struct.pack_into(">IHHBBBBI", header, 88, *fields)
    body = bytes(header) + palette + len(levels).to_bytes(4) + levels
    inside = HEADER.pack(own_type, len(body), stamp) + body + own[old_size:]
    return HEADER.pack(type, len(inside), stamp) + inside
