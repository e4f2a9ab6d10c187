"""A compression is one object, with `expand` and `compress`. All else has a default, and only makes it quicker."""

from abc import abstractmethod
from typing import NamedTuple

from gpudec._containers.container import Container, replace_stream
from gpudec._core.changes import Edited
from gpudec._core.errors import CorruptError, Error
from gpudec._core.span import Layer, Span


class Expansion(NamedTuple):
    data: bytes  # as much as could be expanded
    packed_size: int  # of the entry, header included
    problem: Error | None = None
    unused: int = 0  # bytes at the entry's end that the stream did not need. A wrong size may hide other entries there.
    discarded: int = 0  # bytes that were expanded in vain, which count against the work budget too


class Compression(Container):
    is_measured = False  # by `stated_size`, without being expanded
    least_contents = 0  # a smaller file must be stored plainly

    @abstractmethod
    def expand(self, packed: Span) -> Expansion:
        """The span starts with the entry, and may go on past its end."""

    @abstractmethod
    def compress(self, plain: bytes, original: bytes) -> bytes:
        """A whole entry. `original` is the old one, for its header."""

    def peek(self, packed: Span) -> bytes:
        """At least the first few expanded bytes, or none."""
        try:
            return self.expand(packed).data
        except Error:  # whatever expands it in earnest reports that
            return b""

    def stated_size(self, span: Span) -> int:
        expansion = self.expand(span)
        if expansion.problem:
            raise expansion.problem
        return expansion.packed_size

    def size_in_a_run(self, span: Span) -> int | None:
        """Of an entry that directly follows another, where its header is proof enough. None leaves it to the search."""
        return None

    def new_file(self, plain: bytes) -> bytes:
        return self.compress(plain, b"")

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span.from_bytes(self.expand(packed).data, (*packed.layers, layer))

    def put_back(self, packed: Span, layer: Layer, unpacked: Edited) -> Edited:
        old = self.expand(packed)
        if old.problem:
            raise CorruptError(f"cannot be patched: {old.problem}")
        plain = unpacked.applied_to(Span.from_bytes(old.data))
        entry = self.compress(plain.read(0, plain.size), packed.read(0, old.packed_size))
        return replace_stream(packed, 0, old.packed_size, entry)


class UnmarkedCompression(Compression):
    """It has no magic. What it starts with tells, or else only whether it expands whole."""

    def recognises(self, head: bytes, span: Span) -> bool:
        return False

    def is_named_in(self, file_name: str) -> bool:
        return self.suffix is not None and file_name.lower().endswith(self.suffix)

    @abstractmethod
    def may_be(self, span: Span, file_name: str) -> bool:
        """Whether bytes that nothing recognises are worth expanding."""

    @abstractmethod
    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        """Whether expanding bore out `may_be`."""
