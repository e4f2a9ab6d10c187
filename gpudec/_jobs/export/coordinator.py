"""An export's first process names the textures and keeps the manifest, both in scan order; workers do the rest."""

import errno
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice
from typing import Generic, NamedTuple

from gpudec._backend.backend import failure_warning
from gpudec._backend.local_device import LocalDevice
from gpudec._backend.race import texels_that_repay_a_device
from gpudec._backend.shared_device import DeviceProcess
from gpudec._core.errors import Error, FileError, NotReadError, UnsupportedError
from gpudec._core.processes.workers import Call, LocalWorker, Result, Worker
from gpudec._jobs.export.messages import Committed, Part, Scanned, Staged, Totals
from gpudec._jobs.export.parts import PartCutter
from gpudec._jobs.export.planner import Planner
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.export.worker import ExportWorker, start_in_process
from gpudec._jobs.listener import Listener
from gpudec._jobs.pool import Pool
from gpudec._project.folder import is_empty, locked_for_export, remove_partials
from gpudec._project.manifest import Manifest
from gpudec._scan.listing.ledger import Tally
from gpudec._scan.members import nothing_in
from gpudec._scan.selection import Selection
from gpudec._scan.work_budget import WorkBudget

PARTS_THAT_REPAY_WORKERS = 3
_PARTS_FOR_EACH_WORKER = 3  # one at each step, so that it need not wait for this process or for a slower worker
FATAL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # every later file would fail as well


class _Step(NamedTuple, Generic[Result]):
    call: Call[Result]
    worker: LocalWorker | Worker
    ticket: int  # by which the worker knows what it holds
    large_source: str | None = None


