"""What a worker tells the first process of its textures, so that they can be named."""

from collections.abc import Mapping, Sequence

from gpudec._consoles.emulator import Emulator
from gpudec._jobs.export.messages import EmulatorNames, NameRequest, Subject
from gpudec._project import records
from gpudec._project.manifest import has_records
from gpudec._project.names import safe_folder, wanted_name
from gpudec._project.places import Places
from gpudec._scan.legacy import legacy_members, legacy_origin


class NameRequester:
    def __init__(self, places: Places, emulator: Emulator | None) -> None:
        self._places = places
        self._emulator = emulator
        self._has_earlier_records = has_records(places.export_folder)
        self._last_source: tuple[str, str, str | None] = "", "", None  # its path, absolute path and hash

    def requests(self, subjects: Sequence[Subject], file_sizes: Mapping[str, int]) -> list[NameRequest]:
        """Field by field: each step's code then stays in the processor's caches."""
        textures = [subject.texture for subject in subjects]
        content_hashes = [texture.content_hash() for texture in textures]
        sources = [self._source_of(subject, file_sizes) for subject in subjects]
        names = [wanted_name(texture.origin, path, variant) for texture, path, variant, _ in subjects]
        return [
            NameRequest(
                name,
                source,
                texture.origin.member,
                subject.is_wanted,
                len(texture.layout.levels),
                content_hash,
                source_hash,
                _other_names(subject) if self._has_earlier_records and texture.origin.member else (),
                _emulator_names(self._emulator, subject, name.folder) if self._emulator and subject.is_wanted else None,
            )
            for subject, texture, name, (_, source, source_hash), content_hash in zip(
                subjects, textures, names, sources, content_hashes, strict=True
            )
        ]

    def _source_of(self, subject: Subject, file_sizes: Mapping[str, int]) -> tuple[str, str, str | None]:
        path = subject.texture.origin.source
        if self._last_source[0] != path:
            source_hash = records.source_hash(subject.texture, file_sizes.get(path))
            self._last_source = path, self._places.absolute(path), source_hash
        return self._last_source


def _other_names(subject: Subject) -> list[tuple[str, str]]:
    origin = subject.texture.origin
    others = [legacy_origin(origin, member) for member in legacy_members(origin)]
    return [(wanted_name(other, subject.path, subject.variant).first_choice, other.member) for other in others]


def _emulator_names(emulator: Emulator, subject: Subject, own_folder: str) -> EmulatorNames:
    texture = subject.texture
    return EmulatorNames(
        own_folder if texture.origin.member else safe_folder(subject.path),
        emulator.file_names(texture),
        emulator.names_to_write(texture),
        emulator.problem(texture),
        texture.origin.file_offset(),
    )
