"""A worker's side of an export. For each part it scans, then stages the pictures, and then makes them appear."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gpudec._backend.shared_device import DeviceClient, ExportDevice
from gpudec._consoles.registry import emulators
from gpudec._core.errors import Error
from gpudec._core.processes.channel import Channel
from gpudec._core.processes.cores import CORES
from gpudec._core.processes.workers import expect_batches
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._jobs.export.messages import Committed, ExportTask, NameRequest, Part, Scanned, Staged, Subject
from gpudec._jobs.export.name_requests import NameRequester
from gpudec._jobs.export.new_records import RecordMaker
from gpudec._jobs.export.settings import Settings
from gpudec._project.places import Places
from gpudec._scan.banks import hint_at_banks
from gpudec._scan.context import Compressed, CompressedRun, Found, Unread
from gpudec._scan.listing.ledger import Tally
from gpudec._scan.scanner import Scanner
from gpudec._scan.selection import WHOLE, Selected, Selection
from gpudec._scan.work_budget import WorkBudget

if TYPE_CHECKING:
    from gpudec._jobs.export.encoder import Encoder
    from gpudec._jobs.export.staging import Staging

HELD_BYTES = 64 << 20
HELD_TEXTURES = 2048
_REQUESTS_AT_ONCE = 24  # their bytes are hashed while they are still in the cache


def start_in_process(selection: Selection, settings: Settings, to_device: Channel | None = None) -> object:
    CORES.count = 1
    expect_batches()
    return ExportWorker(selection, settings, DeviceClient(to_device) if to_device else None)


class _PartScan:
    def __init__(self, selection: Selection, scanner: Scanner, part: Part) -> None:
        self._budget: WorkBudget | None = None
        self._reported = 0
        self.file_sizes = part.file_sizes
        self.items = self._scan(selection, scanner, part)

    @property
    def source_size(self) -> int:
        return self._budget.source_size if self._budget else 0

    def newly_expanded(self) -> int:
        """How much of a large source's work budget has been spent since this was last asked."""
        spent = self._budget.spent_on_expansion if self._budget else 0
        news, self._reported = spent - self._reported, spent
        return news

    def _scan(self, selection: Selection, scanner: Scanner, part: Part) -> Iterator[Selected]:
        for root, found in part.found:
            for item in scanner.read_all(map(self._with_own_budget, found)):
                yield selection.judge(item, root)

    def _with_own_budget(self, found: Found) -> Found:
        """So that the result is the same whether or not the part came from another process."""
        if not isinstance(found, Unread | Compressed | CompressedRun):
            return found
        if self._budget is None:
            self._budget = WorkBudget(found.context.budget.source_size)
        return found.with_context(found.context.with_budget(self._budget))


class ExportWorker:
    """A ticket names what one call of `scan` or `scan_more` found, until that is committed."""

    def __init__(self, selection: Selection, settings: Settings, device: ExportDevice | None) -> None:
        self._selection = selection
        self._settings = settings
        self._device = device
        self._encoder: Encoder | None = None
        roots = selection.roots()
        self._roots_with_members = {root.path: root for root in roots if root.members != WHOLE}
        self._tally = Tally()
        self._scanner = selection.make_scanner(roots, self._tally, for_export=True)
        places = Places(settings.output)
        self._record_maker = RecordMaker(settings, places)
        self._name_requester = NameRequester(places, emulators().get(settings.format))
        self._unfinished: dict[int, _PartScan] = {}
        self._held: dict[int, tuple[list[Subject], list[NameRequest]]] = {}
        self._stagings: dict[int, Staging] = {}

    def scan(self, ticket: int, part: Part) -> Scanned:
        return self._collect(ticket, _PartScan(self._selection, self._scanner, part))

    def scan_more(self, ticket: int, previous_ticket: int) -> Scanned:
        return self._collect(ticket, self._unfinished.pop(previous_ticket))

    def stage(self, ticket: int, tasks: list[ExportTask], was_folder_empty: bool) -> Staged:
        from gpudec._jobs.export.encoder import Encoder
        from gpudec._jobs.export.staging import Staging

        self._encoder = self._encoder or Encoder(self._settings, self._device)
        subjects, requests = self._held.pop(ticket)
        numbers = [task.request_number for task in tasks]
        wanted = [
            self._record_maker.record(task, subjects[n], requests[n]) for task, n in zip(tasks, numbers, strict=True)
        ]
        self._stagings[ticket] = Staging(self._settings, self._encoder, was_folder_empty=was_folder_empty)
        textures = [subjects[n].texture for n in numbers]
        for texture in textures if self._selection.picked is None else ():
            hint_at_banks(texture, self._selection.palette_bank)
        return self._stagings[ticket].stage(tasks, textures, wanted)

    def commit(self, ticket: int) -> Committed:
        return self._stagings.pop(ticket).commit()

    def _collect(self, ticket: int, scan: _PartScan) -> Scanned:
        subjects: list[Subject] = []
        requests: list[NameRequest] = []
        errors: list[Error] = []
        sources: set[tuple[str, str]] = set()
        held, has_variants = 0, self._selection.has_variants
        for item, path, is_wanted in scan.items:
            source = source_and_member(item)[0]
            sources.add((source, ""))
            if root := self._roots_with_members.get(source):
                sources.update((source, member) for member in root.members_that_have(item))
            if isinstance(item, Error) and is_wanted:
                errors.append(item)
            elif isinstance(item, TextureRecord) and has_variants:
                try:
                    subjects += self._variants(item, path, is_wanted)
                except Error as error:
                    errors += [error] if is_wanted else []
            elif isinstance(item, TextureRecord):
                subjects.append(Subject(item, path, "", is_wanted))
            held += len(item.data) if isinstance(item, TextureRecord) else 0
            if len(subjects) >= len(requests) + _REQUESTS_AT_ONCE:
                requests += self._name_requester.requests(subjects[len(requests) :], scan.file_sizes)
            if held >= HELD_BYTES or len(subjects) >= HELD_TEXTURES:
                self._unfinished[ticket] = scan
                break
        requests += self._name_requester.requests(subjects[len(requests) :], scan.file_sizes)
        self._held[ticket] = subjects, requests
        has_more = ticket in self._unfinished
        return Scanned(requests, errors, sources, has_more, scan.newly_expanded(), scan.source_size, self._tally.take())

    def _variants(self, texture: TextureRecord, path: str, is_wanted: bool) -> list[Subject]:
        selection = self._selection
        if not (is_wanted or selection.each_palette):
            return [Subject(texture, path, "", False)]
        return [Subject(each, path, suffix, is_wanted) for each, suffix in selection.variants(texture)]
