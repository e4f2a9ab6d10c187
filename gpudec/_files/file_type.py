"""What a type of texture file tells the rest of gpudec about itself."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, Protocol, cast

from gpudec._containers.container import Container
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord


class Parsed(NamedTuple):
    items: Iterable[Item]
    size: int  # of the whole entry


class Reader(Protocol):
    def __call__(self, span: Span, origin: Origin, salvage: bool, /) -> Parsed | None:
        """Reads the entry at the span's start. None means "not mine", and an Error that it is damaged."""


class Standalone(NamedTuple):
    """How one texture from among several becomes a file of its own."""

    suffix: str
    make: Callable[[TextureRecord], bytes]


class FileType(NamedTuple):
    name: str  # as messages and help show it
    suffix: str
    holds: Literal["texture", "textures", "palette"]
    consoles: tuple[str, ...]  # whose formats it may hold
    read: Reader
    magics: tuple[bytes, ...] = ()  # four bytes each, which several file types may share. With none, its suffix tells.
    signatures: tuple[Signature, ...] = ()
    # "module:name" in writers/. For a texture it is a Writer's class; for an archive, a function of its textures;
    # and for a palette, a function of an entry format and a count that gives a blank file, or None.
    writer: str = ""
    header: bytes = b""  # that makes a file of one of several textures, where those do not start with a magic
    wrapper: Container | None = None  # that only its own files come in
    standalone: Standalone | None = None
    head: bytes = b""  # a regular expression for its first 32 bytes, where its magic is weak or absent
    fills: Callable[[Span], bool] | None = None  # without a magic: whether a file of any name can only be one

    def load_writer(self) -> Callable[..., Any]:
        from pkgutil import resolve_name

        return cast(Callable[..., Any], resolve_name(f"gpudec._files.writers.{self.writer}"))

    @property
    def container(self) -> str:
        """As its textures' layouts have it."""
        return self.name.lstrip(".").lower()
