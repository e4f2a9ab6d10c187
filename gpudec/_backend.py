"""Which backend does the work, and when its OpenGL context is made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, get_args

from gpudec._cpu import prs
from gpudec._model.errors import BackendError
from gpudec._model.prs import Expansion, Stream

if TYPE_CHECKING:
    import moderngl

    from gpudec._gpu.decoder import GpuDecoder
    from gpudec._gpu.device import Device
    from gpudec._gpu.prs import GpuExpander

BackendName: TypeAlias = Literal["auto", "gpu", "cpu"]
BACKENDS: tuple[BackendName, ...] = get_args(BackendName)

# A context and its kernel take some tenths of a second to start. `auto` lets the CPU work for about that
# long first, so a small job never pays for them and a large one loses little.
TEXELS_THAT_REPAY_A_CONTEXT = 100_000_000
STREAM_BYTES_THAT_REPAY_A_CONTEXT = 600_000
_FEWEST_STREAMS = 4  # one invocation is no faster than Python


class Backend:
    """Owns the OpenGL objects of one Decoder, and makes each when it is first needed."""

    def __init__(
        self, name: BackendName, selector: int | str | None = None, context: moderngl.Context | None = None
    ) -> None:
        if name not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, not {name!r}")
        if selector is not None and context is not None:
            raise ValueError("give a device or a context, not both")
        self.name = "gpu" if name == "auto" and selector is not None else name
        self.selector = selector
        self._context = context
        self._device: Device | None = None
        self._kernels: list[GpuDecoder | GpuExpander] = []
        self._texels_on_cpu = 0
        self._stream_bytes = 0
        if self.name == "gpu":
            try:
                self.gpu  # noqa: B018 (to fail now, not at the first texture)
            except BackendError:
                self.release()
                raise

    @cached_property
    def gpu(self) -> GpuDecoder | None:
        """What decodes to arrays, or None for numpy. Reading this makes `auto` choose."""
        if self.name == "cpu":
            return None
        if self.name == "gpu":
            return self._decode_kernel
        try:
            return None if self.device(hardware_only=True).is_software else self._decode_kernel
        except BackendError:
            return None

    @property
    def has_chosen(self) -> bool:
        return self.name != "auto" or "gpu" in vars(self)

    @property
    def in_use(self) -> str:
        """The name of what has been decoding, without making `auto` choose."""
        return self.gpu.device.renderer if self.has_chosen and self.gpu else "numpy"

    @property
    def expander_in_use(self) -> str | None:
        expander = vars(self).get("expander")
        return str(expander.device.renderer) if expander else None

    def count_cpu_work(self, texels: int) -> None:
        self._texels_on_cpu += texels
        if self._texels_on_cpu > TEXELS_THAT_REPAY_A_CONTEXT:
            self.gpu  # noqa: B018

    @property
    def uploader(self) -> GpuDecoder | None:
        """What decodes to GL textures, or None where numpy must."""
        return self._decode_kernel if self.name != "cpu" and self.device().has_compute else None

    def expand(self, streams: Sequence[Stream]) -> Iterator[Expansion]:
        """Even a software renderer expands PRS several times faster than numpy, so `auto` takes any."""
        self._stream_bytes += sum(len(stream.data) for stream in streams)
        repays = self._stream_bytes > STREAM_BYTES_THAT_REPAY_A_CONTEXT and len(streams) >= _FEWEST_STREAMS
        if (self.name == "gpu" or (self.name == "auto" and repays)) and self.expander:
            for stream, expansion in zip(streams, self.expander.expand(streams), strict=True):
                yield expansion or prs.expand(stream.data, stream.limit)
        else:
            yield from prs.expand_all(streams)

    @cached_property
    def expander(self) -> GpuExpander | None:
        from gpudec._gpu.prs import GpuExpander

        try:
            if not self.device().has_compute:
                return None
            self._kernels.append(kernel := GpuExpander(self.device()))
        except BackendError:
            if self.name == "gpu":
                raise
            return None
        return kernel

    def device(self, *, hardware_only: bool = False) -> Device:
        from gpudec._gpu.device import Device, open_device, open_drawing_device

        if self._device is None:
            if self._context is not None:
                self._context.__enter__()
                self._device = Device(self._context)
            elif hardware_only or self.name == "gpu":
                self._device = open_device(self.selector, hardware_only=hardware_only)
            else:
                self._device = open_drawing_device(self.selector)
        return self._device

    def release(self) -> None:
        while self._kernels:
            self._kernels.pop().release()
        if self._device is not None:
            self._device.release()
            self._device = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    @cached_property
    def _decode_kernel(self) -> GpuDecoder:
        from gpudec._gpu.decoder import GpuDecoder

        device = self.device()
        if not device.has_compute:
            version = device.context.version_code / 100
            raise BackendError(f"compute shaders need OpenGL 4.3, and {device.renderer} offers {version:.1f}")
        self._kernels.append(kernel := GpuDecoder(device))
        return kernel
