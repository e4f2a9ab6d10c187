"""A texture pack for an emulator, from an export's pictures. Workers make the files; this process writes them."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, cycle, groupby, islice
from typing import NamedTuple, TypeAlias, TypeVar

from gpudec._consoles.emulator import Emulator
from gpudec._consoles.registry import emulators
from gpudec._core import files, fs
from gpudec._core.errors import ArgumentError, Error
from gpudec._core.processes.workers import Call, LocalWorker, Worker
from gpudec._core.text import counted, printable
from gpudec._edit.editors import OLD_ALPHA_KEPT
from gpudec._jobs.listener import Counts, Listener, describe_counts
from gpudec._jobs.pool import Pool
from gpudec._jobs.texture_pack.pictures import OldAlphaKept, Packed, PackWorker, Result, Skipped, Unedited, Wanted
from gpudec._project import records
from gpudec._project.edits import ChangedPicture, ExportedFolder
from gpudec._project.folder import list_tree, locked, locked_for_export, remove_partials
from gpudec._project.manifest import current_records
from gpudec._project.originals import check_given_paths
from gpudec._project.plain_files import KEPT_THOUGH_DIFFERENT, PlainFiles

_Result = TypeVar("_Result")
_Method: TypeAlias = Callable[[PackWorker, list[Wanted], Emulator], list[_Result]]

_RECORDS_IN_A_CALL = 128
_BYTES_IN_A_CALL = 8 << 20
_SOURCES_IN_A_CALL = 32
_CALLS_THAT_REPAY_WORKERS = 4


class PackSettings(NamedTuple):
    output: str  # the folder
    emulator: str
    all: bool = False
    texa: str | None = None
    dumps: str | None = None
    overwrite: bool = False
    source: Sequence[str] = ()
    jobs: int | None = None


def pack(folder: str, settings: PackSettings, listener: Listener) -> Counts:
    emulator = emulators()[settings.emulator]
    if settings.texa is not None:
        emulator = emulator.with_setting(settings.texa)
    if files.is_same_file(folder, settings.output):
        raise ArgumentError("is the export's own folder; choose another for the pack", settings.output)
    check_given_paths(settings.source)
    dumps = _read_dumps(settings.dumps, emulator) if settings.dumps else frozenset()
    with locked(folder):
        exported = ExportedFolder(folder)
        listener.warn_with_names(exported.missing, "picture", "missing")
        listener.warn_with_names(exported.unrecorded, "picture", "with no record, and so not packed")
        listener.begin(list(exported.sources if settings.all else exported.changed))
        with locked_for_export(settings.output):
            return _TexturePack(exported, settings, emulator, dumps, listener).run()


def _read_dumps(folder: str, emulator: Emulator) -> frozenset[str]:
    if not fs.isdir(folder):
        raise Error("--dumps: there is no such folder", folder)
    names = frozenset(filter(None, map(emulator.as_file_name, list_tree(folder))))
    if not names:
        raise Error(f"--dumps: no file there is named as {emulator.title} names its dumps", folder)
    return names


class _TexturePack:
    def __init__(
        self,
        exported: ExportedFolder,
        settings: PackSettings,
        emulator: Emulator,
        dumps: frozenset[str],
        listener: Listener,
    ) -> None:
        self._exported = exported
        self._settings = settings
        self._emulator = emulator
        self._dumps = dumps
        self._listener = listener
        self._output = PlainFiles(settings.output, settings.overwrite)
        self._pictures = self._duplicates = 0
        self._edited_keys: set[str] = set()
        self._with_old_alpha: dict[str, None] = {}
        self._skipped: Counter[str] = Counter()
        self._matched_dumps: set[str] = set()
        self._owners: dict[str, tuple[str, str | None]] = {}  # by name: the hash of its file, and its picture
        self._reported: set[str] = set()
        self._pool = Pool(settings.jobs)
        self._make_worker = partial(PackWorker, exported.folder, settings.source, dumps)

    def run(self) -> Counts:
        """Edits go first, as an unedited copy of a texture has the same names."""
        changed = [
            Wanted(*picture) for pictures in self._exported.changed.values() for picture in _by_texture(pictures)
        ]
        self._edited_keys = {records.key(each.record) for each in changed}
        remove_partials(self._output.folder)
        self._listener.expect(self._exported.texture_count if self._settings.all else len(changed))
        try:
            if self._dumps:
                self._learn_from_dumps()
            self._pack_all(changed)
            if self._settings.all:
                self._pack_all(each for each in self._everything() if records.key(each.record) not in self._edited_keys)
        finally:
            self._pool.stop()
        self._tell_result()
        return Counts(self._output.written, self._output.kept, self._skipped.total())

    def _pack_all(self, wanted: Iterable[Wanted]) -> None:
        for call, results in self._map(PackWorker.pack, wanted):
            for result in results:
                self._take(result)
            postponed = sum(isinstance(result, Unedited) for result in results) if self._settings.all else 0
            self._listener.reached(call[-1].record["source"], call[-1].record.get("offset") or 0, len(call) - postponed)

    def _tell_result(self) -> None:
        emulator, output, listener = self._emulator, self._output, self._listener
        for reason, count in self._skipped.most_common():
            listener.warn(f"no {emulator.title} name for {counted(count, 'texture')}: {reason}")
        if not (self._settings.all or self._pictures or self._skipped or listener.failures):
            listener.warn("no picture has been edited; --all packs every one")
        listener.warn_with_names(list(self._with_old_alpha), "picture", f"with {OLD_ALPHA_KEPT}")
        listener.warn_with_names(output.differing, "existing file", KEPT_THOUGH_DIFFERENT)
        if self._dumps:
            listener.tell(f"{len(self._matched_dumps):,} of {counted(len(self._dumps), 'dump')} matched")
        setting = f", with TEXA {emulator.setting}" if emulator.setting else ""
        counts = describe_counts(
            output.written,
            kept=output.kept,
            duplicates=self._duplicates,
            skipped=self._skipped.total(),
            failed=listener.failures,
        )
        listener.tell(f"{counted(self._pictures, 'picture')} for {emulator.title}{setting}: {counts}")

    def _everything(self) -> Iterator[Wanted]:
        for record in current_records(self._exported.folder):
            if record["kind"] not in records.UNWRITTEN and not record.get("salvaged"):
                yield Wanted(record, None, record["alpha"])

    def _learn_from_dumps(self) -> None:
        """The setting that most of them show becomes the pack's. Those that a name states are more complete."""
        votes = Counter(self._emulator.settings_in(sorted(self._dumps)))
        if votes and self._settings.texa is None:
            self._emulator = self._emulator.with_setting(votes.most_common(1)[0][0])
        shown: Counter[str] = Counter()
        for call, matches in self._map(PackWorker.match_dumps, self._everything()):
            self._matched_dumps.update(name for name, _ in matches)
            shown.update(setting for _, setting in matches if setting)
            self._listener.reached(call[-1].record["source"], 0, 0)
        if shown and self._settings.texa is None:
            self._emulator = self._emulator.with_setting(shown.most_common(1)[0][0])

    def _take(self, result: Result) -> None:
        if isinstance(result, Skipped):
            self._skipped[result.reason] += 1
        elif isinstance(result, Unedited):
            self._edited_keys.discard(result.key)
        elif isinstance(result, OldAlphaKept):
            self._with_old_alpha[result.picture] = None
        elif isinstance(result, Error):
            if str(result) not in self._reported:
                self._reported.add(str(result))
                self._listener.error(result)
        else:
            self._write(result)

    def _write(self, packed: Packed) -> None:
        if packed.names[0] in self._owners:
            self._duplicates += 1
        else:
            self._pictures += 1
        own = records.hash_of_bytes(packed.data), packed.picture
        for number, name in enumerate(packed.names):
            owner = self._owners.setdefault(name, own)
            if owner is own:
                self._output.write(name, packed.data)
            elif number == 0 and owner[0] != own[0] and owner[1] and packed.picture:
                pictures = f"{printable(owner[1])} and {printable(packed.picture)}"
                self._listener.warn(f"{pictures} are different edits of one texture; the first is packed")

    def _map(self, method: _Method[_Result], wanted: Iterable[Wanted]) -> Iterator[tuple[list[Wanted], list[_Result]]]:
        """A few at a time and in order, on other processes if there is enough to do."""
        calls = _cut_into_calls(wanted)
        first_calls = list(islice(calls, _CALLS_THAT_REPAY_WORKERS))
        workers: Sequence[LocalWorker | Worker] = [LocalWorker(self._make_worker())]
        if self._pool.size > 1 and len(first_calls) == _CALLS_THAT_REPAY_WORKERS:
            workers = self._pool.workers or [self._pool.start_worker(self._make_worker) for _ in range(self._pool.size)]
        under_way: deque[tuple[list[Wanted], Call[list[_Result]]]] = deque()
        for call, worker in zip(chain(first_calls, calls), cycle(workers)):
            under_way.append((call, worker.call(_for_each_source, method, call, self._emulator)))
            while under_way and (under_way[0][1].is_done or len(under_way) > 2 * len(workers)):
                done, answer = under_way.popleft()
                yield done, self._pool.result_of(answer)
        for done, answer in under_way:
            yield done, self._pool.result_of(answer)


def _for_each_source(
    worker: PackWorker, method: _Method[_Result], wanted: list[Wanted], emulator: Emulator
) -> list[_Result]:
    by_source = groupby(wanted, lambda each: each.record["source"])
    return [result for _, part in by_source for result in method(worker, list(part), emulator)]


def _by_texture(pictures: Sequence[ChangedPicture]) -> Iterator[ChangedPicture]:
    """Those of one source, with each texture's together."""
    by_member = defaultdict(list)
    for picture in pictures:
        by_member[picture.record["member"]].append(picture)
    return chain.from_iterable(by_member.values())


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