class Export:
    def __init__(self, selection: Selection, settings: Settings, listener: Listener) -> None:
        self.totals = Totals()
        self._selection = selection
        self._settings = settings
        self._listener = listener
        self._device: LocalDevice | DeviceProcess | None = None
        self._texels_until_device = texels_that_repay_a_device()
        self._has_warned_of_shaders = False
        self._tally = listener.tally if selection.needed is None else Tally()  # or the listener's is complete already
        self._cutters_tally = Tally()
        self._roots = roots = selection.roots()
        self._cutter = PartCutter(
            selection.make_scanner(roots, self._cutters_tally, for_export=True), selection.wants_file
        )
        self._pool = Pool(settings.jobs)
        self._local: LocalWorker | None = None
        self._load: Counter[LocalWorker | Worker] = Counter()  # steps under way
        self._tickets = count()
        self._task_count = 0
        self._has_all_parts = False
        self._budgets: dict[str, WorkBudget] = {}  # of the large sources
        self._empty_files = {
            (root.path, member): None
            for root in roots
            if not root.is_folder and selection.wants_file(root.path)
            for member in root.members
        }
        # Each is in scan order.
        self._scanning: deque[_Step[Scanned]] = deque()
        self._staging: deque[_Step[Staged]] = deque()
        self._committing: deque[_Step[Committed]] = deque()

    def run(self) -> Totals:
        try:
            parts = self._start()
            with locked_for_export(self._settings.output), Manifest(self._settings.output) as manifest:
                self._export(parts, manifest)
        finally:
            self._pool.stop()
            if self._device:
                self._device.stop()
        return self.totals

    def _start(self) -> Iterator[Part]:
        """A device that was asked for opens while the workers start, and before the folder is touched."""
        settings, parts = self._settings, self._cutter.cut(self._roots)
        first_parts = list(islice(parts, PARTS_THAT_REPAY_WORKERS))
        may_use_device = settings.needs_shaders or (settings.backend == "auto" and settings.shaders_can_deflate)
        if self._pool.size == 1 or len(first_parts) < PARTS_THAT_REPAY_WORKERS:
            self._device = LocalDevice(settings.device) if may_use_device else None
            self._local = LocalWorker(ExportWorker(self._selection, settings, self._device))
        elif may_use_device:
            self._device = DeviceProcess(settings.device, self._pool.size)
        parts = chain(first_parts, parts)
        if self._device and settings.needs_shaders:
            self._device.start()
            self._hand_out(parts)
            self.totals.decoders.add(self._device.wait_until_open())
        return parts

    def _export(self, parts: Iterator[Part], manifest: Manifest) -> None:
        self._manifest = manifest
        self._planner = Planner(self._settings, manifest, self.totals)
        remove_partials(self._settings.output)
        self._was_folder_empty = is_empty(self._settings.output)
        try:
            self._run_parts(parts)
        except BaseException:
            self._pool.stop()
            remove_partials(self._settings.output)
            raise
        self._tally.add(self._cutters_tally)
        for path, member in self._empty_files if self._selection.picked is None else ():
            self._fail(nothing_in(path, member))
        if self._selection.is_whole:
            manifest.forget_failures_under(self._selection.paths)

    def _run_parts(self, parts: Iterator[Part]) -> None:
        while True:
            self._hand_out(parts)
            if self._has_all_parts and not self._scanning:
                self._listener.expect(self._task_count)
            if not (self._scanning or self._staging or self._committing):
                return
            if not self._advance():
                self._pool.wait()

    def _hand_out(self, parts: Iterator[Part]) -> None:
        most_parts = 1 if self._local else self._pool.size * _PARTS_FOR_EACH_WORKER
        while self._load.total() < most_parts:
            part = next(parts, None)
            if part is None:
                self._has_all_parts = True
                return
            if self._is_cut_off(part.large_source):
                continue
            worker, ticket = self._least_busy_worker(), next(self._tickets)
            self._load[worker] += 1
            self._scanning.append(
                _Step(worker.call(ExportWorker.scan, ticket, part), worker, ticket, part.large_source)
            )

    def _least_busy_worker(self) -> LocalWorker | Worker:
        if self._local:
            return self._local
        if len(self._pool.workers) < self._pool.size:
            channels = [self._device.worker_channels.pop()] if isinstance(self._device, DeviceProcess) else []
            return self._pool.start_worker(partial(start_in_process, self._selection, self._settings), *channels)
        return min(self._pool.workers, key=self._load.__getitem__)

    def _start_device_when_due(self, texels: int) -> None:
        """`auto` begins on the host. Its workers try the device once that is open, and never wait for it to be."""
        is_due = 0 < self._texels_until_device <= texels
        self._texels_until_device -= texels
        if is_due and self._device and not self._settings.needs_shaders:
            self._device.start()

    def _advance(self) -> bool:
        """Takes the next step that is due, latest stage first. False if all are waiting for a worker."""
        if self._committing and self._committing[0].call.is_done:
            self._report(self._committing.popleft())
        elif self._staging and self._staging[0].call.is_done:
            self._record(self._staging.popleft())
        elif self._scanning and self._scanning[0].call.is_done:
            self._name(self._scanning.popleft())
        else:
            return False
        return True

    def _name(self, step: _Step[Scanned]) -> None:
        scanned, worker = step.call.result, step.worker
        tasks = []
        if not self._is_cut_off(step.large_source):
            self._take_note(scanned, step.large_source)
            tasks = self._planner.plan(scanned.requests)
            self._task_count += len(tasks)
        staging = worker.call(ExportWorker.stage, step.ticket, tasks, self._was_folder_empty)
        self._staging.append(_Step(staging, worker, step.ticket))
        if scanned.has_more:
            ticket = next(self._tickets)
            self._load[worker] += 1
            call = worker.call(ExportWorker.scan_more, ticket, step.ticket)
            self._scanning.appendleft(_Step(call, worker, ticket, step.large_source))

    def _record(self, step: _Step[Staged]) -> None:
        """Records go in before their pictures appear, so that no picture is ever without one."""
        staged = step.call.result
        self._manifest.append(staged.new_lines, staged.replacing_lines)
        self._start_device_when_due(staged.texels)
        self._committing.append(_Step(step.worker.call(ExportWorker.commit, step.ticket), step.worker, step.ticket))

    def _report(self, step: _Step[Committed]) -> None:
        committed = step.call.result
        self._load[step.worker] -= 1
        self.totals.add(committed.totals)
        if committed.reached:
            self._listener.reached(*committed.reached)
        if committed.backend_failure and not self._has_warned_of_shaders:
            self._has_warned_of_shaders = True
            self._listener.warn(failure_warning(committed.backend_failure))
        for warning in committed.warnings:
            self._listener.warn(warning)
        for error, for_manifest in committed.failures:
            if isinstance(error, FileError) and error.errno in FATAL_ERRNOS:
                raise error
            self._listener.error(error)
            self._manifest.add_failure(for_manifest)

    def _take_note(self, scanned: Scanned, large_source: str | None) -> None:
        self._tally.add(scanned.tally)
        for source in scanned.sources:
            self._empty_files.pop(source, None)
        for error in scanned.errors:
            self._fail(error)
        if large_source and scanned.expanded:
            self._budgets.setdefault(large_source, WorkBudget(scanned.source_size))
            self._spend_budget(large_source, scanned.expanded)

    def _spend_budget(self, source: str, expanded: int) -> None:
        """Each part has the source's whole budget, so their sum is checked here."""
        try:
            self._budgets[source].spend_on_expansion(expanded)
        except UnsupportedError:
            self._fail(UnsupportedError("the file expands past the limit for its size; the rest is skipped", source))

    def _is_cut_off(self, source: str | None) -> bool:
        return source in self._budgets and not self._budgets[source].may_expand

    def _fail(self, error: Error) -> None:
        self.totals.not_read += isinstance(error, NotReadError)
        self._listener.error(error)
        self._manifest.add_failure(error)
