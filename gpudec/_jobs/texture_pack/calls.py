"""Shares a pack's work out: a few textures at a time and in order, on other processes if there is enough to do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, cycle, groupby, islice
from typing import Any, TypeAlias, TypeVar

from gpudec._consoles.emulator import Emulator
from gpudec._core import fs
from gpudec._core.processes.workers import Call, LocalWorker, Worker
from gpudec._jobs.pool import Pool
from gpudec._jobs.texture_pack.pictures import PackWorker, Wanted

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Method: TypeAlias = Callable[[PackWorker, list[Wanted], Emulator], list[_Result]]

_RECORDS_IN_A_CALL = 128
_BYTES_IN_A_CALL = 8 << 20
_SOURCES_IN_A_CALL = 32
_CALLS_THAT_REPAY_WORKERS = 4


class PackWorkers:
    def __init__(self, make_worker: Callable[[], PackWorker], jobs: int | None) -> None:
        self._make_worker = make_worker
        self._pool = Pool(jobs)
        self._local = LocalWorker(make_worker())
        self._told: list[tuple[Callable[..., object], object]] = []

    def tell_all(self, method: Callable[[PackWorker, Any], object], argument: object) -> None:
        """Also those that start later."""
        self._told.append((method, argument))
        self._local.call(method, argument)
        for worker in self._pool.workers:
            worker.call(method, argument)

    def on_textures(
        self, method: _Method[_Result], wanted: Iterable[Wanted], emulator: Emulator
    ) -> Iterator[tuple[list[Wanted], list[_Result]]]:
        return self.map(_for_each_source, _cut_into_calls(wanted), method, emulator)

    def map(
        self, function: Callable[..., list[_Result]], parts: Iterable[list[_Item]], *arguments: object
    ) -> Iterator[tuple[list[_Item], list[_Result]]]:
        """`function` takes a worker, a part and the arguments."""
        parts = iter(parts)
        first_parts = list(islice(parts, _CALLS_THAT_REPAY_WORKERS))
        workers: Sequence[LocalWorker | Worker] = [self._local]
        if self._pool.size > 1 and len(first_parts) == _CALLS_THAT_REPAY_WORKERS:
            workers = self._pool.workers or [self._start_worker() for _ in range(self._pool.size)]
        under_way: deque[tuple[list[_Item], Call[list[_Result]]]] = deque()
        for part, worker in zip(chain(first_parts, parts), cycle(workers)):
            under_way.append((part, worker.call(function, part, *arguments)))
            while under_way and (under_way[0][1].is_done or len(under_way) > 2 * len(workers)):
                done, answer = under_way.popleft()
                yield done, self._pool.result_of(answer)
        for done, answer in under_way:
            yield done, self._pool.result_of(answer)

    def stop(self) -> None:
        self._pool.stop()

    def _start_worker(self) -> Worker:
        worker = self._pool.start_worker(self._make_worker)
        for method, argument in self._told:
            worker.call(method, argument)
        return worker


def _for_each_source(
    worker: PackWorker, wanted: list[Wanted], method: _Method[_Result], emulator: Emulator
) -> list[_Result]:
    by_source = groupby(wanted, lambda each: each.record["source"])
    return [result for _, part in by_source for result in method(worker, list(part), emulator)]


def _cut_into_calls(wanted: Iterable[Wanted]) -> Iterator[list[Wanted]]:
    call: list[Wanted] = []
    size, sources = 0, set()
    for (source, _), same_texture in groupby(wanted, lambda each: (each.record["source"], each.record["member"])):
        sources.add(source)
        for each in same_texture:
            call.append(each)
            size += fs.getsize(each.picture) if each.picture else each.record["width"] * each.record["height"]
        if len(call) >= _RECORDS_IN_A_CALL or size >= _BYTES_IN_A_CALL or len(sources) >= _SOURCES_IN_A_CALL:
            yield call
            call, size, sources = [], 0, set()
    if call:
        yield call
