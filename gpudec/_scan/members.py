"""The bytes of one member, whatever they hold, with any compression around them undone."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from gpudec._containers.compression import Compression
from gpudec._containers.container import HEAD, SECTOR, Refused, Wrapper
from gpudec._containers.registry import base_name, container_of, unmarked_compressions
from gpudec._core.disk import open_stream
from gpudec._core.errors import Error, UnknownFormatError, located
from gpudec._core.limits import MAX_NESTING
from gpudec._core.origin import Origin
from gpudec._core.span import Layer, Span
from gpudec._core.texture import TextureRecord
from gpudec._scan.allowance import Allowance
from gpudec._scan.contents import ContentReader, unpack
from gpudec._scan.context import Compressed, Found, ScanContext, Unread
from gpudec._scan.member_filter import MemberFilter
from gpudec._scan.neighbours import Neighbours
from gpudec._scan.scanner import holds_nothing
from gpudec._scan.sources import Source, open_unread_file, source_name, split_label

_MOST_LISTED = 30


class Bytes(NamedTuple):
    span: Span
    source: str
    member: str
    name: str

    def origin_at(self, offset: int) -> Origin:
        return Origin(self.source, self.member, self.name, self.span.layers, self.span.start + offset)


def open_bytes(source: Source) -> Bytes:
    """A path may be FILE::MEMBER. Bytes and streams are taken just as they are."""
    if isinstance(source, str | os.PathLike):
        return open_member(*split_label(os.fspath(source)))
    span = Span.from_bytes(bytes(source)) if isinstance(source, bytes | bytearray | memoryview) else open_stream(source)
    return Bytes(span, source_name(source), "", "")


def open_member(path: str, member: str) -> Bytes:
    return _open_in(open_unread_file(path), member)


def nothing_in(path: str, member: str) -> Error:
    """Why a scan of it found nothing."""
    try:
        if member:
            open_member(path, member)
    except Error as error:
        return error
    return holds_nothing(path, member)


def open_in_copy(copy: Unread, member: str) -> Span:
    return _open_in(copy, member).span


def members_around(origin: Origin) -> Iterator[Unread]:
    """The file, and each thing in it on the way to an item, outermost first."""
    reader, wanted = _reader([origin.member]), MemberFilter([origin.member])

    def walk(found: Iterable[Found]) -> Iterator[Unread]:
        for each in found:
            if isinstance(each, Unread) and wanted.may_be_in(each.context.member):
                yield each
                yield from walk(reader.look_into(each))
            elif isinstance(each, Compressed):
                yield from walk(reader.look_into_compressed(each))

    return walk([open_unread_file(origin.source)])


def _open_in(file: Unread, member: str) -> Bytes:
    errors: list[Error] = []
    found = _descend(_reader([member]), [file], member, errors)
    if found is None:
        raise errors[0] if errors else _no_such_member(file, member)
    span, context = found
    try:
        return Bytes(_expanded(span, context.file_name), context.source, member, base_name(context.file_name))
    except Error as error:
        raise located(error, context.origin(span)) from None


def _reader(members: list[str]) -> ContentReader:
    return ContentReader(
        MemberFilter(members), Neighbours(lambda *_: None, marks_juniors=False), search=True, salvage=False
    )


def _descend(
    reader: ContentReader, found: Iterable[Found], member: str, errors: list[Error]
) -> tuple[Span, ScanContext] | None:
    for each in found:
        inside: Iterable[Found] = ()
        if isinstance(each, Unread):
            if each.context.member == member:
                return unpack(each), each.context
            inside = reader.look_into(each)
        elif isinstance(each, Compressed):
            inside = reader.look_into_compressed(each)
        elif isinstance(each, Error):
            errors.append(each)
        elif isinstance(each, TextureRecord) and each.origin.member == member:
            origin = each.origin
            span = Span(None, origin.start, len(each.data), origin.layers, each.data, origin.start)
            return span, ScanContext(origin.source, Allowance(span.size), origin.name)
        if result := _descend(reader, inside, member, errors):
            return result
    return None


def _no_such_member(file: Unread, member: str) -> UnknownFormatError:
    """`gpudec info` lists only the members that hold something known, so this lists those beside the one asked for."""
    around = member
    while True:
        around = around.rpartition("/")[0]
        if found := _descend(_reader([around]), [file], around, []):
            break
    span, context = found
    listing = _reader([""]).look_into(Unread(_expanded(span, context.file_name), context))
    names = list(islice((each.context.member for each in listing if isinstance(each, Unread)), _MOST_LISTED + 1))
    choices = ", ".join([*names[:_MOST_LISTED], *(["..."] if names[_MOST_LISTED:] else [])])
    return UnknownFormatError(
        f"no such member; there are: {choices}" if names else "no such member", context.source, member
    )


def _expanded(span: Span, file_name: str) -> Span:
    for _ in range(MAX_NESTING):
        container = container_of(span.read(0, HEAD), span)
        if isinstance(container, Wrapper) and not isinstance(container, Refused):
            span = container.open(span).span
        elif isinstance(container, Compression):
            span = _expand_stream(container, span)
        elif container is None and (inner := _expand_if_unmarked(span, file_name)):
            span, file_name = inner, ""
        else:
            break
    return span


def _expand_stream(compression: Compression, span: Span) -> Span:
    expansion = compression.expand(span)
    if expansion.problem:
        raise expansion.problem
    return Span.from_bytes(expansion.data, (*span.layers, Layer(compression, span.start, span.size)))


def _expand_if_unmarked(span: Span, file_name: str) -> Span | None:
    """Raw texels may start like a stream. So it must expand whole, and nothing but padding may follow it."""
    for compression in unmarked_compressions():
        if not compression.may_be(span, file_name):
            continue
        expansion = compression.expand(span)
        rest = span.part(expansion.packed_size)
        fills_it = expansion.packed_size > 32 and rest.size <= SECTOR and not any(rest.read(0, rest.size))
        if not expansion.problem and (fills_it or compression.is_named_in(file_name)):
            return Span.from_bytes(expansion.data, (*span.layers, Layer(compression, span.start, span.size)))
    return None
