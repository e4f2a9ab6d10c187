"""The names under which an emulator looks for replacement textures, and the pictures that it expects."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from gpudec._core.arrays import Rgba
from gpudec._core.errors import ArgumentError
from gpudec._core.texture import TextureRecord


class PixelKind(NamedTuple):
    """A dump and a texture can be compared only if they have the same."""

    mode: int = 0  # of storage, where a dump's name tells it
    mask: int = 0xFFFFFFFF  # the bits of R, G, B and A, from the lowest, that a dump shows as gpudec does


class Emulator(ABC):
    name: str  # of the pack, and of the JSON field that lists the names
    title: str
    console: str
    opaque_alpha = 0xFF
    is_upside_down = False
    loads_dds = False
    loads_mip_files = False  # named as `mip_name` says
    setting = ""  # what a game chooses at run time that changes the names, as the user would type it

    @abstractmethod
    def problem(self, texture: TextureRecord) -> str | None:
        """Why the texture's names cannot be known."""

    @abstractmethod
    def file_names(self, texture: TextureRecord) -> list[str]:
        """Likeliest first. There are none where there is a `problem`."""

    @abstractmethod
    def as_file_name(self, dump: str) -> str | None:
        """The name or path of a file that it dumped, spelled as in `file_names`. None for any other text."""

    def names_to_write(self, texture: TextureRecord) -> list[str]:
        return self.file_names(texture)[:1]

    def weak_name(self, texture: TextureRecord) -> str | None:
        """One that covers so little of it that another texture may have it too."""
        return None

    def mip_name(self, name: str, level: int) -> str:
        raise NotImplementedError

    def declared_size(self, texture: TextureRecord) -> tuple[int, int]:
        """What a replacement under `names_to_write` is stretched over."""
        return texture.width, texture.height

    def is_loaded(self, dump: str) -> bool:
        """Whether a replacement could have that file's name. A lower level's may not."""
        return True

    def pixel_kind(self, texture: TextureRecord) -> PixelKind | None:
        """None if its colours are unknown, or it is another console's."""
        is_known = texture.layout.format.console == self.console and not (texture.needs_palette or texture.missing)
        return PixelKind() if is_known else None

    def pixel_kinds_of_dump(self, dump: str, rgba: Rgba) -> list[PixelKind]:
        return [PixelKind()]

    def search_text(self, texture: TextureRecord) -> str:
        """Text in which to look for `search_terms`."""
        return "".join(f" {name} " for name in self.file_names(texture))

    def search_terms(self, dump: str) -> list[str]:
        name = self.as_file_name(dump)
        return [f" {name} "] if name else []

    def search_warning(self, dump: str) -> str | None:
        return None

    def uses_setting(self, texture: TextureRecord) -> bool:
        return False

    def with_setting(self, text: str) -> "Emulator":
        if text:
            raise ArgumentError(f"{self.title}'s names do not depend on TEXA")
        return self

    def settings_in(self, dumps: Iterable[str]) -> list[str]:
        """The one that each dump's name states, where it states any."""
        return []

    def match_dumps(self, texture: TextureRecord, dumps: frozenset[str]) -> dict[str, str]:
        """Those of the file names that are the texture's, each with the setting that gives it."""
        return {name: self.setting for name in self.file_names(texture) if name in dumps}

    def with_its_alpha(self, texture: TextureRecord, rgba: Rgba) -> Rgba:
        """From a picture in which 255 is opaque."""
        return rgba

    def as_it_loads(self, texture: TextureRecord, raw: Rgba) -> Rgba:
        """From a picture with raw alpha."""
        rgba = raw if texture.has_scalable_alpha else self.with_its_alpha(texture, raw)
        return rgba[::-1] if self.is_upside_down else rgba


def last_step(dump: str) -> str:
    """Of a path from any system, in lower case."""
    return dump.strip().replace("\\", "/").rpartition("/")[2].lower()
