"""A texture pack for an emulator, from an export's pictures. Workers make the files; this process writes them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from gpudec._consoles.emulator import Emulator
from gpudec._core import fs
from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._core.workers import Call
from gpudec._jobs.export.job import Listener
from gpudec._jobs.pool import Pool
from gpudec._jobs.texture_pack.pictures import Packed, PackWorker, Skipped, Wanted
from gpudec._project import records
from gpudec._project.edits import ExportedFolder
from gpudec._project.folder import remove_partials
from gpudec._project.manifest import current_records
from gpudec._project.plain_files import PlainFiles

_Result = TypeVar("_Result")

_MOST_AT_ONCE = 128  # records in a part, which are of one source
_BYTES_AT_ONCE = 8 << 20
_PARTS_IN_A_CALL = 32
_CALLS_THAT_REPAY_WORKERS = 4


class PackSettings(NamedTuple):
    emulator: Emulator
    is_setting_given: bool
    dumps: frozenset[str]
    sources: Sequence[str]
    wants_all: bool
    jobs: int


class TexturePack:
    def __init__(
        self, exported: ExportedFolder, settings: PackSettings, output: PlainFiles, listener: Listener
    ) -> None:
        self.emulator = settings.emulator
        self.pictures = 0
        self.skipped: Counter[str] = Counter()
        self.matched_dumps: set[str] = set()

        self._exported = exported
        self._settings = settings
        self._output = output
        self._listener = listener
        self._owners: dict[str, tuple[str, str | None]] = {}  # by name: the hash of its file, and its picture
        self._reported: set[str] = set()
        self._pool = Pool(settings.jobs)
        self._make_worker = partial(
            PackWorker, exported.folder, settings.sources, settings.dumps, wants_all=settings.wants_all
        )

    def run(self) -> None:
        """Edits go first, as an unedited copy of a texture has the same names."""
        changed = [Wanted(*picture) for pictures in self._exported.changed.values() for picture in pictures]
        changed_keys = {records.key(each.record) for each in changed}
        unchanged = (each for each in self._everything() if records.key(each.record) not in changed_keys)
        remove_partials(self._output.folder)
        try:
            if self._settings.dumps:
                self._learn_from_dumps()
            for result in self._map(PackWorker.pack, chain(changed, unchanged if self._settings.wants_all else ())):
                self._take(result)
        finally:
            self._pool.stop()

    def _everything(self) -> Iterator[Wanted]:
        for record in current_records(self._exported.folder):
            if record["kind"] not in records.UNWRITTEN and not record.get("salvaged"):
                yield Wanted(record, None, record["alpha"])

    def _learn_from_dumps(self) -> None:
        """The setting that most of them show becomes the pack's. Those that a name states are more complete."""
        votes = Counter(self.emulator.settings_in(sorted(self._settings.dumps)))
        if votes and not self._settings.is_setting_given:
            self.emulator = self.emulator.with_setting(votes.most_common(1)[0][0])
        shown: Counter[str] = Counter()
        for name, setting in self._map(PackWorker.match_dumps, self._everything()):
            self.matched_dumps.add(name)
            shown.update([setting] if setting else [])
        if shown and not self._settings.is_setting_given:
            self.emulator = self.emulator.with_setting(shown.most_common(1)[0][0])

    def _take(self, result: Packed | Skipped | Error) -> None:
        if isinstance(result, Skipped):
            self.skipped[result.reason] += 1
        elif isinstance(result, Error):
            if str(result) not in self._reported:
                self._reported.add(str(result))
                self._listener.error(result)
        else:
            self._write(result)

    def _write(self, packed: Packed) -> None:
        self.pictures += 1
        own = records.hash_of_bytes(packed.data), packed.picture
        for number, name in enumerate(packed.names):
            owner = self._owners.setdefault(name, own)
            if owner is own:
                self._output.write(name, packed.data)
            elif number == 0 and owner[0] != own[0] and owner[1] and packed.picture:
                pictures = f"{printable(owner[1])} and {printable(packed.picture)}"
                self._listener.warn(f"{pictures} are different edits of one texture; the first is packed")

    def _map(
        self, method: Callable[[PackWorker, list[Wanted], Emulator], list[_Result]], wanted: Iterable[Wanted]
    ) -> Iterator[_Result]:
        """In order, and on other processes if there is enough to do."""
        calls = _cut(wanted)
        first_calls = list(islice(calls, _CALLS_THAT_REPAY_WORKERS))
        if self._pool.size == 1 or len(first_calls) < _CALLS_THAT_REPAY_WORKERS:
            worker = self._make_worker()
            for parts in chain(first_calls, calls):
                yield from self._noting(parts, _each_part(worker, method, parts, self.emulator))
            return
        while len(self._pool.workers) < self._pool.size:
            self._pool.start_worker(self._make_worker)
        under_way: deque[tuple[list[list[Wanted]], Call[list[_Result]]]] = deque()
        for number, parts in enumerate(chain(first_calls, calls, [[]])):
            if parts:
                helper = self._pool.workers[number % self._pool.size]
                under_way.append((parts, helper.call(_each_part, method, parts, self.emulator)))
            while len(under_way) > (2 * self._pool.size if parts else 0):
                done, call = under_way.popleft()
                while not call.is_done:
                    self._pool.wait()
                yield from self._noting(done, call.result)

    def _noting(self, parts: list[list[Wanted]], results: list[_Result]) -> list[_Result]:
        last = parts[-1][-1].record
        self._listener.reached(last["source"], last.get("offset") or 0, sum(map(len, parts)))
        return results


def _each_part(
    worker: PackWorker,
    method: Callable[[PackWorker, list[Wanted], Emulator], list[_Result]],
    parts: list[list[Wanted]],
    emulator: Emulator,
) -> list[_Result]:
    return [result for part in parts for result in method(worker, part, emulator)]


def _cut(wanted: Iterable[Wanted]) -> Iterator[list[list[Wanted]]]:
    """Into calls, of parts that each have one source."""
    parts: list[list[Wanted]] = []
    count = size = 0
    for each in wanted:
        if not parts or parts[-1][0].record["source"] != each.record["source"]:
            parts.append([])
        parts[-1].append(each)
        count += 1
        size += fs.getsize(each.picture) if each.picture else each.record["width"] * each.record["height"]
        if count >= _MOST_AT_ONCE or size >= _BYTES_AT_ONCE or len(parts) >= _PARTS_IN_A_CALL:
            yield parts
            parts, count, size = [], 0, 0
    if parts:
        yield parts
