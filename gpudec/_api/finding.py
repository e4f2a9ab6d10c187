"""Finding textures and palettes in files, folders and containers."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from gpudec._api.arguments import check_source, checked
from gpudec._api.decoder import Decoder
from gpudec._api.palette import Palette
from gpudec._api.texture import Texture
from gpudec._core.errors import Error
from gpudec._core.origin import join_member
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import Item, TextureRecord
from gpudec._scan import single
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import Selection
from gpudec._scan.sources import Source, source_name, split_source

_Record = TypeVar("_Record", TextureRecord, PaletteRecord)


def load(source: Source, *, member: str | None = None) -> Texture:
    """The one texture in `source`, or in its `member`."""
    return Texture(single.load_texture(*_with_member(source, member)))


def load_palette(source: Source, *, member: str | None = None) -> Palette:
    """The one palette in `source`, or in its `member`."""
    return Palette(single.load_palette(*_with_member(source, member)))


def scan(
    source: Source,
    *,
    search: bool = True,
    decoder: Decoder | None = None,
    on_error: Callable[[Error], object] | None = None,
) -> Iterator[Texture]:
    """Every texture in a file, folder or container, lazily and in a stable order.

    `search` looks for signatures in unknown data. `decoder` has no effect.
    `on_error` receives each error, and the scan goes on; without it, the first error is raised.
    """
    return (Texture(record) for record in _scan_for(TextureRecord, source, search, decoder, on_error))


def scan_palettes(
    source: Source,
    *,
    search: bool = True,
    decoder: Decoder | None = None,
    on_error: Callable[[Error], object] | None = None,
) -> Iterator[Palette]:
    """Every palette that is stored on its own, found as `scan` finds textures."""
    return (Palette(record) for record in _scan_for(PaletteRecord, source, search, decoder, on_error))


def _with_member(source: Source, member: str | None) -> tuple[Source, str]:
    if type(source) is bytes and member is None:  # the commonest, in a loop
        return source, ""
    check_source(source)
    source, outer = split_source(source)
    return source, join_member(outer, checked(member, str, "member")) if member else outer


def _scan_for(
    kind: type[_Record],
    source: Source,
    search: bool,
    decoder: Decoder | None,
    on_error: Callable[[Error], object] | None,
) -> Iterator[_Record]:
    source, member = _with_member(source, None)
    if decoder is not None:
        checked(decoder, Decoder, "decoder")
    if member:
        selected = Selection([f"{source_name(source)}::{member}"], search=search).everything()
        return _of_kind(kind, (each.item for each in selected), on_error)
    return _of_kind(kind, Scanner(search=search).scan(source), on_error)


def _of_kind(
    kind: type[_Record], items: Iterator[Item], on_error: Callable[[Error], object] | None
) -> Iterator[_Record]:
    for item in items:
        if isinstance(item, kind):
            yield item
        elif isinstance(item, Error):
            if on_error is None:
                raise item
            on_error(item)
