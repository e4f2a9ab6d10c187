"""Images that are compressed block by block. They are expanded lazily, in runs of blocks, on every core."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from gpudec._containers.container import Opened, PlainCopy, Wrapper, plain_image
from gpudec._core.disk import Stamp, open_file, stamp_of
from gpudec._core.errors import UnsupportedError, unreadable
from gpudec._core.format import divide_up
from gpudec._core.limits import MAX_IMAGE, MAX_IMAGE_BLOCKS
from gpudec._core.processes.cores import CORES
from gpudec._core.span import Layer, Span

if TYPE_CHECKING:
    from concurrent.futures import Future

_Image = TypeVar("_Image")

LARGEST_BLOCK = 1 << 20
_RUN = 128 << 10
_KEPT = 8 << 20
_LONG_READ = 512 << 10  # one this long is part of a pass over much more
_AHEAD_FOR_EACH_CORE = 1 << 20


class Run(NamedTuple):
    data: bytes  # with zeros for the blocks that failed
    failures: dict[int, str]  # why, by the block's number in the image


def join_run(first: int, blocks: list[bytes | str], block_size: int) -> Run:
    """A string is the reason for a failure."""
    failures = {first + place: block for place, block in enumerate(blocks) if isinstance(block, str)}
    return Run(b"".join([bytes(block_size) if isinstance(block, str) else block for block in blocks]), failures)


class BlockImage(ABC):
    def __init__(self, size: int, block_size: int) -> None:
        self.size = size
        self.block_size = block_size
        self.block_count = divide_up(size, block_size)
        if size > MAX_IMAGE or self.block_count > MAX_IMAGE_BLOCKS:
            raise UnsupportedError(
                f"its {size:,} bytes in {self.block_count:,} blocks are past the limit of "
                f"{MAX_IMAGE >> 30} GiB in {MAX_IMAGE_BLOCKS:,}"
            )
        self._run_length = max(_RUN // block_size, 1)
        self._run_size = self._run_length * block_size
        self._runs: OrderedDict[int, Run | Future[Run]] = OrderedDict()  # least recently used first
        self._lock = threading.Lock()

    @abstractmethod
    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        """Reads those blocks' packed bytes. The job expands them, and may run on another thread."""

    def is_padding(self, number: int) -> bool:
        """Whether the block is known, without being made, to hold no data."""
        return False

    def end_of_padding(self, position: int) -> int:
        number = position // self.block_size
        while number < self.block_count and self.is_padding(number):
            number += 1
        return max(position, number * self.block_size)

    def read(self, start: int, count: int) -> bytes:
        end = start + count
        numbers = range(start // self._run_size, divide_up(end, self._run_size))
        ahead = CORES.count * _AHEAD_FOR_EACH_CORE if count >= _LONG_READ and CORES.count > 1 else 0
        parts = []
        with self._lock:
            for number in numbers:
                if ahead:
                    self._start_runs(number, ahead)
                run, run_start = self._run(number), number * self._run_size
                if run.failures:
                    self._check(run, start, end)
                parts.append(memoryview(run.data)[max(start - run_start, 0) : end - run_start])
        return b"".join(parts)

    def _start_runs(self, first: int, size: int) -> None:
        last = min(first + divide_up(size, self._run_size), divide_up(self.block_count, self._run_length) - 1)
        for number in range(first, last + 1) if last not in self._runs else ():
            if number not in self._runs:
                self._runs[number] = CORES.submit(self._job_for(number))

    def _run(self, number: int) -> Run:
        run = self._runs.pop(number, None)
        if run is not None and not isinstance(run, Run):
            run = run.result()
        self._runs[number] = run = run or self._job_for(number)()
        most = max((_KEPT + CORES.count * _AHEAD_FOR_EACH_CORE) // self._run_size, 3)
        while len(self._runs) > most:
            self._runs.popitem(last=False)
        return run

    def _job_for(self, number: int) -> Callable[[], Run]:
        first = number * self._run_length
        return self.make_job(first, min(self._run_length, self.block_count - first))

    def _check(self, run: Run, start: int, end: int) -> None:
        for number, reason in run.failures.items():
            if start < (number + 1) * self.block_size and number * self.block_size < end:
                following = number + 1
                while following in run.failures:
                    following += 1
                raise unreadable(reason, number * self.block_size, following * self.block_size)


class BlockStore:
    """Another process opens the image for itself."""

    is_costly = True
    path = None

    def __init__(self, open_image: Callable[[Span], BlockImage], packed: Span, image: BlockImage | None = None) -> None:
        self._open_image = open_image
        self._packed = packed
        self._image = image

    @property
    def image(self) -> BlockImage:
        self._image = self._image or open_once(self._open_image, self._packed)
        return self._image

    @property
    def is_on_disk(self) -> bool:
        return self._packed.is_on_disk

    def read(self, start: int, count: int) -> bytes:
        return self.image.read(start, count)

    def end_of_padding(self, position: int) -> int:
        return self.image.end_of_padding(position)

    def __reduce__(self) -> tuple[object, ...]:
        return BlockStore, (self._open_image, self._packed)


class BlockWrapper(Wrapper):
    """The container of a `BlockImage`."""

    expands = True
    has_plain_copy = True
    patch_refusal = "it is a compressed image inside another file; take it out first"
    image_type: Callable[[Span], BlockImage]
    compress_command = "dolphin-tool convert -f rvz -c zstd -l 5 -b 131072 -i FILE -o modded.rvz"

    def open(self, span: Span) -> Opened:
        size = open_once(self.image_type, span).size
        return Opened(Layer(self, span.start, span.size, unpacked_size=size).open(span))

    def unpack(self, packed: Span, layer: Layer) -> Span:
        return Span(BlockStore(self.image_type, packed), 0, layer.unpacked_size, (*packed.layers, layer))

    def plain_copy(self, packed: Span, layer: Layer, patched: Span, name: str) -> PlainCopy:
        return plain_image(patched, name, self.compress_command)


def open_once(open_image: Callable[[Span], _Image], packed: Span) -> _Image:
    """An index takes long to read, so those of the last few files are kept until the file changes."""
    if packed.path is None:
        return open_image(packed)
    return cast(_Image, _open_file(open_image, packed.path, stamp_of(packed.path)))


def forget_open_images() -> None:
    _open_file.cache_clear()


@lru_cache(maxsize=2)
def _open_file(open_image: Callable[[Span], object], path: str, stamp: Stamp) -> object:
    return open_image(open_file(path))
