"""Sends work to numpy or to the shaders, and makes the choice for `auto`."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Self

from gpudec._backend.names import BACKENDS, BackendName
from gpudec._backend.resources import GpuResources
from gpudec._core.alpha import Alpha
from gpudec._core.errors import BackendError
from gpudec._core.texture import DecodedRecord, TextureRecord

if TYPE_CHECKING:
    import moderngl

    from gpudec._backend.speed import Speeds
    from gpudec._core.descriptor import Descriptor
    from gpudec._gpu.window import FileWindow

# A context and its kernels take some tenths of a second to start. `auto` lets the CPU work for about that
# long first, so a small job never pays for them and a large one loses little.
TEXELS_THAT_REPAY_A_CONTEXT = 80_000_000
_LEAST_TEXELS = 4096  # what numpy's overhead for one texture is worth
_SAMPLE_TEXELS = 4_000_000  # `auto` measures on the last so many
_TEXELS_DESCRIBED_AT_ONCE = 4_000_000


class Backend:
    def __init__(
        self,
        name: BackendName,
        selector: int | str | None = None,
        context: moderngl.Context | None = None,
    ) -> None:
        if name not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, not {name!r}")
        if selector is not None and context is not None:
            raise ValueError("give a device or a context, not both")
        self.name = "gpu" if name == "auto" and selector is not None else name
        self.gpu = GpuResources(selector, context)
        self.speeds: Speeds | None = None  # as `auto` measured them
        self.has_chosen = self.name != "auto"
        self._uses_shaders = self.name == "gpu"
        self._texels_on_cpu = 0
        self._sample: deque[TextureRecord] = deque()
        self._sample_texels = 0
        self.failure: str | None = None  # after which `auto` keeps to numpy
        self.decoder_in_use = "numpy"
        if self.name == "gpu":
            try:
                self.decoder_in_use = self.gpu.open_decoder().device.renderer
            except BackendError:
                self.release()
                raise

    def choose(self, *, mips: bool = False) -> None:
        """Makes `auto` settle on whichever is faster here, at the work that it was given last."""
        if self.has_chosen:
            return
        self.has_chosen = True
        sample, self._sample = list(self._sample), deque()
        try:
            device = self.gpu.open_compute_device()
            from gpudec._backend.speed import measure_speeds, typical_textures

            if self._sample_texels < _SAMPLE_TEXELS:
                sample = typical_textures()
            self.speeds = measure_speeds(self.gpu.open_decoder(), sample, mips)
        except BackendError as error:
            if self.gpu.device and self.gpu.device.has_compute:
                self._fall_back(error)
            return
        if self.speeds.shaders and self.speeds.shaders > self.speeds.numpy:
            self._uses_shaders, self.decoder_in_use = True, device.renderer

    def decode(self, textures: Iterable[TextureRecord], alpha: Alpha, *, mips: bool) -> Iterator[DecodedRecord]:
        """Lazily and in order."""
        from gpudec._consoles.decode import decode_texture

        remaining = iter(textures)
        while not self._uses_shaders:
            texture = next(remaining, None)
            if texture is None:
                return
            decoded = decode_texture(texture, alpha, mips=mips)
            if not self.has_chosen:
                self._count_cpu_work(texture, mips)
            yield decoded
        under_way: deque[TextureRecord] = deque()
        try:
            for decoded in self.gpu.open_decoder().decode(_noting(remaining, under_way), alpha, mips):
                under_way.popleft()
                yield decoded
        except BackendError as error:
            self._fall_back(error)
            yield from self.decode(chain(under_way, remaining), alpha, mips=mips)

    def describe(self, textures: Iterable[TextureRecord]) -> Iterator[Descriptor]:
        """Stacks of descriptors, lazily and in order."""
        import numpy as np

        from gpudec._consoles.decode import decode_level
        from gpudec._core.descriptor import describe

        remaining = iter(textures)
        while not self._uses_shaders:
            descriptors, texels = [], 0
            while texels < _TEXELS_DESCRIBED_AT_ONCE and (texture := next(remaining, None)):
                descriptors.append(describe(decode_level(texture, 0, "auto")))
                texels += _cost(texture)
                if not self.has_chosen:
                    self._count_cpu_work(texture, mips=False)
            if not descriptors:
                return
            yield np.array(descriptors)
        under_way: deque[TextureRecord] = deque()
        try:
            for stack in self.gpu.open_decoder().describe(_noting(remaining, under_way)):
                for _ in range(len(stack)):
                    under_way.popleft()
                yield stack
        except BackendError as error:
            self._fall_back(error)
            yield from self.describe(chain(under_way, remaining))

    @property
    def uploads_by_shader(self) -> bool:
        """`auto` takes any compute shaders, as nothing has to come back."""
        return self.name != "cpu" and not self.failure and self.gpu.open_drawing_device().has_compute

    def upload(self, textures: Sequence[TextureRecord], alpha: Alpha, *, mips: bool) -> list[moderngl.Texture]:
        """The context is left current."""
        from gpudec._consoles.decode import decode_texture
        from gpudec._gpu.textures import check_size, from_arrays

        device = self.gpu.open_drawing_device()
        device.make_current()
        for texture in textures:
            check_size(device.context, texture.width, texture.height)
        if self.uploads_by_shader:
            try:
                return self.gpu.open_decoder().upload(textures, alpha, mips)
            except BackendError as error:
                self._fall_back(error)
        return [from_arrays(device.context, decode_texture(each, alpha, mips=mips).levels) for each in textures]

    def upload_from(self, window: FileWindow, texture: TextureRecord, alpha: Alpha) -> moderngl.Texture:
        """Level 0 of a texture whose bytes are on the device already."""
        try:
            return self.gpu.open_decoder().upload_from(window, texture, alpha)
        except BackendError as error:
            self._fall_back(error)
        return self.upload([texture], alpha, mips=False)[0]

    def release(self) -> None:
        self.has_chosen = True
        self.gpu.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _fall_back(self, error: BackendError) -> None:
        if self.name != "auto":
            raise error
        if not self.failure:
            warnings.warn(failure_warning(str(error)), RuntimeWarning, stacklevel=2)
        self.failure, self.decoder_in_use = str(error), "numpy"
        self.has_chosen, self._uses_shaders = True, False

    def _count_cpu_work(self, texture: TextureRecord, mips: bool) -> None:
        self._texels_on_cpu += _cost(texture)
        if _cost(texture) <= _SAMPLE_TEXELS:  # a huge one would make measuring slow
            self._sample.append(texture)
            self._sample_texels += _cost(texture)
            while self._sample_texels - _cost(self._sample[0]) >= _SAMPLE_TEXELS:
                self._sample_texels -= _cost(self._sample.popleft())
        if self._texels_on_cpu > TEXELS_THAT_REPAY_A_CONTEXT:
            self.choose(mips=mips)


def _cost(texture: TextureRecord) -> int:
    return max(texture.texel_count, _LEAST_TEXELS)


def _noting(textures: Iterator[TextureRecord], taken: deque[TextureRecord]) -> Iterator[TextureRecord]:
    for texture in textures:
        taken.append(texture)
        yield texture


def failure_warning(failure: str) -> str:
    return f"the shaders failed, so numpy takes over: {failure}"


def check_device(name: BackendName, selector: int | str | None) -> None:
    """For work that decodes nothing: a device that was asked for must still be there."""
    if name == "gpu" or selector is not None:
        Backend(name, selector).release()
