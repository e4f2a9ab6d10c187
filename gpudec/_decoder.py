"""Streams textures through the chosen backend."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from gpudec._backend import Backend, BackendName
from gpudec._cpu.decode import decode_levels
from gpudec._model.errors import Error, PaletteError
from gpudec._model.prs import Expansion, Stream
from gpudec._model.texture import Alpha, Decoded, Texture, check_alpha

if TYPE_CHECKING:
    import moderngl

    from gpudec._gpu.plan import Request
    from gpudec._model.texture import Bytes


def decode(texture: Texture, *, level: int = 0, alpha: Alpha = "auto") -> Bytes:
    """One level as a `(height, width, 4)` RGBA array, through numpy. Makes no GL context."""
    check_alpha(alpha)
    return decode_levels(texture, (texture._level(level),), texture._applied_alpha(alpha))[0]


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
        self._backend = Backend(backend, device, context)
        self._closed = False

    @property
    def backend(self) -> str:
        """What was chosen: "gpu" or "cpu"."""
        return "cpu" if self.device == "numpy" else "gpu"

    @property
    def device(self) -> str:
        """The OpenGL renderer's name, or "numpy"."""
        if not self._closed:
            self._backend.gpu  # noqa: B018 (asking makes `auto` choose)
        return self._backend.in_use

    def decode(self, texture: Texture, *, alpha: Alpha = "auto", mips: bool = True) -> Decoded:
        return next(self.decode_many((texture,), alpha=alpha, mips=mips))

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
        return self._stream(self._decodable(textures, on_error), alpha, mips)

    def upload(self, texture: Texture, *, alpha: Alpha = "auto") -> moderngl.Texture:
        """A GL texture with the stored mip levels, made without readback. Its context is left current."""
        return self._upload_many((texture,), alpha, mips=True)[0]

    def close(self) -> None:
        """Release the buffers, and the context unless it is the caller's."""
        self._closed = True
        self._backend.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise ValueError("the Decoder is closed")

    def _expand(self, streams: Sequence[Stream]) -> Iterator[Expansion]:
        self._check_open()
        for expansion in self._backend.expand(streams):
            yield expansion
            self._check_open()

    def _decodable(self, textures: Iterable[Texture], on_error: Callable[[Error], object] | None) -> Iterator[Texture]:
        for texture in textures:
            try:
                texture._lookup()
            except PaletteError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield texture

    def _stream(self, textures: Iterator[Texture], alpha: Alpha, mips: bool) -> Iterator[Decoded]:
        backend = self._backend
        while not (backend.has_chosen and backend.gpu):
            if (texture := next(textures, None)) is None:
                return
            yield _decode_on_cpu(texture, alpha, mips)
            if not backend.has_chosen:
                self._check_open()
                backend.count_cpu_work(texture.width * texture.height)
        self._check_open()
        for decoded in backend.gpu.decode(_requests(textures, alpha, mips)):
            yield decoded
            self._check_open()

    def _upload_many(self, textures: Sequence[Texture], alpha: Alpha, *, mips: bool) -> list[moderngl.Texture]:
        from gpudec._gpu.textures import from_arrays

        check_alpha(alpha)
        self._check_open()
        device = self._backend.device()
        device.make_current()
        if uploader := self._backend.uploader:
            return uploader.upload(list(_requests(textures, alpha, mips)))
        return [from_arrays(device.context, _decode_on_cpu(texture, alpha, mips).levels) for texture in textures]


def _decode_on_cpu(texture: Texture, alpha: Alpha, mips: bool) -> Decoded:
    levels, applied = texture._layout.levels, texture._applied_alpha(alpha)
    return Decoded(texture, decode_levels(texture, levels if mips else levels[:1], applied), applied)


def _requests(textures: Iterable[Texture], alpha: Alpha, mips: bool) -> Iterator[Request]:
    from gpudec._gpu.plan import request

    for texture in textures:
        yield request(texture, texture._applied_alpha(alpha), texture.level_count if mips else 1)
