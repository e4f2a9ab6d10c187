"""Every file at every depth, with a count of its textures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from gpudec._core.errors import Error, is_nothing_found
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import Item, TextureRecord
from gpudec._scan.listing.ledger import FileKey, FileNote, Ledger, files_around


@dataclass(slots=True)
class ListedFile:
    note: FileNote
    texture_count: int = 0
    has_palette: bool = False

    @property
    def is_unread(self) -> bool:
        return not (self.note.is_archive or self.texture_count or self.has_palette)


class FileList(Ledger):
    """An archive comes before its members, and counts their textures. So it holds one source's files at a time."""

    def __init__(self) -> None:
        self._finished: list[ListedFile] = []
        self._files: dict[FileKey, ListedFile] = {}
        self._source = ""

    def note(self, file: FileNote) -> None:
        if file.origin.source != self._source:
            self.finish_source()
        self._source, self._files[file.key] = file.origin.source, ListedFile(file)

    def credit(self, item: TextureRecord | PaletteRecord) -> None:
        archives = [(item.origin.source, layer.path) for layer in item.origin.layers if layer.member]
        for file in filter(None, map(self._files.get, {*files_around(item.origin), *archives})):
            if isinstance(item, PaletteRecord):
                file.has_palette = True
                continue
            if file.note.format and not file.note.is_archive and file.note.origin.layers == item.origin.layers:
                file.note = file.note._replace(format=item.layout.container)  # SVM and PVM have one magic
            file.texture_count += 1

    def during(self, scan: Iterable[Item], on_error: Callable[[Error], object]) -> Iterator[ListedFile]:
        """Runs a scan that has this for its ledger."""
        for item in scan:
            if isinstance(item, Error) and not is_nothing_found(item):
                on_error(item)
            yield from self.take_finished()
        self.finish_source()
        yield from self.take_finished()

    def finish_source(self) -> None:
        self._finished += self._files.values()
        self._files = {}

    def take_finished(self) -> list[ListedFile]:
        finished, self._finished = self._finished, []
        return finished
