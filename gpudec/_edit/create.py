"""New textures, from pictures."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gpudec._consoles.decode import codec_for
from gpudec._core.errors import ArgumentError
from gpudec._core.format import Format
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord
from gpudec._edit.encode import encode_picture, psnr
from gpudec._edit.palettes import blank_palette_file
from gpudec._edit.picture import Picture
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES
from gpudec._files.writers.writer import Blank, Writer

_TRIAL_SIDE = 64


class Created(NamedTuple):
    texture: TextureRecord
    psnr: float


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

    def create(self, picture: Picture, origin: Origin, global_index: int = 0) -> Created:
        height, width, _ = picture.rgba.shape
        blanks = sorted(self._blanks(width, height, global_index, origin), key=_cost)
        for blank in blanks:
            if len(blanks) > 1 and self._may_hold(blank, picture):
                created = self._encode(blank, picture, origin)
                if math.isinf(created.psnr):
                    return created
        best = blanks if self._is_chosen else [blank for blank in blanks if _is_direct(blank.layout.format)]
        return max((self._encode(blank, picture, origin) for blank in best), key=lambda created: created.psnr)

    def _format_named(self, name: str) -> Format:
        formats = {format.name: format for format in self._writer.formats}
        if name.lower() not in formats:
            raise ArgumentError(f"a new {self._file_type.name} can be {listed(list(formats), 'or')}, not {name!r}")
        return formats[name.lower()]

    def _blanks(self, width: int, height: int, global_index: int, origin: Origin) -> Iterator[TextureRecord]:
        wanted = [
            Blank(format, entry, width, height, self._has_mips, global_index)
            for format in self._formats
            for entry in (self._writer.entries if format.palette_size else [None])
        ]
        possible = [blank for blank in wanted if not self._writer.size_problem(blank)]
        if not possible:
            plainest = next((blank for blank in wanted if _is_direct(blank.format)), wanted[0])
            what = f"{self._file_type.name} of {plainest.format.name}" if self._is_chosen else self._file_type.name
            reason = f"a new {what} cannot be {width}x{height}: {self._writer.size_problem(plainest)}"
            raise ArgumentError(reason, origin.source or None, origin.member)
        return map(self._read, possible)

    def _read(self, blank: Blank) -> TextureRecord:
        parsed = self._file_type.read(Span.from_bytes(self._writer.write(blank)), Origin(""), False)
        assert parsed is not None
        (texture,) = parsed.items
        assert isinstance(texture, TextureRecord)
        if texture.needs_palette and blank.entry and (palette := blank_palette_file(blank.entry, texture.palette_size)):
            return texture.with_palette(palette)
        return texture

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
        palette, clut, codec = blank.given_palette, blank.layout.clut, codec_for(blank.layout.format.console)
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
