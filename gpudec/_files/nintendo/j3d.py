"""The models BMD and BDL, and BMT, which has only their materials. The section TEX1 has BTI headers and their names."""

import struct
from functools import partial

from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._core.errors import CorruptError, truncated
from gpudec._core.names import stored_name
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._files.file_type import FileType, Parsed
from gpudec._files.nintendo import bti
from gpudec._files.nintendo.images import ImageSet

_MAGIC = b"J3D2"
_HEADER = struct.Struct(">8xII16x")  # the file's size, and the count of its sections
_SECTION = struct.Struct(">4sI")  # a tag, and a size that includes these two
_TEX1 = struct.Struct(">8xH2xII")  # the count, and the offsets of the headers and of the names
_MOST_SECTIONS = 64
_LONGEST_NAME = 255


def _read_model(container: str, span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    if span.read(len(_MAGIC), 3) != container.encode():
        return None
    if span.size < _HEADER.size:
        raise truncated("the model's header", _HEADER.size - span.size)
    size, section_count = _HEADER.unpack(span.read(0, _HEADER.size))
    position, tex1 = _HEADER.size, None
    for _ in range(min(section_count, _MOST_SECTIONS)):
        header = span.read(position, _SECTION.size)
        if len(header) < _SECTION.size or not header[:4].isalnum() or position >= size:
            break  # some count one too many
        tag, section_size = _SECTION.unpack(header)
        tex1 = position if tag == b"TEX1" else tex1
        position += max(section_size, _SECTION.size)
    if tex1 is None:
        if size > span.size:
            raise truncated("the model, whose textures come last,", size - span.size)
        if position < size:
            raise CorruptError("damaged: the model's sections break off before that of its textures")
        return Parsed([], max(size, _HEADER.size))
    images = _read_tex1(span, tex1, container)
    return Parsed(images.items(origin), max(min(position, size, span.size), images.end, _HEADER.size))


def _read_tex1(span: Span, start: int, container: str) -> ImageSet:
    if start + _TEX1.size > span.size:
        raise truncated("the model's section of textures", start + _TEX1.size - span.size)
    count, headers_at, names_at = _TEX1.unpack(span.read(start, _TEX1.size))
    headers = range(start + headers_at, start + headers_at + count * bti.HEADER_SIZE, bti.HEADER_SIZE)
    if count and headers.stop > span.size:
        raise CorruptError(f"truncated, or an impossible count: {count:,} textures do not fit the model")
    images = [bti.read_image(span, header, span.size) for header in headers]
    return ImageSet(span, container, images, _read_names(span.part(start + names_at), count))


def _read_names(table: Span, count: int) -> list[str]:
    """Behind its own count, each has a hash and an offset."""
    rows = table.read(4, 4 * min(count, int.from_bytes(table.read(0, 2))))
    offsets = [int.from_bytes(rows[start + 2 : start + 4]) for start in range(0, 4 * count, 4)]
    return [stored_name(table.read(offset, _LONGEST_NAME)) if offset else "" for offset in offsets]


def _is_likely(span: Span) -> bool:
    return span.read(_HEADER.size, 4).isalnum()


def _model_type(name: str) -> FileType:
    container, signature = name.lower(), Signature(_MAGIC, rb"b(?:md|dl|mt)\d", _is_likely)
    read, head = partial(_read_model, container), _MAGIC + container.encode()
    return FileType(
        name, f".{container}", "textures", (GAMECUBE,), read, (_MAGIC,), (signature,), standalone=bti.AS_BTI, head=head
    )


BMD, BDL, BMT = _model_type("BMD"), _model_type("BDL"), _model_type("BMT")
