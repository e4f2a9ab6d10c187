"""Brings what a kernel writes into a new array. Everything here needs its context to be current."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from gpudec._core.arrays import Bytes
from gpudec._gpu.buffers import StorageBuffer, grow
from gpudec._gpu.device import Device
from gpudec._gpu.raw_gl import RawGl
from gpudec._gpu.tuning import Tuning

if TYPE_CHECKING:
    import moderngl

_PAGE = 4096


class Transfer(NamedTuple):
    """Output on its way to the host."""

    array: Bytes
    staging: "moderngl.Buffer | None" = None


class Readback(Protocol):
    def bind_output(self, size: int) -> None:
        """Before the dispatches."""

    def start(self) -> Transfer:
        """After the dispatches and their barrier. Other batches may run before the transfer is finished."""

    def finish(self, transfer: Transfer) -> Bytes: ...

    def abandon(self, transfer: Transfer) -> None:
        """This alone needs no context."""

    def release(self) -> None: ...


def open_readback(device: Device, tuning: Tuning, binding: int, staging: "Staging") -> Readback:
    if tuning.direct_readback:
        return DirectReadback(device, binding)
    return StagedReadback(device, binding, staging)


class Staging:
    """Buffers that no shader binds, through which results come back: NVIDIA's driver is slow to read one that does."""

    def __init__(self, device: Device, tuning: Tuning) -> None:
        self._device = device
        self._is_needed = not tuning.direct_readback
        self._gl = RawGl(device.context)
        self._all: list[moderngl.Buffer] = []
        self._free: list[moderngl.Buffer] = []

    def read(self, source: "moderngl.Buffer", size: int) -> Bytes:
        """Its first bytes, at once."""
        if self._is_needed:
            return self.finish(self.start(source, size))
        array = np.empty(size, np.uint8)
        self._gl.read(source, array.ctypes.data, size)
        self._device.check()
        return array

    def start(self, source: "moderngl.Buffer", size: int) -> Transfer:
        if not self._free:
            self._all.append(self._device.context.buffer(reserve=1))
            self._free.append(self._all[-1])
        staging = self._free.pop()
        if staging.size < size:
            grow(staging, size)
            self._gl.place_for_reading(staging)
        self._device.context.copy_buffer(staging, source, size)
        self._gl.flush()  # so that the device works while the host prepares the next batch
        return Transfer(np.empty(size, np.uint8), staging)

    def finish(self, transfer: Transfer) -> Bytes:
        assert transfer.staging is not None
        try:
            self._gl.read(transfer.staging, transfer.array.ctypes.data, len(transfer.array))
            self._device.check()
        finally:
            self.abandon(transfer)
        return transfer.array

    def abandon(self, transfer: Transfer) -> None:
        assert transfer.staging is not None
        self._free.append(transfer.staging)

    def release(self) -> None:
        for staging in self._all:
            staging.release()


class StagedReadback:
    def __init__(self, device: Device, binding: int, staging: Staging) -> None:
        self._output = StorageBuffer(device.context, binding)
        self._staging = staging
        self._size = 0

    def bind_output(self, size: int) -> None:
        self._size = size
        self._output.reserve(size)

    def start(self) -> Transfer:
        return self._staging.start(self._output.buffer, self._size)

    def finish(self, transfer: Transfer) -> Bytes:
        return self._staging.finish(transfer)

    def abandon(self, transfer: Transfer) -> None:
        self._staging.abandon(transfer)

    def release(self) -> None:
        self._output.release()


class DirectReadback:
    """llvmpipe runs on the host, so its kernels can write straight into the array, and nothing is copied."""

    def __init__(self, device: Device, binding: int) -> None:
        self._context = device.context
        self._gl = RawGl(device.context)
        self._binding = binding
        self._output = device.context.buffer(reserve=16)
        self._array = np.empty(0, np.uint8)  # kept alive for as long as the buffer points at it

    def bind_output(self, size: int) -> None:
        memory = np.empty(size + _PAGE, np.uint8)
        start = -memory.ctypes.data % _PAGE
        array = memory[start : start + size]
        self._gl.pin(self._output, array.ctypes.data, size)
        self._output.bind_to_storage_buffer(self._binding, size=size)
        self._array = array

    def start(self) -> Transfer:
        self._context.finish()
        return Transfer(self._array)

    def finish(self, transfer: Transfer) -> Bytes:
        return transfer.array

    def abandon(self, transfer: Transfer) -> None:
        """It holds nothing but the array."""

    def release(self) -> None:
        self._output.release()
