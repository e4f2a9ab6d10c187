"""What a console tells the rest of gpudec about itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from gpudec._consoles.emulator import Emulator
from gpudec._core.alpha import Alpha
from gpudec._core.format import Format
from gpudec._core.layout import Layout, Level
from gpudec._core.texture import TextureRecord


class Swizzler(Protocol):
    """Texel orders that a header cannot tell, so that the user must."""

    names: tuple[str, ...]  # of those that its files may have

    def names_for(self, format: Format) -> tuple[str, ...]:
        """Those that its format can have."""

    def apply(self, texture: TextureRecord, name: str) -> TextureRecord:
        """Raises UnsupportedError for a size that the swizzle cannot have."""


def _always_scaled(texture: TextureRecord) -> Alpha:
    return "scaled"


def rows_layout(format: Format, width: int, height: int) -> Layout:
    level = Level(0, format.size_of(width, height), width, height)
    return Layout("raw", format, (level,), variant=" raw")


class Console(NamedTuple):
    name: str  # also of its shader, shaders/consoles/NAME.glsl
    title: str
    formats: Sequence[Format]
    codec: str  # "module:class", so that listing files need not load numpy
    auto_alpha: Callable[[TextureRecord], Alpha] = _always_scaled
    emulator: Emulator | None = None
    swizzler: Swizzler | None = None
    # For data with no header.
    raw_layout: Callable[[Format, int, int], Layout] = rows_layout
    aliases: Mapping[str, Format] = {}  # other names for its formats
    palette_entries: Sequence[Format] = ()
    clut_orders: Mapping[str, Callable[[Format, int], str]] = {}  # each gives the order for an entry format and count
