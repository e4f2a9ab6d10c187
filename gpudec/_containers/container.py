"""The three kinds of container. A scan, a later read and a patch all go through the same object."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from gpudec._containers.streams import Expansion, Stream
from gpudec._core.errors import Error, UnsupportedError
from gpudec._core.limits import MAX_MEMBERS
from gpudec._core.signature import Signature
from gpudec._core.span import Change, Layer, Span

HEAD = 32  # the first bytes of a span, which tell most formats apart
SECTOR = 2048


class Container(ABC):
    """Has no state. One that makes a `Layer` overrides `unpack`, and `put_back` if it can be patched."""

    patch_refusal: str | None = None
    signature: Signature | None = None

    @abstractmethod
    def recognises(self, head: bytes, span: Span) -> bool: ...

    def stated_size(self, span: Span) -> int:
        """Of the whole entry, header included. The search needs it, as it knows only where a hit starts."""
        return span.size

    def unpack(self, packed: Span, layer: Layer) -> Span:
        raise NotImplementedError

    def put_back(self, packed: Span, changes: Sequence[Change]) -> list[Change]:
        raise UnsupportedError(f"cannot be patched: {self.patch_refusal}")

    def packed_position(self, layer: Layer, position: int) -> int | None:
        return None

    # Layers are compared and used as keys, also after a trip through a pickle.
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))


class Member(NamedTuple):
    """As the directory states it: nothing has been checked."""

    name: str
    start: int
    size: int
    layer: Layer | None = None  # where it is not stored plainly
    unpacked_size: int = 0  # of that layer


class Listing(NamedTuple):
    members: Sequence[Member]
    directory_end: int = 0  # no member can start before this
    unlisted: Sequence[tuple[int, int]] = ()  # start and end of each stretch to search
    errors: Sequence[Error] = ()


class Archive(Container):
    """A directory and its members. Those that are stored plainly are read and patched in place."""

    @abstractmethod
    def read_directory(self, span: Span) -> Listing: ...


class Wrapper(Container):
    """Holds one thing, in another form."""

    @abstractmethod
    def inner_layer(self, span: Span) -> Layer: ...


class Refused(Wrapper):
    """Recognised only to be named, and so that it is never searched as if it were plain."""

    def __init__(self, reason: str, *magics: bytes) -> None:
        self._reason = reason
        self._magics = magics

    def recognises(self, head: bytes, span: Span) -> bool:
        return head.startswith(self._magics)

    def inner_layer(self, span: Span) -> Layer:
        raise UnsupportedError(self._reason)


class Compression(Container):
    """Holds one stream. A scan gathers many, and has them expanded together."""

    @abstractmethod
    def peek(self, span: Span) -> bytes:
        """The first few expanded bytes."""

    @abstractmethod
    def read_stream(self, span: Span) -> Stream: ...

    @abstractmethod
    def unused_stretch(self, span: Span, stream: Stream, expansion: Expansion) -> tuple[int, int]:
        """The start and end of what the stream did not use of its entry, where other entries may hide."""

    def may_be(self, span: Span, file_name: str) -> bool:
        """For a compression that has no magic: whether bytes that nothing recognises are worth expanding."""
        return False

    def proved_to_be(self, span: Span, file_name: str, expansion: Expansion) -> bool:
        """Whether expanding bore out `may_be`."""
        return True


def check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise UnsupportedError(f"its directory is past the limit of {MAX_MEMBERS:,} entries")
