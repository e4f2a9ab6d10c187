"""ZIP, through the standard library, which is imported late because that is slow."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from gpudec._containers.archive import Archive
from gpudec._containers.archives.zip_rebuild import LOCAL_HEADER, SUMS, SUMS_IN_HEADER, new_record, rebuilt
from gpudec._containers.container import Listing, Member, check_count
from gpudec._containers.rebuild import ChangedMember, Rebuild
from gpudec._core.changes import Change, Edited
from gpudec._core.errors import CorruptError, Error, UnsupportedError
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.names import stored_name
from gpudec._core.span import Layer, Span

_MAGIC = b"PK\3\4"
_ENCRYPTED, _UTF8_NAME = 0x001, 0x800
_STORED, _DEFLATED = 0, 8


class _Entry(NamedTuple):
    """A layer's detail: enough to unpack one member without reading the directory again."""

    name: str
    flags: int
    method: int
    crc: int
    packed_size: int
    size: int


class Zip(Archive):
    name = "zip"

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(_MAGIC)

    def read_directory(self, span: Span) -> Listing:
        from zipfile import ZipFile

        with _as_errors():
            infos = ZipFile(_SpanFile(span)).infolist()
        check_count(len(infos))
        members = []
        for info in infos:
            name = info.filename
            if not info.flag_bits & _UTF8_NAME:
                name = stored_name(name.encode("cp437", "replace"))
            start = info.header_offset
            size = LOCAL_HEADER.size + info.compress_size if info.file_size else 0
            entry = _Entry(name, info.flag_bits, info.compress_type, info.CRC, info.compress_size, info.file_size)
            # Only the local header tells where the data ends, so the layer runs to the end of the archive.
            layer = Layer(self, span.start + start, span.size - start, entry, info.file_size)
            members.append(Member(name, start, size, layer))
        return Listing(members)

    def unpack(self, packed: Span, layer: Layer) -> Span:
        entry = cast(_Entry, layer.detail)
        if entry.flags & _ENCRYPTED:
            raise UnsupportedError("it has a password; unzip it first")
        if entry.size > MAX_EXPANDED:
            raise UnsupportedError(
                f"its {entry.size:,} bytes are past the limit of {MAX_EXPANDED >> 20} MiB; unzip it first"
            )
        with _as_errors():
            magic, name_size, extra_size = LOCAL_HEADER.unpack(packed.read(0, LOCAL_HEADER.size))
            if magic != _MAGIC:
                raise CorruptError("truncated or damaged ZIP: the member has no header")
            data = _expand(packed.part(LOCAL_HEADER.size + name_size + extra_size), entry)
        return Span.from_bytes(data, (*packed.layers, layer))

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        """Just the member's own header and data, though its layer runs to the end of the archive."""
        plain = unpacked.applied_to(self.unpack(packed, layer))
        record = new_record(packed, cast(_Entry, layer.detail).method, plain)
        return Edited([Change(0, record)], len(record))

    def layer_after(self, layer: Layer, patched: Span) -> Layer:
        crc, packed_size, size = SUMS.unpack(patched.read(SUMS_IN_HEADER, SUMS.size))
        return layer._replace(detail=cast(_Entry, layer.detail)._replace(crc=crc, packed_size=packed_size, size=size))

    def with_members(self, span: Span, changed: Sequence[ChangedMember], rebuild: Rebuild) -> Edited:
        listing = self.read_directory(span)
        placing, changes = rebuilt(span, listing, changed, rebuild)
        edited = placing.edited(changes)
        starts = [member.start for member in self.read_directory(edited.applied_to(span)).members]
        if starts != [placing.position(member.start) for member in listing.members]:
            raise Error("rebuilt, its ZIP does not list its members as it should")
        return edited


def _expand(packed: Span, entry: _Entry) -> bytes:
    from zipfile import ZipExtFile, ZipInfo

    info = ZipInfo(entry.name)
    info.compress_type, info.CRC = entry.method, entry.crc
    info.compress_size, info.file_size = entry.packed_size, entry.size
    # zipfile expands all the bzip2 or LZMA that it reads, whatever size is stated, so let it read little.
    step = 1 << 20 if entry.method in (_STORED, _DEFLATED) else 64
    data = io.BytesIO()
    with ZipExtFile(_SpanFile(packed), "r", info) as stream:
        stream.MIN_READ_SIZE = step
        while block := stream.read(step):
            data.write(block)
    return data.getvalue()


@contextmanager
def _as_errors() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except NotImplementedError as error:
        raise UnsupportedError(f"this kind of ZIP cannot be read ({error}); unzip it first") from None
    except Exception as error:  # zipfile lets those of struct, the codecs and each decompressor through
        raise CorruptError(f"truncated or damaged ZIP: {str(error) or 'the data ends early'}") from None


class _SpanFile(io.RawIOBase):
    def __init__(self, span: Span) -> None:
        self._span = span
        self._position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        bases = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._span.size}
        position = bases[whence] + offset
        if position < 0:
            raise OSError("an offset points before the start")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        data = self._span.read(self._position, size if size >= 0 else self._span.size)
        self._position += len(data)
        return data
