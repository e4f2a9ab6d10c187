"""What `gpudec.plugin` offers. Plug-ins depend on all of it, so it may only grow."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol, overload


class Data(Protocol):
    """A file's bytes. It is read only as far as it is sliced."""

    def __len__(self) -> int: ...

    @overload
    def __getitem__(self, where: slice, /) -> bytes: ...

    @overload
    def __getitem__(self, where: int, /) -> int: ...


@dataclass(frozen=True, slots=True)
class Member:
    """A file in an archive. `start` counts from the archive's first byte. The name may be empty."""

    name: str | bytes
    start: int
    size: int


@dataclass(frozen=True, slots=True)
class Clut:
    """A palette, in the terms of `Palette.from_raw`."""

    entries: int
    format: str
    _: KW_ONLY
    offset: int = 0
    order: str = "linear"


@dataclass(frozen=True, slots=True)
class Surface:
    """A texture, in the terms of `Texture.from_raw`. `mip_offsets` says where each lower level starts."""

    width: int
    height: int
    format: str
    _: KW_ONLY
    offset: int = 0
    swizzle: str = "none"
    name: str | bytes = ""
    clut: Clut | None = None
    mip_offsets: Sequence[int] = ()


class Plugin(ABC):
    name: str

    @abstractmethod
    def recognises(self, head: bytes, file_name: str) -> bool:
        """From a file's first 64 bytes, or all of a shorter one, and from its name, which may be empty."""


class Archive(Plugin):
    """A file that holds other files."""

    @abstractmethod
    def members(self, data: Data) -> Iterable[Member]: ...

    def rebuild(self, data: Data, contents: Sequence[bytes]) -> Iterable[bytes]:
        """Optional. From every member's new bytes, in order, it yields the bytes of the new archive."""
        raise NotImplementedError


class Compression(Plugin):
    """A file that holds one other file, packed."""

    @abstractmethod
    def expand(self, data: bytes) -> bytes: ...

    def compress(self, plain: bytes, original: bytes) -> bytes:
        """Optional. `original` is the old stream, for its header."""
        raise NotImplementedError


class TextureFile(Plugin):
    """A file that holds one texture or several."""

    @abstractmethod
    def textures(self, data: Data) -> Iterable[Surface]: ...
