"""The raw explorer's state: a file, how to read it, and the texture that results. No GL here."""

import os
from contextlib import suppress

from gpudec._consoles.registry import swizzles_for
from gpudec._core.errors import Error, SwizzleError
from gpudec._core.limits import MAX_SIDE
from gpudec._core.span import Span
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._files.raw import clut_orders_for, entry_formats_by_name, find_format, raw_layout
from gpudec._scan.members import Bytes, open_bytes
from gpudec._scan.raw import (
    RawClut,
    RawLayout,
    as_command,
    as_python,
    as_surface,
    guess_raw_layouts,
    read_raw_palette,
    read_raw_texture,
)
from gpudec._scan.sources import list_folder

_GUESSES = 6
_MOST_GUESSED = 1 << 20
_MOST_NEIGHBOURS = 200
_MOST_TEXELS = 4096 * 4096


class Explorer:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self.file = f"{data.source}::{data.member}" if data.member else data.source
        self.layout = RawLayout(128, 128, "psmt8")
        self.clut = RawClut(None)
        self.uses_clut = False
        self.clut_files = _neighbours(data)
        self.guesses: list[RawLayout] = []
        self.problems: list[str] = []
        self._clut_data: dict[str | None, Bytes] = {None: data}
        self.guess()
        self.texture = self._read()

    @property
    def palette_size(self) -> int:
        return find_format(self.layout.format).palette_size

    @property
    def row_size(self) -> int:
        return max(self.texture.layout.levels[0].size // self.texture.height, 1)

    @property
    def clut_size(self) -> int:
        return entry_formats_by_name()[self.clut.format].size_of(self.palette_size or 16)

    @property
    def swizzles(self) -> tuple[str, ...]:
        return swizzles_for(self.texture) or ("none",)

    @property
    def clut_orders(self) -> list[str]:
        return clut_orders_for(entry_formats_by_name()[self.clut.format])

    def command(self) -> str:
        return as_command(self.file, self.layout, self._clut_in_use())

    def python(self) -> str:
        return as_python(self.file, self.layout, self._clut_in_use())

    def surface(self) -> str:
        return as_surface(self.layout, self._clut_in_use())

    def change(self, **fields: int | str) -> None:
        """Of the layout. Numbers are brought into range."""
        width, height, format, offset, swizzle = self.layout._replace(**fields)  # type: ignore[arg-type]
        width = min(max(width, 1), MAX_SIDE)
        height = min(max(height, 1), MAX_SIDE, _MOST_TEXELS // width)
        offset = min(max(offset, 0), max(self.data.span.size - 1, 0))
        self.layout = RawLayout(width, height, format, offset, swizzle)
        self.texture = self._read()
        if swizzle not in self.swizzles:  # the format has changed
            self.change(swizzle="none")

    def change_clut(self, **fields: int | str | None) -> None:
        file, offset, format, order = self.clut._replace(**fields)  # type: ignore[arg-type]
        self.clut, self.uses_clut = RawClut(file, max(offset, 0), format, order), True
        if order not in self.clut_orders:
            self.clut = RawClut(file, max(offset, 0), format)
        if file and file not in self.clut_files:
            self.clut_files.append(file)
        self.texture = self._read()

    def drop_clut(self) -> None:
        self.uses_clut = False
        self.texture = self._read()

    def guess(self) -> None:
        """From the present offset. It takes the likeliest."""
        offset = self.layout.offset
        length = None if self.data.span.size - offset <= _MOST_GUESSED else 256 << 10
        with suppress(Error):
            self.guesses = guess_raw_layouts(self.data, offset, length, _GUESSES)
        if self.guesses:
            self.layout = self.guesses[0]
            self.texture = self._read()

    def take_guess(self, layout: RawLayout) -> None:
        self.layout = layout
        self.texture = self._read()

    def texture_for(self, layout: RawLayout) -> TextureRecord:
        return self._coloured(self._read_what_there_is(layout, []), [])

    def _clut_in_use(self) -> RawClut | None:
        return self.clut if self.uses_clut and self.palette_size else None

    def _read(self) -> TextureRecord:
        self.problems = []
        return self._coloured(self._read_what_there_is(self.layout, self.problems), self.problems)

    def _read_what_there_is(self, layout: RawLayout, problems: list[str]) -> TextureRecord:
        format = find_format(layout.format)
        try:
            size = raw_layout(format, layout.width, layout.height).levels[0].end
        except Error as error:  # every format can have sides that are powers of two
            problems.append(error.args[0])
            width, height = (max(1 << side.bit_length() - 1, 8) for side in (layout.width, layout.height))
            return self._read_what_there_is(RawLayout(width, height, layout.format, layout.offset), problems)
        padded = _padded(self.data, layout.offset, size, "The texels", problems)
        try:
            return read_raw_texture(padded, layout)
        except SwizzleError as error:
            problems.append(f"Shown unswizzled: {error.args[0]}")
            return read_raw_texture(padded, RawLayout(layout.width, layout.height, layout.format, layout.offset))

    def _coloured(self, texture: TextureRecord, problems: list[str]) -> TextureRecord:
        if not self.uses_clut or not texture.palette_size:
            return texture.or_grey()
        clut = self.clut
        try:
            if clut.file not in self._clut_data:
                self._clut_data = {None: self.data, clut.file: open_bytes(clut.file or "")}
            size = entry_formats_by_name()[clut.format].size_of(texture.palette_size)
            padded = _padded(self._clut_data[clut.file], clut.offset, size, "The CLUT's entries", problems)
            return texture.with_palette(read_raw_palette(padded, texture.palette_size, clut))
        except Error as error:
            problems.append(f"Shown in grey: {error}")
            return texture.or_grey()


def _padded(data: Bytes, offset: int, size: int, what: str, problems: list[str]) -> Bytes:
    """Just those bytes, in their place, with zeros for any that are not there."""
    span = data.span
    try:
        stored = span.read(offset, size)
        if len(stored) < size:
            problems.append(f"{what} run {counted(size - len(stored), 'byte')} past the end")
    except Error as error:
        stored = b""
        problems.append(error.args[0])
    held = Span(None, span.start, offset + size, span.layers, stored.ljust(size, b"\0"), span.start + offset)
    return Bytes(held, data.source, data.member, data.name)


def _neighbours(data: Bytes) -> list[str]:
    """The files that may hold its CLUT: those with its name first."""
    folder, own_name = os.path.split(data.source)
    try:
        names = [name for name in list_folder(folder)[0] if name != own_name]
    except OSError:
        return []
    names.sort(key=lambda name: not name.startswith(own_name.rpartition(".")[0]))
    return [os.path.join(folder, name) for name in names[:_MOST_NEIGHBOURS]]
