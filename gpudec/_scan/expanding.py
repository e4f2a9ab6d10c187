"""A member's bytes: as they are stored, and without the compressions around them."""

from collections.abc import Iterator

from gpudec._containers.compression import Compression
from gpudec._containers.container import HEAD, Wrapper
from gpudec._containers.registry import container_of, unmarked_compressions
from gpudec._core.errors import UnreadableError
from gpudec._core.limits import MAX_NESTING
from gpudec._core.span import Layer, Span
from gpudec._files.registry import file_types_with_magic
from gpudec._scan.context import Compressed, ScanContext, Unread
from gpudec._scan.recognise import plugin_for, starts_something_known

READ_AT_ONCE = 256 << 10  # a member up to this size takes one read


def unpack(unread: Unread) -> Span:
    """The bytes themselves. A small member is read into memory."""
    span, budget = unread.span, unread.context.budget
    if unread.layer is None:
        try:
            return span.holding_first(span.size) if span.size <= READ_AT_ONCE else span
        except UnreadableError:  # then each part of it is read on its own
            return span
    if not budget.may_expand:  # there has been an error about that
        return span.part(0, 0)
    unpacked = unread.layer.open(span)
    budget.spend_on_expansion(unpacked.size)
    return unpacked


def as_unmarked_stream(span: Span, context: ScanContext) -> Compressed | None:
    """Bytes that nothing recognises may be in a compression that has no magic."""
    for compression in unmarked_compressions():
        if starts_something_known(compression, span):
            return Compressed(compression, span, span.size, context)
    for compression in unmarked_compressions():
        if compression.may_be(span, context.file_name):
            return Compressed(compression, span, span.size, context, is_certain=False)
    return None


def expanded(unread: Unread) -> Span:
    """As a scan would find them. A disc's image stays as it is."""
    *_, innermost = forms_of(unread)
    return innermost


def forms_of(unread: Unread) -> Iterator[Span]:
    """As it is stored, and then without each compression in turn."""
    if unread.layer and isinstance(unread.layer.packing, Compression):
        yield unread.span
    span, context = unpack(unread), unread.context
    yield span
    for _ in range(MAX_NESTING):
        inner = _expanded_once(span, context)
        if inner is None:
            return
        context.budget.spend_on_expansion(inner.size)
        yield (span := inner)


def _expanded_once(span: Span, context: ScanContext) -> Span | None:
    head, plugin = span.read(0, HEAD), plugin_for(span, context.file_name)
    if plugin is None and file_types_with_magic(head):
        return None
    container = plugin or container_of(head, span)
    if isinstance(container, Wrapper) and container.is_compression:
        return container.open(span).span
    if isinstance(container, Compression):
        return _expand(Compressed(container, span, span.size, context))
    entry = None if container else as_unmarked_stream(span, context)
    return entry and _expand(entry)


def _expand(entry: Compressed) -> Span | None:
    span, expansion = entry.span, entry.compression.expand(entry.span)
    if entry.is_disproved_by(expansion):
        return None
    if expansion.problem:
        raise expansion.problem
    return Span.from_bytes(expansion.data, (*span.layers, Layer(entry.compression, span.start, span.size)))
