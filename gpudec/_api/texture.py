"""The public face of a texture, as stored and as decoded."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gpudec._api.arguments import check_alpha, check_numbers, check_source, checked
from gpudec._api.palette import Palette
from gpudec._consoles.registry import with_swizzle
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Rgba
from gpudec._core.origin import Origin
from gpudec._core.text import label
from gpudec._core.texture import TextureRecord
from gpudec._files.registry import file_type_of
from gpudec._scan.members import open_bytes
from gpudec._scan.raw import RawLayout, read_raw_texture
from gpudec._scan.sources import Source

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


class Texture:
    """An immutable, picklable texture that owns its stored bytes. Get one from `load` or `scan`."""

    __slots__ = ("__weakref__", "_record")

    def __init__(self, record: TextureRecord) -> None:
        self._record = record

    @classmethod
    def from_raw(
        cls,
        data: Source,
        width: int,
        height: int,
        format: str,
        *,
        offset: int = 0,
        swizzle: str = "none",
        palette: Palette | None = None,
    ) -> Texture:
        """Texels that have no header. `format` is a GS mode, or any texture's `format`."""
        check_source(data, "data")
        check_numbers(width=width, height=height, offset=offset)
        format, swizzle = checked(format, str, "format"), checked(swizzle, str, "swizzle")
        texture = cls(
            read_raw_texture(open_bytes(data), RawLayout(int(width), int(height), format, int(offset), swizzle))
        )
        return texture.with_palette(palette) if palette is not None else texture

    @classmethod
    def from_image(cls, rgba: ArrayLike, container: str, format: str | None, *, mips: bool = False) -> Texture:
        """A new texture. With None for its format, it takes the smallest that is exact, or else the best."""
        from gpudec._edit.create import Creator, texture_type
        from gpudec._pictures.reading import any_picture

        creator = Creator(
            texture_type(checked(container, str, "container")), format and checked(format, str, "format"), mips=mips
        )
        return cls(creator.create(any_picture(rgba), Origin("")).texture.with_origin(Origin("<image>")))

    @property
    def name(self) -> str:
        """The stored name, or the file's without its extension. Empty where there is none."""
        return self._record.origin.name

    @property
    def source(self) -> str:
        """The outermost file."""
        return self._record.origin.source

    @property
    def member(self) -> str:
        """The `/`-joined path inside `source`. Empty for a loose file."""
        return self._record.origin.member

    @property
    def offset(self) -> int | None:
        """Where the texture starts in `source`, or None inside compressed data."""
        return self._record.origin.file_offset()

    @property
    def container(self) -> str:
        """The type of file that it is, or is an entry of, such as `svr`, `svm` or `3df`."""
        return self._record.layout.container

    @property
    def format(self) -> str:
        """How its texels are stored, in lower case, such as `psmt8` or `rgb565`."""
        return self._record.layout.format.name

    @property
    def width(self) -> int:
        return self._record.width

    @property
    def height(self) -> int:
        return self._record.height

    @property
    def level_count(self) -> int:
        return self._record.level_count

    @property
    def metadata(self) -> dict[str, int | str]:
        """Header fields that the file states, such as `global_index` and `data_format`."""
        return self._record.metadata

    @property
    def palette_size(self) -> int:
        """16 or 256, or 0 for a texture without a palette."""
        return self._record.palette_size

    @property
    def palette(self) -> Palette | None:
        """The palette that decoding will use."""
        record = self._record.palette
        return Palette(record) if record else None

    @property
    def palettes(self) -> tuple[Palette, ...]:
        """Every embedded one. Give one of them to `with_palette` to use it."""
        return tuple(map(Palette, self._record.embedded_palettes))

    @property
    def palette_bank_count(self) -> int:
        """How many palettes its palette file, or the texture itself, has for it. At least 1."""
        return self._record.bank_count

    @property
    def needs_palette(self) -> bool:
        """Whether decoding is impossible until `with_palette` supplies one."""
        return self._record.needs_palette

    def with_palette(self, palette: Palette) -> Texture:
        """The same texels with other colours."""
        return Texture(self._record.with_palette(checked(palette, Palette, "palette")._record))

    def with_palette_bank(self, bank: int) -> Texture:
        """The same texels with another of those palettes, from 0."""
        check_numbers(bank=bank)
        return Texture(self._record.in_bank(int(bank)))

    def with_swizzle(self, swizzle: str) -> Texture:
        """The same bytes in another texel order, for raw data and for TIM2, whose header cannot tell."""
        return Texture(with_swizzle(self._record, checked(swizzle, str, "swizzle")))

    def indices(self, level: int = 0) -> Bytes:
        """`(height, width)` palette indices, unpacked and unswizzled."""
        from gpudec._consoles.decode import texture_indices

        if not self.palette_size:
            raise ValueError(f"{self.format} textures have no palette indices")
        check_numbers(level=level)
        return texture_indices(self._record, level)

    def with_image(self, rgba: ArrayLike, *, alpha: Alpha = "auto", keep_palette: bool = False) -> Texture:
        """The same format, length and headers, with another `(height, width, 4)` picture and its mips remade.

        `alpha` is the mode that the picture was decoded with. `keep_palette` forbids a new embedded palette.
        """
        from gpudec._edit.encode import encode_picture
        from gpudec._edit.picture import picture_from_array

        check_alpha(alpha)
        picture = picture_from_array(rgba, self._record)
        return Texture(encode_picture(self._record, picture, alpha, keep_palette=keep_palette))

    def to_bytes(self) -> bytes:
        """Its own bytes, with GBIX and headers, and without any that trail it in its file.

        A texture of a RenderWare or Nintendo file comes as a file of its own.
        If `with_palette` replaced an embedded palette, they have the new one.
        """
        record, standalone = self._record, file_type_of(self._record).standalone
        if record.given_palette:
            from gpudec._edit.palettes import texture_bytes

            record = record.with_data(texture_bytes(record))
        return standalone.make(record) if standalone and not record.layout.plugin else record.data

    def _repr_png_(self) -> bytes:
        """What Jupyter shows."""
        from gpudec._consoles.decode import decode_level
        from gpudec._pictures import png

        return png.encode_rgba(decode_level(self._record.or_grey(), 0, "auto"))

    def __eq__(self, other: object) -> bool:
        return self._record == other._record if isinstance(other, Texture) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._record)

    def __reduce__(self) -> tuple[object, ...]:
        return Texture, (self._record,)

    def __repr__(self) -> str:
        return f"<Texture {label(self.source, self.member)}: {self.format} {self.width}x{self.height}>"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Decoded:
    """A texture's levels as `(height, width, 4)` RGBA arrays, and the alpha mode that was applied."""

    texture: Texture
    levels: tuple[Rgba, ...]
    alpha: Alpha

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np

        return np.array(self.levels[0], dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        from gpudec._pictures import png

        return png.encode_rgba(self.levels[0])

    def __repr__(self) -> str:
        return f"<Decoded {self.texture!r}: levels={len(self.levels)}, alpha={self.alpha}>"
