"""What a family of textures tells the rest of gpudec about itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast

from gpudec._containers.container import Container
from gpudec._core.alpha import Alpha
from gpudec._core.format import Format
from gpudec._core.layout import Layout, Level
from gpudec._core.origin import Origin
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.texture import Item, TextureRecord
from gpudec._families.emulator import Emulator

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


class Parsed(NamedTuple):
    items: Iterable[Item]
    size: int  # of the whole entry


class Reader(Protocol):
    def __call__(self, span: Span, origin: Origin, salvage: bool, /) -> Parsed | None:
        """Reads the entry at the span's start. None means "not mine", and an Error that it is damaged."""


class FileType(NamedTuple):
    name: str  # as messages and help show it
    suffix: str
    description: str
    holds: Literal["texture", "textures", "palette"]
    magics: tuple[bytes, ...]  # four bytes each; several file types may share one
    read: Reader
    signatures: tuple[Signature, ...] = ()
    round: int = 1  # of releases, in which it came. Where two textures want one output name, the earlier gets it.
    # "module:name", loaded on first use. For a texture it is a Writer's class; for an archive, a function of its
    # textures; and for a palette, a function of an entry format and a count that gives a blank file, or None.
    writer: str = ""
    header: bytes = b""  # that makes a file of one of several textures, where those do not start with a magic

    def load_writer(self) -> Callable[..., Any]:
        from pkgutil import resolve_name

        return cast(Callable[..., Any], resolve_name(self.writer))

    @property
    def container(self) -> str:
        """As its textures' layouts have it."""
        return self.name.lstrip(".").lower()


class Swizzler(Protocol):
    """Texel orders that a header cannot tell, so that the user must."""

    names: tuple[str, ...]  # of those that its files may have

    def names_for(self, texture: TextureRecord) -> tuple[str, ...]:
        """Those that its container and format can have."""

    def apply(self, texture: TextureRecord, name: str) -> TextureRecord:
        """Raises UnsupportedError for a size that the swizzle cannot have."""


def _always_scaled(texture: TextureRecord) -> Alpha:
    return "scaled"


def rows_layout(format: Format, width: int, height: int) -> Layout:
    return Layout("raw", format, (Level(0, format.size_of(width, height), width, height),), variant=" raw")


class Family(NamedTuple):
    name: str  # also of its shader, shaders/families/NAME.glsl
    title: str
    file_types: Sequence[FileType]
    formats: Sequence[Format]
    load_codec: Callable[[], Codec]  # a function, so that listing files need not load numpy
    auto_alpha: Callable[[TextureRecord], Alpha] = _always_scaled
    emulator: Emulator | None = None
    swizzler: Swizzler | None = None
    containers: Sequence[Container] = ()  # that only its own files come in, or that are mistaken for them
    # For data with no header.
    raw_layout: Callable[[Format, int, int], Layout] = rows_layout
    aliases: Mapping[str, Format] = {}  # other names for its formats
    palette_entries: Sequence[Format] = ()
    clut_orders: Mapping[str, Callable[[Format, int], str]] = {}  # each gives the order for an entry format and count
