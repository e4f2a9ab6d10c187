"""What a scan knows of some bytes from the outside, and the records that pass between its steps."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from gpudec._containers.archive import Archive
from gpudec._containers.compression import Compression, Expansion, UnmarkedCompression
from gpudec._containers.registry import base_name
from gpudec._core.errors import Error, UnsupportedError
from gpudec._core.limits import MAX_NESTING
from gpudec._core.origin import Origin, join_member
from gpudec._core.span import Layer, Span
from gpudec._core.texture import Item
from gpudec._scan.work_budget import WorkBudget


class ParentFolder(NamedTuple):
    path: str


class ParentArchive(NamedTuple):
    archive: Archive
    span: Span
    context: ScanContext


class ScanContext(NamedTuple):
    source: str
    budget: WorkBudget
    file_name: str = ""  # in the folder or archive around the bytes
    parent: ParentFolder | ParentArchive | None = None  # where their palette may be
    number: int | None = None  # in that archive
    member: str = ""
    depth: int = 0
    is_search_match: bool = False
    is_reported: bool = False  # damage here has had its error, so what follows from it needs none

    def origin(self, span: Span) -> Origin:
        name = "" if self.is_search_match else base_name(self.file_name)
        return Origin(self.source, self.member, name, span.layers, span.start)

    def for_match(self, offset: int) -> ScanContext:
        source, budget, file_name, parent, number, member, depth, _, is_reported = self
        member = join_member(member, f"@{offset:#x}")
        return ScanContext(source, budget, file_name, parent, number, member, depth, True, is_reported)

    def one_level_deeper(self) -> ScanContext:
        source, budget, file_name, parent, number, member, depth, is_search_match, is_reported = self
        if depth >= MAX_NESTING:
            raise UnsupportedError(f"nested past the limit of {MAX_NESTING} levels")
        return ScanContext(source, budget, file_name, parent, number, member, depth + 1, is_search_match, is_reported)

    def without_parent(self) -> ScanContext:
        return self._replace(parent=None)

    def as_reported(self) -> ScanContext:
        return self._replace(is_reported=True)

    def with_budget(self, budget: WorkBudget) -> ScanContext:
        return self._replace(budget=budget)


class UnreadFile(NamedTuple):
    path: str
    is_listed: bool = False  # it was found in a folder, and not named by the user


class Unread(NamedTuple):
    """Bytes that have not been looked into."""

    span: Span
    context: ScanContext
    layer: Layer | None = None  # to unpack from the span first
    is_packed: bool = False  # as its directory says

    def with_context(self, context: ScanContext) -> Unread:
        return Unread(self.span, context, self.layer, self.is_packed)


class Compressed(NamedTuple):
    """An entry whose stream has yet to be read and expanded."""

    compression: Compression
    span: Span  # from the entry's start
    size: int
    context: ScanContext
    is_certain: bool = True  # otherwise only expanding it can tell whether it is compressed at all

    def is_disproved_by(self, expansion: Expansion) -> bool:
        if self.is_certain or not isinstance(self.compression, UnmarkedCompression):
            return False
        return not self.compression.proved_to_be(self.span, self.context.file_name, expansion)

    def with_context(self, context: ScanContext) -> Compressed:
        return Compressed(self.compression, self.span, self.size, context, self.is_certain)

    def detached(self) -> Compressed:
        return Compressed(self.compression, self.span.detached(self.size), self.size, self.context, self.is_certain)


class CompressedRun(NamedTuple):
    """Entries that the search found one after another. They are far cheaper to hand to a worker together."""

    compression: Compression
    span: Span  # from the first's start
    offset: int  # of that, in what was searched
    extents: list[tuple[int, int]]  # each one's start in the span, and its size
    context: ScanContext  # of what was searched

    @property
    def size(self) -> int:
        return sum(self.extents[-1])

    def entries(self) -> Iterator[Compressed]:
        span = self.span
        with suppress(Error):  # then each is read on its own, and reports it
            span = span.holding_first(self.size)
        for start, size in self.extents:
            yield Compressed(self.compression, span.part(start), size, self.context.for_match(self.offset + start))

    def with_context(self, context: ScanContext) -> CompressedRun:
        return self._replace(context=context)

    def detached(self) -> CompressedRun:
        return self._replace(span=self.span.detached(self.size))


Found: TypeAlias = Item | UnreadFile | Unread | Compressed | CompressedRun
