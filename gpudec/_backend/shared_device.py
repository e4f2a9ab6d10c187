"""One process owns an export's context, and runs the batches of all its workers.

With a context each, they would take turns on a card, and each would cost memory and its own compiling.
"""

from __future__ import annotations

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeAlias, TypeVar, cast

from gpudec._backend.local_device import LocalDevice, OpenDevice
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import BackendError
from gpudec._core.processes.channel import Channel, make_channel
from gpudec._core.processes.workers import Worker, WorkerDiedError, expect_batches
from gpudec._core.texture import TextureRecord

if TYPE_CHECKING:
    from gpudec._gpu.buffers import Limits
    from gpudec._gpu.plan import StoredPart
    from gpudec._gpu.png.plan import PngPlan
    from gpudec._gpu.png.streams import Deflated

_Result = TypeVar("_Result")
_Answer: TypeAlias = tuple[object, float]  # a result or a BackendError, and the processor time that it took
_Question: TypeAlias = tuple[Callable[..., object], tuple[object, ...], "SimpleQueue[_Answer]"]

_DIED = "the process that runs the shaders died; the driver may have crashed"


class DeviceProcess:
    """As the first process sees it. It may be started at any time after its workers."""

    def __init__(self, selector: int | str | None, worker_count: int) -> None:
        self._selector = selector
        pairs = [make_channel() for _ in range(worker_count)]
        self.worker_channels = [ours for ours, _ in pairs]  # each for one `DeviceClient`
        self._served_channels = [theirs for _, theirs in pairs]
        self._worker: Worker | None = None

    def start(self) -> None:
        self._worker = Worker(partial(_Server, self._selector), *self._served_channels)
        self._opening = self._worker.call(_Server.open)
        self._worker.call(_Server.serve)

    def wait_until_open(self) -> str:
        """After `start`. It gives the renderer's name, or raises the reason why the device did not open."""
        assert self._worker is not None
        try:
            return self._worker.result_of(self._opening)
        except WorkerDiedError:
            raise BackendError(_DIED) from None

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        for channel in (*self.worker_channels, *self._served_channels):
            channel.close()


class DeviceClient:
    """As a worker sees it, with the methods of a `LocalDevice`."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._opened: OpenDevice | None = None
        self._device_seconds = 0.0

    def opened(self) -> OpenDevice | None:
        with suppress(EOFError, OSError):  # then it never will be
            if self._opened is None and self._channel.pipe.poll():
                self._opened = self._channel.receive()
        return self._opened

    @property
    def limits(self) -> Limits:
        return self._require_open().limits

    def processor_seconds(self) -> float:
        return time.process_time() + self._device_seconds

    def deflate_batch(self, plan: PngPlan, stored_parts: Iterable[StoredPart]) -> Deflated:
        stored = self._channel.reserve(plan.decoding.stored_size)
        for data, offset in stored_parts:
            stored[offset : offset + len(data)] = data
        return self._call(LocalDevice.deflate_batch, plan, [(pickle.PickleBuffer(stored), 0)])

    def decode(self, textures: Sequence[TextureRecord], alpha: Alpha, mips: bool) -> list[Sequence[Rgba]]:
        return self._call(LocalDevice.decode, textures, alpha, mips)

    def _require_open(self) -> OpenDevice:
        opened = self.opened()
        if opened is None:
            raise BackendError(_DIED)
        return opened

    def _call(self, method: Callable[..., _Result], *arguments: object) -> _Result:
        self._require_open()  # its greeting comes before any answer
        try:
            self._channel.send((method, arguments))
            result, seconds = self._channel.receive()
        except (EOFError, OSError):
            raise BackendError(_DIED) from None
        if isinstance(result, BackendError):
            raise result
        self._device_seconds += seconds
        return cast(_Result, result)


ExportDevice: TypeAlias = LocalDevice | DeviceClient


class _Server:
    """The main thread has the context. Others move the messages meanwhile."""

    def __init__(self, selector: int | str | None, *worker_channels: Channel) -> None:
        expect_batches()
        self._device = LocalDevice(selector)
        self._worker_channels = worker_channels
        self._questions: SimpleQueue[_Question] = SimpleQueue()

    def open(self) -> str:
        self._device.start()
        renderer = self._device.wait_until_open()
        for channel in self._worker_channels:
            with suppress(OSError):
                channel.send(self._device.opened())
            threading.Thread(target=_relay, args=(channel, self._questions), daemon=True).start()
        return renderer

    def serve(self) -> None:
        while True:
            method, arguments, answers = self._questions.get()
            started = time.process_time()
            try:
                result = method(self._device, *arguments)
            except BackendError as error:
                result = error
            answers.put((result, time.process_time() - started))
            del arguments, result  # they are megabytes


def _relay(channel: Channel, questions: SimpleQueue[_Question]) -> None:
    answers: SimpleQueue[_Answer] = SimpleQueue()
    with closing(channel), suppress(EOFError, OSError):  # the worker has gone
        while True:
            method, arguments = channel.receive()
            questions.put((method, arguments, answers))
            channel.send(answers.get())
