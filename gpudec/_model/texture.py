"""A texture as stored, and as decoded."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from xxhash import xxh3_128

from gpudec._model.errors import PaletteError
from gpudec._model.layout import Layout, Level, Table
from gpudec._model.origin import Located, Origin
from gpudec._model.palette import Palette
from gpudec._model.pixel_format import PixelFormat
from gpudec._model.text import label

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    Bytes: TypeAlias = NDArray[np.uint8]

Alpha: TypeAlias = Literal["auto", "scaled", "raw", "opaque"]
ALPHA_MODES: tuple[Alpha, ...] = get_args(Alpha)


def check_alpha(alpha: Alpha) -> None:
    if alpha not in ALPHA_MODES:
        raise ValueError(f"alpha must be one of {', '.join(ALPHA_MODES)}, not {alpha!r}")


@dataclass(frozen=True, slots=True, repr=False)
class Texture(Located):
    """An immutable, picklable texture that owns its stored bytes. Get one from `load` or `scan`."""

    _origin: Origin
    _layout: Layout
    _data: bytes
    _global_index: int | None = None
    _given_palette: Palette | None = None
    _missing: int = 0  # bytes at the end that salvaging made up

    @property
    def offset(self) -> int | None:
        """Where the texture starts in `source`, or None inside compressed data."""
        return self._origin.offset()

    @property
    def container(self) -> str:
        """`svr`, `svm` or `3df`."""
        return self._layout.container

    @property
    def format(self) -> str:
        """The .3df format's name, or the GS storage mode, in lower case."""
        return self._layout.texel.name.lower()

    @property
    def width(self) -> int:
        return self._layout.levels[0].width

    @property
    def height(self) -> int:
        return self._layout.levels[0].height

    @property
    def level_count(self) -> int:
        return len(self._layout.levels)

    @property
    def metadata(self) -> dict[str, int | str]:
        """Those of `global_index`, `data_format`, `pixel_format` and `version` that the file states."""
        index = () if self._global_index is None else (("global_index", self._global_index),)
        return dict((*index, *self._layout.stated))

    @property
    def palette_size(self) -> int:
        """16 or 256, or 0 for a texture without a palette."""
        return self._layout.texel.palette_size

    @property
    def palette(self) -> Palette | None:
        """The palette that decoding will use."""
        table = self._layout.table
        if self._given_palette is not None or table is None or not self.palette_size:
            return self._given_palette
        return Palette(self._origin, Table(*table[:3], offset=0), self._data[table.offset : table.end])

    @property
    def needs_palette(self) -> bool:
        """Whether decoding is impossible until `with_palette` supplies one."""
        return self._given_palette is None and self._has_external_palette

    def with_palette(self, palette: Palette) -> Texture:
        """The same texels with other colours."""
        if not self.palette_size:
            raise PaletteError(f"{self.format} textures take no palette")._at(self._origin)
        if not palette._fits(self.palette_size):
            raise PaletteError(
                f"the palette {label(palette.source, palette.member) or palette.name} is too short: "
                f"it has {len(palette)} entries, and {self.format} takes {self.palette_size}"
            )._at(self._origin)
        return replace(self, _given_palette=palette)

    def indices(self, level: int = 0) -> Bytes:
        """`(height, width)` palette indices, unpacked and unswizzled."""
        from gpudec._cpu.texels import stored_indices

        if not self.palette_size:
            raise ValueError(f"{self.format} textures have no palette indices")
        return stored_indices(self, self._level(level))

    def with_image(self, rgba: ArrayLike, *, alpha: Alpha = "auto", keep_palette: bool = False) -> Texture:
        """The same format, length and headers, with another `(height, width, 4)` picture and its mips remade.

        `alpha` is the mode that the picture was decoded with. `keep_palette` forbids a new embedded palette.
        """
        from gpudec._encode.picture import of_array
        from gpudec._encode.texture import with_picture

        check_alpha(alpha)
        return with_picture(self, of_array(rgba, self), alpha, keep_palette=keep_palette)

    def to_bytes(self) -> bytes:
        """Its own bytes, with GBIX and headers, and without any that trail it in its file."""
        return self._data

    def _repr_png_(self) -> bytes:
        """What Jupyter shows."""
        from gpudec._decoder import decode
        from gpudec._export import png

        return png.rgba(decode(self._or_grey()))

    def __reduce__(self) -> tuple[object, ...]:  # several times faster than a dataclass's own
        return Texture, (self._origin, self._layout, self._data, self._global_index, self._given_palette, self._missing)

    def __repr__(self) -> str:
        return f"<Texture {label(self.source, self.member)}: {self.format} {self.width}x{self.height}>"

    @property
    def _has_external_palette(self) -> bool:
        return self._layout.table is None and self._layout.texel.palette_size > 0

    def _content_hash(self) -> str:
        """Of all that decides the picture: not of names, global index or trailing padding."""
        layout = self._layout
        digest = xxh3_128(f"{self.format} {self.width}x{self.height} {self.level_count}".encode())
        digest.update(memoryview(self._data)[layout.levels[0].offset : layout.end_of(layout.levels[-1])])
        if not self.needs_palette and (lookup := self._lookup()):
            table, data = lookup
            digest.update(table.entry.name.encode() + data[table.offset : table.end])
        return digest.hexdigest()

    def _or_grey(self) -> Texture:
        return self.with_palette(Palette.grey(self.palette_size)) if self.needs_palette else self

    def _level(self, number: int) -> Level:
        if not 0 <= number < self.level_count:
            raise IndexError(f"no level {number}: the texture has levels 0 to {self.level_count - 1}")
        return self._layout.levels[number]

    def _lookup(self) -> tuple[Table, bytes] | None:
        """The table that colours the indices, and the bytes that it lies in."""
        if self._given_palette is not None:
            return self._given_palette._table_for(self.palette_size), self._given_palette._data
        if self._layout.table is not None:
            return self._layout.table, self._data
        if self.palette_size:
            raise PaletteError(
                f"needs an external palette of {self.palette_size} entries: "
                "put an SVP of the same name beside it, or use with_palette"
            )._at(self._origin)
        return None

    def _applied_alpha(self, alpha: Alpha) -> Alpha:
        """Resolve `auto`. Many .3df files hold alpha 0 everywhere, because their picture had none."""
        if alpha != "auto":
            return alpha
        layout = self._layout
        texel = layout.texel
        if layout.container != "3df" or not texel.alpha.bits or texel is PixelFormat.A8:
            return "scaled"
        # Alpha is the top of each texel's first byte, so bytes below this have none.
        first_visible = 256 >> texel.alpha.bits
        level = layout.levels[0]
        if self._data[level.offset] >= first_visible:
            return "scaled"
        first_bytes = self._data[level.offset : layout.end_of(level) : texel.bits // 8]
        return "scaled" if first_bytes.translate(None, bytes(range(first_visible))) else "opaque"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Decoded:
    """A texture's levels as `(height, width, 4)` RGBA arrays, and the alpha mode that was applied."""

    texture: Texture
    levels: tuple[Bytes, ...]
    alpha: Alpha

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np

        return np.array(self.levels[0], dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        from gpudec._export import png

        return png.rgba(self.levels[0])

    def __repr__(self) -> str:
        return f"<Decoded {self.texture!r}: levels={len(self.levels)}, alpha={self.alpha}>"
