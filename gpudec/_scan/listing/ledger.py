"""A scan tells a ledger of each file that it meets, and of each texture or palette that comes of them."""

from abc import ABC, abstractmethod
from itertools import takewhile
from typing import NamedTuple, TypeAlias, cast

from gpudec._containers.container import Container, Wrapper
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Layer
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._scan.listing.media import Media

FileKey: TypeAlias = tuple[str, str]  # source and member


class FileNote(NamedTuple):
    origin: Origin  # of its expanded bytes
    size: int
    format: str | None  # of those: the name of an archive or a file type
    is_archive: bool = False
    media: Media | None = None

    @property
    def key(self) -> FileKey:
        return self.origin.source, self.origin.member

    @property
    def kind(self) -> str | None:
        """A disc image goes by the name of its own format. A compression counts only if nothing else is known."""
        own_layers = takewhile(lambda layer: not layer.member, reversed(self.origin.layers))
        packings = [cast(Container, layer.packing) for layer in own_layers]  # innermost first
        images = [each for each in packings if isinstance(each, Wrapper) and not each.is_compression]
        name = images[-1].name if images else self.format or (packings[0].name if packings else "")
        return name.lower() or None

    def as_a_whole(self) -> "FileNote":
        """A disc's sectors may have gaps, so the file is the image that holds them."""
        layers = self.origin.layers
        if not layers or not (packing := cast(Container, layers[-1].packing)).has_gaps:
            return self
        image = self.origin._replace(layers=layers[:-1], start=layers[-1].start)
        return FileNote(image, layers[-1].size, packing.name, self.is_archive)


class Ledger(ABC):
    @abstractmethod
    def note(self, file: FileNote) -> None: ...

    @abstractmethod
    def credit(self, item: TextureRecord | PaletteRecord) -> None: ...


def files_around(origin: Origin) -> list[FileKey]:
    source = origin.source
    return [(source, ""), *[(source, layer.member.path) for layer in origin.layers if layer.member]]


class Tally(Ledger):
    """Counts what gave nothing. Several may share a scan, in any order, and be added up."""

    def __init__(self) -> None:
        self.all_bytes = 0
        self.unread: dict[FileKey, tuple[int, bool]] = {}  # each one's size, and whether it is sound, film or program
        self.credited: set[FileKey] = set()  # that another tally may have noted
        self._last: tuple[str, tuple[Layer, ...]] | None = None

    @property
    def unread_bytes(self) -> int:
        return sum(size for size, _ in self.unread.values())

    def note(self, file: FileNote) -> None:
        self._last = None
        if not file.is_archive:
            self.all_bytes += file.size
            self.unread[file.key] = file.size, file.media is not None

    def credit(self, item: TextureRecord | PaletteRecord) -> None:
        origin = item.origin
        if self._last and self._last[0] == origin.source and self._last[1] is origin.layers:
            return
        self._last = origin.source, origin.layers
        for key in files_around(origin):
            if self.unread.pop(key, None) is None:
                self.credited.add(key)

    def take(self) -> "Tally":
        """What it has so far, which it forgets."""
        taken = Tally()
        taken.add(self)
        self.all_bytes, self.unread, self.credited, self._last = 0, {}, set(), None
        return taken

    def add(self, other: "Tally") -> None:
        self.all_bytes += other.all_bytes
        self.unread.update((key, facts) for key, facts in other.unread.items() if key not in self.credited)
        self.credited |= other.credited
        for key in other.credited:
            self.unread.pop(key, None)

    def describe(self) -> str | None:
        if not self.unread:
            return None
        line = f"{counted(len(self.unread), 'file')} gave no texture: {self._share(self.unread_bytes)} of the bytes"
        unknown = self._share(sum(size for size, is_media in self.unread.values() if not is_media))
        if unknown != self._share(self.unread_bytes):
            line += f", or {unknown} without sound, films and programs"
        return f"{line}; `gpudec list --unread` names them"

    def _share(self, size: int) -> str:
        percent = 100 * size / max(self.all_bytes, 1)
        return "under 1%" if 0 < percent < 1 else "over 99%" if 99 < percent < 100 else f"{percent:.0f}%"
