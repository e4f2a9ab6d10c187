"""The bytes of one member, whatever they hold, with any compression around them undone."""

import os
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression
from gpudec._containers.container import HEAD, SECTOR, Refused, Wrapper
from gpudec._containers.registry import base_name, container_of, unmarked_compressions
from gpudec._core.disk import open_stream
from gpudec._core.errors import Error, UnknownFormatError, UnreadableError, located
from gpudec._core.limits import MAX_NESTING
from gpudec._core.origin import Origin
from gpudec._core.span import Layer, Span
from gpudec._core.text import label
from gpudec._core.texture import TextureRecord
from gpudec._scan.context import ParentArchive, ScanContext, Unread
from gpudec._scan.directory import Directory
from gpudec._scan.expanding import expanded, unpack
from gpudec._scan.member_filter import MemberFilter
from gpudec._scan.recognise import plugin_for
from gpudec._scan.scanner import Scanner, holds_nothing, new_neighbours
from gpudec._scan.sources import Source, open_unread_file, source_name, split_label
from gpudec._scan.work_budget import WorkBudget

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


def find_member(path: str, member: str) -> Unread:
    """As it is stored."""
    return _find_or_explain(open_unread_file(path), member)


def members_in(whole: Unread, on_error: Callable[[Error], object]) -> list[Unread] | None:
    """One level down, through any compression or disc image. None if it is no archive."""
    span, context = expanded(whole), whole.context
    for _ in range(MAX_NESTING):
        container = _container_of(span, context)
        if isinstance(container, Archive):
            parent = ParentArchive(container, span, context)
            directory = Directory(parent)
            found = [*directory.listing.errors, *directory.list_members(parent, MemberFilter())]
            damaged = [located(each, context.origin(span)) for each in found if isinstance(each, Error)]
            for error in damaged:
                on_error(error)
            sound = [each for each in found if isinstance(each, Unread) and not each.context.is_reported]
            return sound + directory.empty_members(parent)
        if not isinstance(container, Wrapper):
            break
        opened = container.open(span)
        for problem in opened.problems:
            on_error(located(problem, context.origin(span)))
        span = opened.checked_as(label(context.source, context.member)) if opened.checked_as else opened.span
    return None


def _container_of(span: Span, context: ScanContext) -> object:
    try:
        known_by_name = plugin_for(span, context.file_name) or new_neighbours().archive_listed_beside(span, context)
        return known_by_name or container_of(span.read(0, HEAD), span)
    except UnreadableError:  # a disc may have no sector 0
        return container_of(b"", span)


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


def find_in_copy(copy: Unread, member: str) -> Unread:
    return _find_or_explain(copy, member)


def _find_or_explain(file: Unread, member: str) -> Unread:
    errors: list[Error] = []
    found = _find(file, member, errors)
    if found is None:
        raise errors[0] if errors else _no_such_member(file, member)
    return found


def _open_in(file: Unread, member: str) -> Bytes:
    found = _find_or_explain(file, member)
    context = found.context
    try:
        return Bytes(_expanded(unpack(found), context.file_name), context.source, member, base_name(context.file_name))
    except Error as error:
        raise located(error, context.origin(found.span)) from None


def _find(file: Unread, member: str, errors: list[Error]) -> Unread | None:
    for found in Scanner(members=[member]).walk([file]):
        if isinstance(found, Error):
            errors.append(found)
        elif isinstance(found, Unread) and found.context.member == member:
            return found
        elif isinstance(found, TextureRecord) and found.origin.member == member:
            origin = found.origin
            span = Span(
                None, origin.start, origin.extents(len(found.data))[0].size, origin.layers, found.data, origin.start
            )
            return Unread(span, ScanContext(origin.source, WorkBudget(span.size), origin.name, member=member))
    return None


def _no_such_member(file: Unread, member: str) -> UnknownFormatError:
    """`gpudec info` lists only the members that hold something known, so this lists those beside the one asked for."""
    path, around = member, None
    while around is None:
        path = path.rpartition("/")[0]
        around = _find(file, path, [])
    listing = Scanner().look_into(Unread(_expanded(unpack(around), around.context.file_name), around.context))
    names = list(islice((each.context.member for each in listing if isinstance(each, Unread)), _MOST_LISTED + 1))
    if len(names) > _MOST_LISTED:
        names[-1] = "..."
    reason = f"no such member; there are: {', '.join(names)}" if names else "no such member"
    return UnknownFormatError(reason, file.context.source, member)


def _expanded(span: Span, file_name: str) -> Span:
    for _ in range(MAX_NESTING):
        container = plugin_for(span, file_name) or container_of(span.read(0, HEAD), span)
        container = container or _unmarked_compression_of(span, file_name)
        if isinstance(container, Wrapper) and not isinstance(container, Refused):
            span = container.open(span).span
        elif isinstance(container, Compression):
            expansion = container.expand(span)
            if expansion.problem:
                raise expansion.problem
            span, file_name = (
                Span.from_bytes(expansion.data, (*span.layers, Layer(container, span.start, span.size))),
                "",
            )
        else:
            break
    return span


def _unmarked_compression_of(span: Span, file_name: str) -> Compression | None:
    """Raw texels may start like a stream. So it must expand whole, and nothing but padding may follow it."""
    for compression in unmarked_compressions():
        if not compression.may_be(span, file_name):
            continue
        expansion = compression.expand(span)
        rest = span.part(expansion.packed_size)
        fills_it = expansion.packed_size > 32 and rest.size <= SECTOR and not any(rest.read(0, rest.size))
        if not expansion.problem and (fills_it or compression.is_named_in(file_name)):
            return compression
    return None
