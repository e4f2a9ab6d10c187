"""SVR, PVR and GVR, alone or in their archives. The index chunk stays, and the texture's own is written anew."""

from gpudec._containers.placing import Placing, Splice
from gpudec._core.changes import Change
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.reshapers.reshaper import Pairs, Reshaper, parse_lone
from gpudec._files.sega.archive import GVMH, PVMH, TextureArchive
from gpudec._files.sega.chunks import CHUNK_HEADER, find_texture_chunk
from gpudec._files.sega.gvr import GVR
from gpudec._files.sega.pvz import PVR
from gpudec._files.sega.svr import SVR
from gpudec._files.writers.chunks import size_code
from gpudec._files.writers.dreamcast import PvrWriter
from gpudec._files.writers.gamecube import GvrWriter
from gpudec._files.writers.ps2 import SvrWriter
from gpudec._files.writers.writer import Blank


def _split(data: bytes) -> tuple[bytes, bytearray]:
    """Any index chunk, and the texture's own."""
    start, _, _ = find_texture_chunk(Span.from_bytes(data), "little")
    return data[:start], bytearray(data[start:])


class _ChunkReshaper(Reshaper):
    file_type: FileType
    archive: TextureArchive
    formats_at = 8  # where a chunk has its two bytes of formats. The first tells of its palette.
    alignment = 32  # that an archive's later chunks keep

    def blank(self, old: TextureRecord, blank: Blank) -> TextureRecord:
        (index_chunk, old_chunk), (_, chunk) = _split(old.data), _split(self.writer.write(blank))
        if blank.has_external_palette and blank.format == old.layout.format:
            chunk[self.formats_at] = old_chunk[self.formats_at]
        return parse_lone(self.file_type, index_chunk + chunk)

    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        if pairs[0][0].layout.container == self.file_type.container:
            return super().rebuilt(span, pairs)
        places, splices, changes = self.archive.entry_places(span), [], []
        for old, new in pairs:
            place, (_, chunk) = places[old.origin.start - span.start], _split(new.data)
            old_size = min(place.end, span.size) - place.own_start
            chunk += bytes((old_size - len(chunk)) % self.alignment)
            CHUNK_HEADER.pack_into(chunk, 0, chunk[:4], len(chunk) - CHUNK_HEADER.size)
            splices.append(Splice.of_bytes(place.own_start, old_size, bytes(chunk)))
            if place.formats_field:
                changes.append(Change(place.formats_field, bytes(chunk[self.formats_at : self.formats_at + 2])))
            if place.size_field:
                changes.append(Change(place.size_field, size_code(new).to_bytes(2, self.archive.byte_order)))
        return Placing(span, splices), changes


class SvrReshaper(_ChunkReshaper):
    writer, file_type, archive = SvrWriter(), SVR, PVMH
    alignment = 16  # more padding would count as another level


class PvrReshaper(_ChunkReshaper):
    writer, file_type, archive = PvrWriter(), PVR, PVMH


class GvrReshaper(_ChunkReshaper):
    writer, file_type, archive = GvrWriter(), GVR, GVMH
    formats_at = 10
