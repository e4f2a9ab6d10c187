"""The OpenGL objects of one backend. Each is made when it is first needed, and so is each import."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpudec._core.errors import BackendError

if TYPE_CHECKING:
    import moderngl

    from gpudec._gpu.decoder import GpuDecoder
    from gpudec._gpu.device import Device


class GpuResources:
    def __init__(self, selector: int | str | None, context: moderngl.Context | None) -> None:
        self.device: Device | None = None
        self.decoder: GpuDecoder | None = None
        self.selector = selector
        self._callers_context = context

    def open_compute_device(self) -> Device:
        from gpudec._gpu.device import open_device

        if self.device is None and self._callers_context is None:
            self.device = open_device(self.selector)
        device = self.open_drawing_device()
        if not device.has_compute:
            version = device.context.version_code / 100
            raise BackendError(f"compute shaders need OpenGL 4.3, and {device.renderer} offers {version:.1f}")
        return device

    def open_drawing_device(self) -> Device:
        """It may lack compute shaders."""
        from gpudec._gpu.device import Device, open_drawing_device

        if self.device is None and self._callers_context is not None:
            self._callers_context.__enter__()
            self.device = Device(self._callers_context)
        elif self.device is None:
            self.device = open_drawing_device(self.selector)
        return self.device

    def open_decoder(self) -> GpuDecoder:
        if self.decoder is None:
            from gpudec._gpu.decoder import GpuDecoder

            self.decoder = GpuDecoder(self.open_compute_device())
        return self.decoder

    def release(self) -> None:
        for resource in (self.decoder, self.device):
            if resource is not None:
                resource.release()
        self.decoder = self.device = None
