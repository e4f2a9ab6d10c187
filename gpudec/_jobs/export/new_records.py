"""The record that a fresh export gives a texture, written straight as JSON.

Building an object and encoding it would take a tenth of the host's time, and most of it depends only on the header.
"""

import json
from functools import lru_cache
from json.encoder import encode_basestring_ascii as quoted
from typing import NamedTuple

from gpudec._consoles.registry import applied_alpha
from gpudec._core.alpha import Alpha
from gpudec._core.describe import describe_bank, describe_palette
from gpudec._core.layout import Layout
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.messages import ExportTask, NameRequest, Subject
from gpudec._jobs.export.settings import Settings
from gpudec._plugins.registry import LOADED
from gpudec._project.places import Places
from gpudec._project.records import SCHEMA, Record


class NewRecord(NamedTuple):
    fields: str  # all but `files`, without the braces around them
    alpha: Alpha
    made_with: tuple[str, ...]

    def as_object(self) -> Record:
        record: Record = json.loads(f"{{{self.fields}}}")
        return record

    def line(self, hashes: dict[str, str]) -> bytes:
        """With the hash of each file, by its name."""
        files = ", ".join([f'{quoted(name)}: "{file_hash}"' for name, file_hash in hashes.items()])
        return f'{{{self.fields}, "files": {{{files}}}}}\n'.encode()


class _LayoutFields(NamedTuple):
    text: str
    metadata: str  # without its braces
    made_with: tuple[str, ...]
    made_with_text: str


class RecordMaker:
    def __init__(self, settings: Settings, places: Places) -> None:
        self._settings = settings
        self._places = places
        self._layout_fields = lru_cache(maxsize=256)(self._make_layout_fields)

    def record(self, task: ExportTask, subject: Subject, request: NameRequest) -> NewRecord:
        texture, settings = subject.texture, self._settings
        origin, shared = texture.origin, self._layout_fields(texture.layout)
        alpha, offset = applied_alpha(texture, settings.alpha), origin.file_offset()
        place = f'"name": {quoted(origin.name)}, "source": {quoted(request.source)}, "member": {quoted(origin.member)}'
        fields = (
            f'"schema": {SCHEMA}, "kind": "texture", "output": {quoted(task.output)}, {place}, '
            f'"offset": {"null" if offset is None else offset}, {shared.text}, '
            f'"metadata": {_metadata(texture, shared)}, "palette": {self._palette(texture, place)}, '
            f'"palette_size": {texture.palette_size}, "needs_palette": {_flag(texture.needs_palette)}, '
            f'"relative_source": {_text(self._places.relative(request.source))}, "path": {quoted(subject.path)}, '
            f'"alpha": "{alpha}", "hash": "{request.content_hash}", "salvaged": {_flag(texture.missing > 0)}, '
            f'"source_hash": {_text(request.source_hash)}, "made_with": {shared.made_with_text}'
        )
        if LOADED:
            fields += _plugins_field(texture)
        if task.key != task.output:
            fields += f', "key": {quoted(task.key)}'
        if request.emulator and request.emulator.names:
            fields += f', "{settings.format}": {json.dumps(request.emulator.names)}'
        return NewRecord(fields, alpha, shared.made_with)

    def _palette(self, texture: TextureRecord, own_place: str) -> str:
        if texture.given_palette:
            source = self._places.absolute(texture.given_palette.origin.source)
            where = {"source": source, "embedded": False, "relative_source": self._places.relative(source)}
            return json.dumps(describe_palette(texture.given_palette) | where | describe_bank(texture))
        clut = texture.layout.clut
        if clut and texture.palette_size:
            bank = f", {json.dumps(describe_bank(texture))[1:-1]}" if texture.layout.cluts else ""
            return f'{{{own_place}, "entries": {clut.entry_count}, "embedded": true{bank}}}'
        return "null"

    def _make_layout_fields(self, layout: Layout) -> _LayoutFields:
        level, settings, made_with = layout.levels[0], self._settings, []
        if settings.indexed and settings.format == "png" and layout.format.is_only_an_index:
            made_with.append("indexed")
        if settings.stored_mips and settings.is_chain:
            made_with.append("stored_mips")
        if settings.flip:
            made_with.append("flipped")
        fields = {
            "container": layout.container,
            "format": layout.format.name,
            "width": level.width,
            "height": level.height,
            "level_count": len(layout.levels),
        }
        metadata = json.dumps(dict(layout.stated))[1:-1]
        return _LayoutFields(json.dumps(fields)[1:-1], metadata, tuple(made_with), json.dumps(made_with))


def _plugins_field(texture: TextureRecord) -> str:
    from gpudec._plugins.asking import plugins_behind

    plugins = plugins_behind(texture)
    return f', "plugins": {json.dumps(plugins)}' if plugins else ""


def _metadata(texture: TextureRecord, shared: _LayoutFields) -> str:
    if texture.stated or texture.global_index is None or not shared.metadata:
        return json.dumps(texture.metadata)
    return f'{{"global_index": {texture.global_index}, {shared.metadata}}}'


def _text(text: str | None) -> str:
    return "null" if text is None else quoted(text)


def _flag(is_set: bool) -> str:
    return "true" if is_set else "false"
