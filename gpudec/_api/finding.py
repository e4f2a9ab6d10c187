"""Finding textures and palettes in files, folders and containers."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from gpudec._api.decoder import Decoder
from gpudec._api.palette import Palette
from gpudec._api.texture import Texture
from gpudec._containers.prs.expand import expand_all
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._scan import single
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import Source

_Record = TypeVar("_Record", TextureRecord, PaletteRecord)


def load(source: Source, *, member: str | None = None) -> Texture:
    """The one texture in `source`, or in its `member`."""
    return Texture(single.load_texture(source, member or ""))


def load_palette(source: Source, *, member: str | None = None) -> Palette:
    """The one palette in `source`, or in its `member`."""
    return Palette(single.load_palette(source, member or ""))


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


def _scan_for(
    kind: type[_Record],
    source: Source,
    search: bool,
    decoder: Decoder | None,
    on_error: Callable[[Error], object] | None,
) -> Iterator[_Record]:
    scanner = Scanner(search=search, expand=decoder._expand if decoder else expand_all)
    for item in scanner.scan(source):
        if isinstance(item, kind):
            yield item
        elif isinstance(item, Error):
            if on_error is None:
                raise item
            on_error(item)
