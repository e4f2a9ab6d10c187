"""New textures, from pictures and from other textures."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gpudec._consoles.decode import codec_for, decode_level
from gpudec._core.errors import ArgumentError, Error, PaletteError
from gpudec._core.format import Format
from gpudec._core.origin import Origin
from gpudec._core.palette import PaletteRecord
from gpudec._core.processes.notices import notify
from gpudec._core.span import Span
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord
from gpudec._edit.encode import encode_picture, psnr
from gpudec._edit.palettes import blank_palette_file
from gpudec._edit.picture import Picture
from gpudec._edit.shared_palette import palette_for_all
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES, file_type_of, palette_type_for
from gpudec._files.writers.writer import Blank, Writer

_TRIAL_SIDE = 64


class Created(NamedTuple):
    texture: TextureRecord
    psnr: float
    is_copy: bool = False


def texture_type(container: str) -> FileType:
    types = {each.container: each for each in FILE_TYPES if each.holds == "texture" and each.writer}
    if container.lower() not in types:
        raise ArgumentError(f"the container must be {listed(list(types), 'or')}, not {container!r}")
    return types[container.lower()]


class Creator:
    """Without a format, it takes the smallest that holds the picture exactly, or else the best."""

    def __init__(self, file_type: FileType, format_name: str | None, *, mips: bool) -> None:
        self._file_type = file_type
        self._writer: Writer = file_type.load_writer()()
        self._has_mips = mips
        self._is_chosen = format_name is not None
        self._formats = [format for format in self._writer.formats if format not in self._writer.only_on_request]
        if format_name is not None:
            self._formats = [self._format_named(format_name)]
        self._shared_palette: PaletteRecord | None = None

    def share(self, palette: PaletteRecord) -> None:
        """From now on, each texture has that for its external palette."""
        fitting = [format for format in self._indexed_formats() if palette.is_long_enough_for(format.palette_size)]
        if palette.clut.entry.console not in self._file_type.consoles or not fitting:
            what = self._formats[0].name if self._is_chosen else self._file_type.name
            reason = f"a new {what} cannot take its {palette.clut.entry_count} {palette.clut.entry.name} entries"
            raise PaletteError(reason, palette.origin.source, palette.origin.member)
        self._shared_palette, self._is_chosen = palette, True
        self._formats = [max(fitting, key=lambda format: format.palette_size)]

    def new_palette(self, pictures: Sequence[Picture], file_type: FileType) -> PaletteRecord:
        sizes = sorted(format.palette_size for format in self._indexed_formats())
        return palette_for_all(pictures, file_type, sizes, self._writer.entries)

    def convert(self, source: TextureRecord, global_index: int) -> Created:
        """It is copied if nothing is to change, as encoding may lose something. Otherwise it keeps its mips."""
        lacks_mips = self._has_mips and source.level_count == 1
        if not (self._is_chosen or lacks_mips) and (copy := self._copy(source, global_index)):
            return Created(copy, math.inf, is_copy=True)
        picture = Picture(decode_level(source, 0, "auto"))
        if source.level_count > 1 and not self._has_mips:
            try:
                return self._create(picture, source.origin, global_index, has_mips=True)
            except ArgumentError as error:
                created = self.create(picture, source.origin, global_index)
                notify(f"{error}; so its mips are dropped")
                return created
        return self.create(picture, source.origin, global_index)

    def create(self, picture: Picture, origin: Origin, global_index: int = 0) -> Created:
        return self._create(picture, origin, global_index, has_mips=self._has_mips)

    def _create(self, picture: Picture, origin: Origin, global_index: int, *, has_mips: bool) -> Created:
        height, width, _ = picture.rgba.shape
        wanted = [
            Blank(format, entry, width, height, has_mips, global_index, self._shared_palette is not None)
            for format in self._formats
            for entry in self._entries_for(format)
        ]
        blanks = sorted(map(self._read, self._possible(wanted, origin)), key=_cost)
        for blank in blanks:
            if len(blanks) > 1 and self._may_hold(blank, picture):
                created = self._encode(blank, picture, origin)
                if math.isinf(created.psnr):
                    return created
        best = blanks if self._is_chosen else [blank for blank in blanks if _is_direct(blank.layout.format)]
        return max((self._encode(blank, picture, origin) for blank in best), key=lambda created: created.psnr)

    def _copy(self, source: TextureRecord, global_index: int) -> TextureRecord | None:
        """None unless it is of this type, and reads back the same."""
        palette = source.given_palette
        if source.layout.plugin or file_type_of(source) is not self._file_type:
            return None
        if palette and file_type_of(palette) is not palette_type_for(self._file_type):
            return None
        with suppress(Error):
            copy = self._parse(self._writer.copy(source, global_index))
            copy = copy.with_palette(palette) if palette else copy
            if copy.content_hash() == source.content_hash():
                return copy.with_origin(source.origin)
        return None

    def _indexed_formats(self) -> list[Format]:
        formats = [format for format in self._formats if format.is_only_an_index]
        if not formats:
            raise ArgumentError(f"--palette needs a format that has one, and {self._formats[0].name} has none")
        return formats

    def _entries_for(self, format: Format) -> Sequence[Format | None]:
        entries, shared = self._writer.entries, self._shared_palette
        if shared:  # the texture's header repeats the type, as far as it can state it
            return [shared.clut.entry if shared.clut.entry in entries else entries[0]]
        return entries if format.palette_size else [None]

    def _format_named(self, name: str) -> Format:
        formats = {format.name: format for format in self._writer.formats}
        if name.lower() not in formats:
            raise ArgumentError(f"a new {self._file_type.name} can be {listed(list(formats), 'or')}, not {name!r}")
        return formats[name.lower()]

    def _possible(self, wanted: list[Blank], origin: Origin) -> list[Blank]:
        possible = [blank for blank in wanted if not self._writer.size_problem(blank)]
        if not possible:
            plainest = next((blank for blank in wanted if _is_direct(blank.format)), wanted[0])
            what = f"{self._file_type.name} of {plainest.format.name}" if self._is_chosen else self._file_type.name
            reason = f"a new {what} cannot be {plainest.width}x{plainest.height}: {self._writer.size_problem(plainest)}"
            raise ArgumentError(reason, origin.source or None, origin.member)
        return possible

    def _parse(self, data: bytes) -> TextureRecord:
        parsed = self._file_type.read(Span.from_bytes(data), Origin(""), False)
        assert parsed is not None
        (texture,) = parsed.items
        assert isinstance(texture, TextureRecord)
        return texture

    def _read(self, blank: Blank) -> TextureRecord:
        texture = self._parse(self._writer.write(blank))
        if not (texture.needs_palette and blank.entry):
            return texture
        palette = self._shared_palette or blank_palette_file(blank.entry, texture.palette_size)
        return texture.with_palette(palette) if palette else texture

    def _may_hold(self, texture: TextureRecord, picture: Picture) -> bool:
        """A quick trial on the picture's middle."""
        if min(texture.width, texture.height) < 2 * _TRIAL_SIDE:
            return True
        top, left = (side // 2 // _TRIAL_SIDE * _TRIAL_SIDE for side in (texture.height, texture.width))
        middle = Picture(picture.rgba[top : top + _TRIAL_SIDE, left : left + _TRIAL_SIDE].copy())
        in_use = texture.clut_in_use()
        small = Blank(texture.layout.format, in_use[0].entry if in_use else None, _TRIAL_SIDE, _TRIAL_SIDE, False)
        return math.isinf(self._encode(self._read(small), middle, texture.origin).psnr)

    def _encode(self, blank: TextureRecord, picture: Picture, origin: Origin) -> Created:
        palette = None if self._shared_palette else blank.given_palette  # if it is to be made
        clut, codec = blank.layout.clut, codec_for(blank.layout.format.console)
        if clut and not codec.can_rewrite(clut):
            blank = blank.with_data(blank.data[: clut.offset] + codec.fit_clut(picture.rgba) + blank.data[clut.end :])
        joined = blank.with_palette_embedded() if palette else blank
        texture = encode_picture(joined, picture, "scaled", keep_palette=False)
        if palette:
            size = len(blank.data)
            texture = blank.with_data(texture.data[:size]).with_palette(palette.with_data(texture.data[size:]))
        return Created(texture.with_origin(origin), psnr(texture, picture, "scaled"))


def _cost(texture: TextureRecord) -> tuple[bool, int]:
    """A palette in a file of its own comes last, as a game must be told to load it."""
    (start, end), in_use = texture.layout.extent(), texture.clut_in_use()
    return texture.given_palette is not None, end - start + (in_use[0].size if in_use else 0)


def _is_direct(format: Format) -> bool:
    return not format.palette_size and format.block_width == 1
