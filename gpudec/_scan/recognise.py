"""Tells from their first bytes what some data may be."""

import re
from contextlib import suppress

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression
from gpudec._containers.container import HEAD, SECTOR, Container, Wrapper
from gpudec._containers.registry import compressions, container_of, unmarked_compressions
from gpudec._core.errors import CorruptError, Error, UnsupportedError
from gpudec._core.span import Span
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES_BY_MAGIC, file_types_with_magic
from gpudec._plugins.registry import LOADED

_LEAST_PEEKED = 32  # plain bytes may pass for a stream that ends after its first few literals
_LONGEST_UNLISTED_STREAM = 64 << 20
_READ_AT_ONCE = 64 << 10


def plugin_for(span: Span, file_name: str = "", errors: list[Error] | None = None) -> Container | FileType | None:
    if not LOADED:
        return None
    from gpudec._plugins.asking import ask_plugins

    return ask_plugins(span, file_name, [] if errors is None else errors)


def is_known(span: Span) -> bool:
    """Whether it starts like a texture, a palette or a container."""
    head = span.read(0, HEAD)
    return bool(file_types_with_magic(head) or container_of(head, span) or plugin_for(span))


def starts_something_known(compression: Compression, span: Span) -> bool:
    start = compression.peek(span)
    is_cut_short = span.size < _LEAST_PEEKED * 2
    return (len(start) >= _LEAST_PEEKED or is_cut_short) and is_known(Span.from_bytes(start))


def container_at_sector(span: Span) -> Container | None:
    """The archive or stream that starts a sector of data with no directory, if it is sound enough to trust."""
    try:
        container = container_of(span.read(0, HEAD), span)
        if container and container.sector_pattern:
            if isinstance(container, Archive):
                container.stated_size(span)
            return container
        for compression in unmarked_compressions():
            if starts_something_known(compression, span):
                return compression
    except (CorruptError, UnsupportedError):
        pass
    return None


def space_for_stream(span: Span, pattern: re.Pattern[bytes]) -> int:
    """A stream that states no size reaches at most to the next sector that starts something. `pattern` finds those."""
    longest = min(span.size, _LONGEST_UNLISTED_STREAM)
    for position in range(SECTOR, longest, SECTOR):
        try:
            if position % _READ_AT_ONCE == SECTOR:
                span = span.holding(position, span.read(position, _READ_AT_ONCE))
        except CorruptError:
            pass  # the damage may be further on
        try:
            head = span.read(position, HEAD)
        except CorruptError:
            return position
        is_entry = file_types_with_magic(head) or any(each.recognises(head, span) for each in compressions())
        if is_entry or (pattern.match(head) and container_at_sector(span.part(position))):
            return position
    return longest


def possible_starts(span: Span, file_name: str = "") -> list[Span]:
    """The span itself, or else its first bytes as each compression would expand them."""
    head = span.read(0, HEAD)
    if file_types_with_magic(head):
        return [span]
    container = plugin_for(span, file_name) or container_of(head, span)
    if isinstance(container, Compression):
        return [Span.from_bytes(container.peek(span))]
    if isinstance(container, Wrapper) and container.expands and span.size <= _READ_AT_ONCE:
        with suppress(CorruptError, UnsupportedError):
            return [container.open(span).span]
    if container:
        return [span]
    return [Span.from_bytes(compression.peek(span)) for compression in unmarked_compressions()]


def starts_something(span: Span) -> bool:
    return is_known(span) or any(is_known(start) for start in possible_starts(span))


def may_be(holds: str, span: Span, file_name: str) -> bool:
    """Whether it starts like a file that holds a "texture" or a "palette"."""
    for start in possible_starts(span, file_name):
        file_types = FILE_TYPES_BY_MAGIC.get(start.read(0, 4), [])
        if any(file_type.holds == holds for file_type in file_types):
            return True
    return False
