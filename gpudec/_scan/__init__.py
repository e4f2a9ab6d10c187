"""Finds textures and palettes in files, folders and containers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from gpudec._formats.parsed import Item
from gpudec._formats.span import Span
from gpudec._model.errors import Error, UnknownFormatError
from gpudec._model.palette import Palette
from gpudec._model.text import label
from gpudec._model.texture import Texture
from gpudec._scan.contents import lone_texture
from gpudec._scan.sources import Source, source_name
from gpudec._scan.walker import Walker

if TYPE_CHECKING:
    from gpudec._decoder import Decoder

__all__ = ["Source", "load", "load_palette", "scan", "scan_palettes"]

_Found = TypeVar("_Found", Texture, Palette)
_MOST_LISTED = 50


def load(source: Source, *, member: str | None = None) -> Texture:
    """The one texture in `source`, or in its `member`."""
    if isinstance(source, bytes) and not member and (texture := lone_texture(Span.of(source), source_name(source), "")):
        return texture
    return _only(Texture, source, member)


def load_palette(source: Source, *, member: str | None = None) -> Palette:
    """The one palette in `source`, or in its `member`."""
    return _only(Palette, source, member)


def scan(
    source: Source,
    *,
    search: bool = True,
    decoder: Decoder | None = None,
    on_error: Callable[[Error], object] | None = None,
) -> Iterator[Texture]:
    """Every texture in a file, folder or container, lazily and in a stable order.

    `search` looks for signatures in unknown data, and `decoder` may expand compressed members on its GPU.
    `on_error` receives each error, and the scan goes on; without it, the first error is raised.
    """
    return _of_kind(Texture, _walker(search, decoder).walk(source), on_error)


def scan_palettes(
    source: Source,
    *,
    search: bool = True,
    decoder: Decoder | None = None,
    on_error: Callable[[Error], object] | None = None,
) -> Iterator[Palette]:
    """Every SVP palette, found as `scan` finds textures."""
    return _of_kind(Palette, _walker(search, decoder).walk(source), on_error)


def _walker(search: bool, decoder: Decoder | None) -> Walker:
    return Walker(search=search) if decoder is None else Walker(search=search, expand=decoder._expand)


def _of_kind(kind: type[_Found], items: Iterable[Item], on_error: Callable[[Error], object] | None) -> Iterator[_Found]:
    for item in items:
        if isinstance(item, kind):
            yield item
        elif isinstance(item, Error):
            if on_error is None:
                raise item
            on_error(item)


def _only(kind: type[_Found], source: Source, member: str | None) -> _Found:
    name, noun = source_name(source), kind.__name__.lower()
    errors: list[Error] = []
    matches = list(islice(_of_kind(kind, Walker(members=[member or ""]).walk(source), errors.append), _MOST_LISTED + 1))
    if len(matches) == 1:
        # Damage to an archive's other entries does not matter to one that was asked for by name.
        errors = [error for error in errors if not member or error.member == matches[0].member]
    if errors:
        raise errors[0]
    if not matches:
        raise UnknownFormatError(f"no such {noun}" if member else f"holds no {noun}", name, member or "")
    if len(matches) > 1:
        listed = [match.member if match.source == name else label(match.source, match.member) for match in matches]
        listed[_MOST_LISTED:] = ["..."] * (len(listed) > _MOST_LISTED)
        raise Error(f"holds several {noun}s; choose a member: {', '.join(listed)}", name, member or "")
    return matches[0]
