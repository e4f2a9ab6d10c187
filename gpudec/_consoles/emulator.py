"""The names under which an emulator looks for replacement textures, and the pictures that it expects."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from gpudec._core.arrays import Rgba
from gpudec._core.errors import ArgumentError
from gpudec._core.texture import TextureRecord


class Emulator(ABC):
    name: str  # of the pack, and of the JSON field that lists the names
    title: str
    opaque_alpha = 0xFF
    is_upside_down = False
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
