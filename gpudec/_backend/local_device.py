"""The shaders of an export, in the process that calls them."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gpudec._backend.resources import GpuResources
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import BackendError
from gpudec._core.texture import TextureRecord

if TYPE_CHECKING:
    from gpudec._gpu.buffers import Limits
    from gpudec._gpu.plan import StoredPart
    from gpudec._gpu.png.plan import PngPlan
    from gpudec._gpu.png.streams import Deflated


class OpenDevice(NamedTuple):
    renderer: str
    is_software: bool
    limits: Limits


class LocalDevice:
    """Until it has opened, nothing else may be asked of it. A result may be overwritten by the next call."""

    def __init__(self, selector: int | str | None) -> None:
        self._gpu = GpuResources(selector, None)
        self._outcome: OpenDevice | BackendError | None = None

    def start(self) -> None:
        try:
            decoder = self._gpu.open_decoder()
            self._outcome = OpenDevice(decoder.device.renderer, decoder.device.is_software, decoder.limits)
        except BackendError as error:
            self._outcome = error

    def wait_until_open(self) -> str:
        """After `start`. It gives the renderer's name, or raises the reason why the device did not open."""
        if isinstance(self._outcome, BackendError):
            raise self._outcome
        assert self._outcome is not None
        return self._outcome.renderer

    def stop(self) -> None:
        self._gpu.release()

    def opened(self) -> OpenDevice | None:
        return self._outcome if isinstance(self._outcome, OpenDevice) else None

    @property
    def limits(self) -> Limits:
        return self._gpu.open_decoder().limits

    def processor_seconds(self) -> float:
        """A clock for the processor time of this process, and of the device's work for it."""
        return time.process_time()

    def deflate_batch(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> Deflated:
        return self._gpu.open_decoder().deflate_batch(plan, stored_parts)

    def decode(self, textures: Sequence[TextureRecord], alpha: Alpha, mips: bool) -> list[Sequence[Rgba]]:
        return [decoded.levels for decoded in self._gpu.open_decoder().decode(textures, alpha, mips)]
