"""Decoding: one level through numpy, or many textures through a chosen backend."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Self
from weakref import WeakValueDictionary

from gpudec._api.arguments import check_alpha, check_numbers, checked, each_checked
from gpudec._api.texture import Decoded, Texture
from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord

if TYPE_CHECKING:
    import moderngl
    from numpy.typing import ArrayLike


def decode(texture: Texture, *, level: int = 0, alpha: Alpha = "auto") -> Rgba:
    """One level as a `(height, width, 4)` RGBA array, through numpy. Makes no GL context."""
    from gpudec._consoles.decode import decode_level

    check_alpha(alpha)
    if type(level) is not int:
        check_numbers(level=level)
    return decode_level(checked(texture, Texture, "texture")._record, level, alpha)


class _Pair(NamedTuple):
    texture: Texture
    distance: float


class Match(_Pair):
    """A texture, and its distance from a picture: up to 0.04 if the picture shows it, and about 1 if it is unrelated.

    `region` is where in the picture: x, y, width and height. It is no part of the tuple.
    """

    region: tuple[int, int, int, int] = (0, 0, 0, 0)


class Decoder:
    """Decodes many textures, in batches on a GPU. A context manager, for use by one thread.

    `backend` is "gpu" (compute shaders, never falling back), "cpu" (numpy) or "auto" (the faster here).
    `device` is a number or part of a name from `gpudec doctor`; `context` is a moderngl context of yours.
    """

    def __init__(
        self,
        backend: BackendName = "auto",
        *,
        device: int | str | None = None,
        context: moderngl.Context | None = None,
    ) -> None:
        if context is not None and not hasattr(context, "compute_shader"):
            raise TypeError(f"context must be a moderngl.Context, not {type(context).__name__}")
        self._backend = Backend(backend, device, context)
        self._is_closed = False

    @property
    def backend(self) -> str:
        """What was chosen: "gpu" or "cpu"."""
        return "cpu" if self.device == "numpy" else "gpu"

    @property
    def device(self) -> str:
        """The OpenGL renderer's name, or "numpy"."""
        self._backend.choose()
        return self._backend.decoder_in_use

    def decode(self, texture: Texture, *, alpha: Alpha = "auto", mips: bool = True) -> Decoded:
        return next(self.decode_many([checked(texture, Texture, "texture")], alpha=alpha, mips=mips))

    def decode_many(
        self,
        textures: Iterable[Texture],
        *,
        alpha: Alpha = "auto",
        mips: bool = True,
        on_error: Callable[[Error], object] | None = None,
    ) -> Iterator[Decoded]:
        """Decode lazily and in order. Without `on_error`, an error is raised after the results before it."""
        check_alpha(alpha)
        self._check_open()
        return self._decode_many(each_checked(textures, Texture, "textures"), alpha, mips, on_error)

    def upload(self, texture: Texture, *, alpha: Alpha = "auto") -> moderngl.Texture:
        """A GL texture with the stored mip levels, made without readback. Its context is left current."""
        return self.upload_many([checked(texture, Texture, "texture")], alpha=alpha)[0]

    def upload_many(self, textures: Iterable[Texture], *, alpha: Alpha = "auto") -> list[moderngl.Texture]:
        """The same for many textures, in batches, which takes far less time for each."""
        check_alpha(alpha)
        self._check_open()
        records = [texture._record for texture in each_checked(textures, Texture, "textures")]
        for record in records:
            if record.needs_palette:
                raise record.missing_palette_error()
        return self._backend.upload(records, alpha, mips=True)

    def find(
        self,
        picture: str | os.PathLike[str] | ArrayLike,
        textures: Iterable[Texture],
        *,
        top: int = 10,
        whole: bool = False,
    ) -> list[Match]:
        """The textures that a picture shows, and then the nearest others.

        The picture is a path, a Pillow image, or an RGB or RGBA array. `whole` takes it for one whole texture.
        """
        from gpudec._find.search import Search
        from gpudec._find.stored import StoredIndex
        from gpudec._pictures.reading import any_picture

        self._check_open()
        if top < 1:
            raise ValueError(f"top must be 1 or more, not {top}")
        given: WeakValueDictionary[int, Texture] = WeakValueDictionary()  # the very objects, if the caller keeps them
        checked_textures = each_checked(textures, Texture, "textures")

        def records() -> Iterator[TextureRecord]:
            for position, texture in enumerate(checked_textures):
                given[position] = texture
                yield texture._record

        matches = []
        with Search(any_picture(picture).rgba, self._backend, StoredIndex(), top) as search:
            search.compare_whole(
                records(), "held" if isinstance(textures, Collection) else "nowhere", stops_there=whole
            )
            for _ in search.index():
                pass
            for distance, position, record, region in search.results():
                matches.append(Match(given.get(position) or Texture(record.loaded()), distance))
                matches[-1].region = region.x, region.y, region.width, region.height
        return matches

    def close(self) -> None:
        """Release the buffers, and the context unless it is the caller's."""
        self._is_closed = True
        self._backend.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._is_closed:
            raise ValueError("the Decoder is closed")

    def _decode_many(
        self, textures: Iterable[Texture], alpha: Alpha, mips: bool, on_error: Callable[[Error], object] | None
    ) -> Iterator[Decoded]:
        under_way: deque[Texture] = deque()

        def decodable() -> Iterator[TextureRecord]:
            for texture in textures:
                record = texture._record
                if not record.needs_palette:
                    under_way.append(texture)
                    yield record
                elif on_error is None:
                    raise record.missing_palette_error()
                else:
                    on_error(record.missing_palette_error())

        self._check_open_for_shaders()
        for _, levels, applied in self._backend.decode(decodable(), alpha, mips=mips):
            yield Decoded(under_way.popleft(), levels, applied)
            self._check_open_for_shaders()

    def _check_open_for_shaders(self) -> None:
        """Closing releases nothing that numpy needs, so results that were asked for before it still come."""
        if self._is_closed and self._backend.decoder_in_use != "numpy":
            raise ValueError("the Decoder is closed")
