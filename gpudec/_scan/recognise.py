"""Tells from their first bytes what some data may be."""

from gpudec._containers.container import HEAD, Compression
from gpudec._containers.registry import compressions, container_of
from gpudec._core.span import Span
from gpudec._families.registry import FILE_TYPES_BY_MAGIC


def is_known(span: Span) -> bool:
    """Whether it starts like a texture, a palette or a container."""
    head = span.read(0, HEAD)
    return head[:4] in FILE_TYPES_BY_MAGIC or container_of(head, span) is not None


def possible_starts(span: Span) -> list[Span]:
    """The span itself, or else its first bytes as each compression would expand them."""
    head = span.read(0, HEAD)
    if head[:4] in FILE_TYPES_BY_MAGIC:
        return [span]
    container = container_of(head, span)
    if isinstance(container, Compression):
        return [Span.from_bytes(container.peek(span))]
    if container:
        return [span]
    return [Span.from_bytes(compression.peek(span)) for compression in compressions() if not compression.signature]


def starts_something(span: Span) -> bool:
    return is_known(span) or any(is_known(start) for start in possible_starts(span))


def may_be(holds: str, span: Span) -> bool:
    """Whether it starts like a file that holds a "texture" or a "palette"."""
    for start in possible_starts(span):
        file_types = FILE_TYPES_BY_MAGIC.get(start.read(0, 4), [])
        if any(file_type.holds == holds for file_type in file_types):
            return True
    return False
