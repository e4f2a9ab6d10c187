"""ZIP, through the standard library."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from gpudec._formats.listing import Listing, Member, check_count
from gpudec._formats.names import stored_name
from gpudec._formats.span import Span
from gpudec._model.errors import CorruptError, Error, UnsupportedError
from gpudec._model.origin import Layer, Packing

if TYPE_CHECKING:
    from zipfile import ZipFile

_ENCRYPTED, _UTF8_NAME = 0x001, 0x800
_LOCAL_HEADER = 30
_STORED, _DEFLATED = 0, 8


def recognises(head: bytes, span: Span) -> bool:
    return head.startswith(b"PK\3\4")


def read(span: Span) -> Listing:
    from zipfile import ZipFile  # slow to import

    with _as_errors():
        archive = ZipFile(_SpanFile(span))
    check_count(len(archive.filelist))
    members = []
    for number, info in enumerate(archive.filelist):
        name = info.filename if info.flag_bits & _UTF8_NAME else stored_name(info.filename.encode("cp437", "replace"))
        size = (_LOCAL_HEADER + info.compress_size) * bool(info.file_size)
        members.append(Member(name, info.header_offset, size, partial(_unpack, span, archive, number)))
    return Listing(members)


def _unpack(span: Span, archive: ZipFile, number: int, limit: int) -> Span:
    info = archive.filelist[number]
    if info.flag_bits & _ENCRYPTED:
        raise UnsupportedError("it has a password; unzip it first")
    if info.file_size > limit:
        raise UnsupportedError(f"its {info.file_size:,} bytes are past the limit of {limit >> 20} MiB; unzip it first")
    data = bytearray()
    with _as_errors(), archive.open(info) as stream:
        # zipfile expands all the bzip2 or LZMA that it reads, whatever size is stated, so let it read little.
        step = 1 << 20 if info.compress_type in (_STORED, _DEFLATED) else 64
        stream.MIN_READ_SIZE = step  # type: ignore[attr-defined]
        while block := stream.read(step):
            data += block
    return Span.of(memoryview(data), (*span.layers, Layer(Packing.ZIP, span.start, span.size, number)))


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
        position = offset + (0, self._position, self._span.size)[whence]
        if position < 0:
            raise OSError("an offset points before the start")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        data = self._span.read(self._position, size if size >= 0 else self._span.size)
        self._position += len(data)
        return data
