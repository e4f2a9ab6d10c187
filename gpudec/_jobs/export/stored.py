"""`export --format stored`: each texture and palette as a file of its own, with its own bytes."""

import os
from collections import defaultdict
from collections.abc import Iterator

from gpudec._backend.backend import check_device
from gpudec._core import files
from gpudec._core.describe import salvage_warning
from gpudec._core.errors import Error, FileError
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._files.file_type import FileType
from gpudec._files.registry import as_palette_file, file_type_of
from gpudec._jobs.export.coordinator import FATAL_ERRNOS
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.listener import Counts, Listener, describe_counts
from gpudec._project.folder import locked_for_export, remove_partials
from gpudec._project.names import Namer, wanted_name
from gpudec._project.plain_files import KEPT_THOUGH_DIFFERENT, PlainFiles
from gpudec._scan.selection import Selected, Selection


class StoredExport:
    def __init__(self, selection: Selection, settings: Settings, listener: Listener) -> None:
        self.textures = self.palettes = self.duplicates = 0
        self._selection = selection
        self._output = PlainFiles(settings.output, settings.overwrite)
        self._listener = listener
        self._unique = settings.unique
        check_device(settings.backend, settings.device)
        self._seen: set[str] = set()
        self._namers: defaultdict[str, Namer] = defaultdict(Namer)  # by suffix, so that a palette keeps its pair's name

    def run(self) -> Counts:
        output, listener = self._output, self._listener
        self._write_all()
        listener.require_some(self.textures + self.palettes, "texture or palette")
        listener.warn_with_names(output.differing, "existing file", KEPT_THOUGH_DIFFERENT)
        counts = describe_counts(output.written, kept=output.kept, duplicates=self.duplicates, failed=listener.failures)
        listener.tell_summary(f"{counted(self.textures, 'texture')} and {counted(self.palettes, 'palette')}: {counts}")
        return Counts(output.written, output.kept, self.duplicates)

    def _write_all(self) -> None:
        with locked_for_export(self._output.folder):
            remove_partials(self._output.folder)
            for item, path, is_wanted in self._items():
                try:
                    if not isinstance(item, Error):
                        self._write(item, path, is_wanted)
                    elif is_wanted:
                        self._listener.error(item)
                except FileError as error:
                    if error.errno in FATAL_ERRNOS:
                        raise
                    self._listener.error(error)

    def _items(self) -> Iterator[Selected]:
        """Without its own output, where that lies inside the input."""
        output = os.path.join(os.path.abspath(self._output.folder), "")
        was_asked_for = any(
            os.path.join(os.path.abspath(path), "").startswith(output) for path in self._selection.paths
        )
        for selected in self._selection.everything(self._listener.tally):
            if was_asked_for or not os.path.abspath(source_and_member(selected.item)[0]).startswith(output):
                yield selected

    def _write(self, item: TextureRecord | PaletteRecord, path: str, is_wanted: bool) -> None:
        file_type, origin = file_type_of(item), item.origin
        suffix = _suffix_of(item, file_type)
        namer = self._namers[suffix]
        stem = next(namer.offers(wanted_name(origin, path)))
        namer.take(stem)
        if not is_wanted:
            return
        if isinstance(item, PaletteRecord):
            self.palettes += 1
            data = as_palette_file(item)
        else:
            self.textures += 1
            self._listener.reached(origin.source, origin.rough_position, 1)
            self._listener.warn(salvage_warning(item))
            if self._unique and item.content_hash() in self._seen:
                self.duplicates += 1
                return
            self._seen.update([item.content_hash()] if self._unique else [])
            data = _as_file(item, file_type)
        if files.is_same_file(os.path.join(self._output.folder, stem + suffix), origin.source):
            self._output.kept += 1
        else:
            self._output.write(stem + suffix, data)


def _as_file(texture: TextureRecord, file_type: FileType) -> bytes:
    if texture.layout.plugin:
        return texture.data
    if file_type.standalone:
        return file_type.standalone.make(texture)
    return texture.data if texture.data.startswith(file_type.magics) else file_type.header + texture.data


def _suffix_of(item: TextureRecord | PaletteRecord, file_type: FileType) -> str:
    """What a plug-in described has no header."""
    if isinstance(item, PaletteRecord):
        return file_type.suffix if item.header else ".pal"
    return ".bin" if item.layout.plugin else (file_type.standalone or file_type).suffix
