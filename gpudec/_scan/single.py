"""Finds the one texture or palette that a source, or a member of it, is meant to be."""

from typing import TypeVar

from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.text import label
from gpudec._core.texture import TextureRecord
from gpudec._plugins.loading import load_usual
from gpudec._plugins.registry import LOADED
from gpudec._scan.scanner import Scanner
from gpudec._scan.search.runs import read_lone_texture
from gpudec._scan.sources import Source, source_name

_Record = TypeVar("_Record", TextureRecord, PaletteRecord)
_MOST_LISTED = 50
_IN_BYTES = Origin(source_name(b""))


def load_texture(source: Source, member: str = "") -> TextureRecord:
    load_usual()
    if isinstance(source, bytes) and not member and not LOADED:
        texture = read_lone_texture(Span.from_bytes(source), _IN_BYTES)
        if texture:
            return texture
    return _find_only(TextureRecord, "texture", source, member)


def load_palette(source: Source, member: str = "") -> PaletteRecord:
    return _find_only(PaletteRecord, "palette", source, member)


def _find_only(kind: type[_Record], noun: str, source: Source, member: str) -> _Record:
    matches: list[_Record] = []
    errors: list[Error] = []
    for item in Scanner(members=[member]).scan(source):
        if isinstance(item, Error):
            errors.append(item)
        elif isinstance(item, kind):
            matches.append(item)
            if len(matches) > _MOST_LISTED:
                break
    if member and len(matches) == 1:
        # Damage to an archive's other entries does not matter to one that was asked for by name.
        errors = [error for error in errors if error.member == matches[0].origin.member]
    if errors:
        raise errors[0]

    name = source_name(source)
    if not matches:
        raise UnknownFormatError(f"no such {noun}" if member else f"holds no {noun}", name, member)
    if len(matches) > 1:
        origins = [match.origin for match in matches[:_MOST_LISTED]]
        choices = [each.member if each.source == name else label(each.source, each.member) for each in origins]
        if len(matches) > _MOST_LISTED:
            choices.append("...")
        raise Error(f"holds several {noun}s; choose a member: {', '.join(choices)}", name, member)
    return matches[0]
