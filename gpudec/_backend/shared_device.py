"""One process owns an export's context, and runs the batches of all its workers.

With a context each, they would take turns on a card, and each would cost memory and its own compiling.
"""

from __future__ import annotations

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeAlias, TypeVar, cast

from gpudec._backend.local_device import LocalDevice, OpenDevice
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.channel import Channel, make_channels
from gpudec._core.errors import BackendError
from gpudec._core.processes import SPAWN, become_helper, expect_batches, starting_helpers
from gpudec._core.texture import TextureRecord

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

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
        pairs = make_channels(worker_count)
        self.worker_channels = [ours for ours, _ in pairs]  # each for one `DeviceClient`
        self._served_channels = [theirs for _, theirs in pairs]
        self._news, self._its_news = SPAWN.Pipe(duplex=False)
        self._process: BaseProcess | None = None

    def start(self) -> None:
        arguments = self._selector, self._served_channels, self._its_news
        with starting_helpers():
            self._process = SPAWN.Process(target=_serve, args=arguments, daemon=True)
            self._process.start()
        self._close_its_ends()  # so that its death closes them for good

    def wait_until_open(self) -> str:
        """After `start`. It gives the renderer's name, or raises the reason why the device did not open."""
        assert self._process is not None
        wait([self._news, self._process.sentinel])
        try:
            news = self._news.recv() if self._news.poll() else BackendError(_DIED)
        except (EOFError, OSError):
            news = BackendError(_DIED)
        if isinstance(news, BackendError):
            raise news
        return str(news)

    def stop(self) -> None:
        if self._process and self._process.pid:
            self._process.kill()
            self._process.join()
        self._close_its_ends()
        self._news.close()
        for channel in self.worker_channels:
            channel.close()

    def _close_its_ends(self) -> None:
        self._its_news.close()
        for channel in self._served_channels:
            channel.close()


class DeviceClient:
    """As a worker sees it. Each result is valid only until the next call."""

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


def _serve(selector: int | str | None, worker_channels: list[Channel], news: Connection) -> None:
    """This thread has the context. Others move the messages meanwhile."""
    become_helper()
    expect_batches()
    device = LocalDevice(selector)
    device.start()
    try:
        renderer = device.wait_until_open()
    except BackendError as error:
        news.send(error)
        return
    questions: SimpleQueue[_Question] = SimpleQueue()
    for channel in worker_channels:
        with suppress(OSError):
            channel.send(device.opened())
        threading.Thread(target=_relay, args=(channel, questions), daemon=True).start()
    news.send(renderer)
    while True:
        _answer(device, *questions.get())


def _answer(
    device: LocalDevice, method: Callable[..., object], arguments: tuple[object, ...], answers: SimpleQueue[_Answer]
) -> None:
    started = time.process_time()
    try:
        result = method(device, *arguments)
    except BackendError as error:
        result = error
    answers.put((result, time.process_time() - started))


def _relay(channel: Channel, questions: SimpleQueue[_Question]) -> None:
    answers: SimpleQueue[_Answer] = SimpleQueue()
    with closing(channel), suppress(EOFError, OSError):  # the worker has gone
        while True:
            method, arguments = channel.receive()
            questions.put((method, arguments, answers))
            channel.send(answers.get())
