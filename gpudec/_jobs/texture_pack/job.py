"""A texture pack for an emulator, from an export's pictures. Workers make the files; this process writes them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

from gpudec._consoles.emulator import Emulator
from gpudec._consoles.registry import emulators
from gpudec._core import files, fs
from gpudec._core.errors import ArgumentError, Error
from gpudec._core.text import counted, printable
from gpudec._edit.editors import OLD_ALPHA_KEPT
from gpudec._jobs.listener import Counts, Listener, describe_counts
from gpudec._jobs.texture_pack.calls import PackWorkers
from gpudec._jobs.texture_pack.dump_index import DumpIndex, Fingerprint
from gpudec._jobs.texture_pack.dumps import DumpTarget, Verdicts, fingerprints_of, list_dumps
from gpudec._jobs.texture_pack.output import PackFolder
from gpudec._jobs.texture_pack.pictures import (
    ForAnyPalette,
    NameMatch,
    OldAlphaKept,
    Packed,
    PackWorker,
    Result,
    Skipped,
    Unedited,
    Wanted,
)
from gpudec._jobs.texture_pack.upscaled import match_upscaled
from gpudec._project import records
from gpudec._project.edits import ChangedPicture, ExportedFolder
from gpudec._project.folder import locked, locked_for_export, remove_partials
from gpudec._project.manifest import current_records
from gpudec._project.originals import check_given_paths
from gpudec._project.plain_files import KEPT_THOUGH_DIFFERENT

_DUMPS_IN_A_CALL = 64


class PackSettings(NamedTuple):
    output: str  # the folder
    emulator: str
    all: bool = False
    texa: str | None = None
    dumps: str | None = None
    overwrite: bool = False
    source: Sequence[str] = ()
    jobs: int | None = None
    from_dir: str | None = None
    format: Literal["png", "dds"] = "png"
    dry_run: bool = False


def pack(folder: str, settings: PackSettings, listener: Listener) -> Counts:
    emulator = emulators()[settings.emulator]
    if settings.texa is not None:
        emulator = emulator.with_setting(settings.texa)
    if settings.format == "dds" and not emulator.loads_dds:
        raise ArgumentError(
            f"{emulator.title} cannot load DDS; leave out --format, and it makes the mips of a PNG itself"
        )
    for own_folder, what in ((folder, "the export"), (settings.dumps, "the dumps"), (settings.from_dir, "--from")):
        if own_folder and files.is_same_file(own_folder, settings.output):
            raise ArgumentError(f"is the folder of {what}; choose another for the pack", settings.output)
    check_given_paths(settings.source)
    dumps = list_dumps(settings.dumps, emulator) if settings.dumps else {}
    with locked(folder):
        exported = _read_export(folder, settings.from_dir, listener)
        listener.begin(list(exported.sources if settings.all else exported.changed))
        with nullcontext() if settings.dry_run else locked_for_export(settings.output):
            return _TexturePack(exported, settings, emulator, dumps, listener).run()


def _read_export(folder: str, from_dir: str | None, listener: Listener) -> ExportedFolder:
    upscaled = match_upscaled(from_dir, folder) if from_dir else None
    exported = ExportedFolder(folder, upscaled and upscaled.paths)
    unrecorded = exported.unrecorded
    if upscaled and from_dir:
        listener.warn_with_names(
            upscaled.unmatched, "file", "in --from that no exported picture fits by name and aspect"
        )
        listener.warn_with_names(
            upscaled.ambiguous, "file", "in --from refused, as several pictures fit; keep their folders"
        )
        listener.warn_with_names(
            upscaled.repeated, "file", "in --from left out, as an earlier one is of the same picture"
        )
        inside, real_folder = os.path.join(fs.realpath(from_dir), ""), fs.realpath(folder)
        unrecorded = [name for name in unrecorded if not os.path.normpath(f"{real_folder}/{name}").startswith(inside)]
    listener.warn_with_names(exported.missing, "picture", "missing")
    listener.warn_with_names(unrecorded, "picture", "with no record, and so not packed")
    return exported


class _TexturePack:
    def __init__(
        self,
        exported: ExportedFolder,
        settings: PackSettings,
        emulator: Emulator,
        dumps: dict[str, str],
        listener: Listener,
    ) -> None:
        self._exported = exported
        self._settings = settings
        self._emulator = emulator
        self._dumps = dumps
        self._listener = listener
        self._suffix = f".{settings.format}"
        self._output = PackFolder(settings.output, emulator, overwrite=settings.overwrite, is_dry_run=settings.dry_run)
        self._pictures = self._duplicates = 0
        self._edited_keys: set[str] = set()
        self._with_old_alpha: dict[str, None] = {}
        self._for_any_palette: dict[str, None] = {}
        self._skipped: Counter[str] = Counter()
        self._matched_by_name: set[str] = set()
        self._verdicts = Verdicts()
        self._targets: dict[tuple[str, str], list[DumpTarget]] = {}
        self._owners: dict[str, tuple[str, str | None]] = {}  # by name: the hash of its file, and its picture
        self._reported: set[str] = set()
        make_worker = partial(PackWorker, exported.folder, settings.source, frozenset(dumps), self._suffix)
        self._workers = PackWorkers(make_worker, settings.jobs)

    def run(self) -> Counts:
        """Edits go first, as an unedited copy of a texture has the same names."""
        changed = [Wanted(*picture) for each in self._exported.changed.values() for picture in _by_texture(each)]
        self._edited_keys = {records.key(each.record) for each in changed}
        if not self._settings.dry_run:
            remove_partials(self._settings.output)
        self._listener.expect(self._exported.texture_count if self._settings.all else len(changed))
        try:
            if self._dumps:
                self._match_dumps()
            if self._settings.all or any(map(_may_have_a_weak_name, changed)):
                self._find_shared_names()
            self._pack_all(changed)
            if self._settings.all:
                self._pack_all(each for each in self._everything() if records.key(each.record) not in self._edited_keys)
        finally:
            self._workers.stop()
        self._tell_result()
        return Counts(self._output.written, self._output.kept + self._output.unchanged, self._skipped.total())

    def _pack_all(self, wanted: Iterable[Wanted]) -> None:
        with_dumps = (
            each._replace(dumps=self._targets.get((each.record["source"], each.record["member"]), ()))
            for each in wanted
        )
        for call, results in self._workers.on_textures(PackWorker.pack, with_dumps, self._emulator):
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
        listener.warn_with_names(
            list(self._for_any_palette), "picture", "exported grey, whose colours will replace those of every palette"
        )
        listener.warn_with_names(output.differing, "existing file", KEPT_THOUGH_DIFFERENT)
        if self._dumps:
            self._tell_of_dumps()
        setting = f", with TEXA {emulator.setting}" if emulator.setting else ""
        counts = describe_counts(
            output.written,
            unchanged=output.unchanged,
            kept=output.kept,
            duplicates=self._duplicates,
            skipped=self._skipped.total(),
            failed=listener.failures,
            is_dry_run=self._settings.dry_run,
        )
        listener.tell(f"{counted(self._pictures, 'picture')} for {emulator.title}{setting}: {counts}")

    def _tell_of_dumps(self) -> None:
        by_pixels = self._verdicts.matched
        for name, path in self._dumps.items():
            if name not in self._matched_by_name and name not in by_pixels:
                why = "fits several different textures" if name in self._verdicts.ambiguous else "matches nothing"
                self._listener.tell(f"{printable(path)} {why}")
        matched = len(self._matched_by_name) + len(by_pixels)
        line = f"{matched:,} of {counted(len(self._dumps), 'dump')} matched"
        self._listener.tell(f"{line}, {len(by_pixels):,} of those only by their pixels" if by_pixels else line)

    def _everything(self) -> Iterator[Wanted]:
        for record in current_records(self._exported.folder):
            if record["kind"] not in records.UNWRITTEN and not record.get("salvaged"):
                yield Wanted(record, None, record["alpha"])

    def _match_dumps(self) -> None:
        """The setting that most of them show becomes the pack's. Those that a name states are more complete."""
        self._take_commonest_setting(Counter(self._emulator.settings_in(sorted(self._dumps))))
        self._workers.tell_all(PackWorker.look_for, self._index_of_dumps())
        shown: Counter[str] = Counter()
        for call, matches in self._workers.on_textures(PackWorker.match_dumps, self._everything(), self._emulator):
            for match in matches:
                if isinstance(match, NameMatch):
                    self._matched_by_name.add(match.name)
                    shown.update(filter(None, [match.setting]))
                else:
                    self._verdicts.add(*match)
            self._listener.reached(call[-1].record["source"], 0, 0)
        self._take_commonest_setting(shown)
        self._verdicts.forget(self._matched_by_name)
        self._targets = self._verdicts.targets(self._dumps)

    def _take_commonest_setting(self, votes: Counter[str]) -> None:
        if votes and self._settings.texa is None:
            self._emulator = self._emulator.with_setting(votes.most_common(1)[0][0])

    def _index_of_dumps(self) -> DumpIndex:
        shapes, dumps = self._exported.shapes, list(self._dumps.items())
        sizes = {(max(width >> n, 1), max(height >> n, 1)) for width, height, count in shapes for n in range(count)}
        parts = (dumps[start : start + _DUMPS_IN_A_CALL] for start in range(0, len(dumps), _DUMPS_IN_A_CALL))
        return DumpIndex(
            chain.from_iterable(made for _, made in self._workers.map(_fingerprints, parts, self._emulator, sizes))
        )

    def _find_shared_names(self) -> None:
        contents = defaultdict(set)
        wanted = filter(_may_have_a_weak_name, self._everything())
        for _, names in self._workers.on_textures(PackWorker.weak_names, wanted, self._emulator):
            for name, content_hash in names:
                contents[name].add(content_hash)
        self._workers.tell_all(PackWorker.avoid, frozenset(name for name in contents if len(contents[name]) > 1))

    def _take(self, result: Result) -> None:
        if isinstance(result, Skipped):
            self._skipped[result.reason] += 1
        elif isinstance(result, Unedited):
            self._edited_keys.discard(result.key)
        elif isinstance(result, OldAlphaKept):
            self._with_old_alpha[result.picture] = None
        elif isinstance(result, ForAnyPalette):
            self._for_any_palette[result.picture] = None
        elif isinstance(result, Error):
            if str(result) not in self._reported:
                self._reported.add(str(result))
                self._listener.error(result)
        else:
            self._write(result)

    def _write(self, packed: Packed) -> None:
        if packed.is_first and packed.names[0] in self._owners:
            self._duplicates += 1
        elif packed.is_first:
            self._pictures += 1
        own = records.hash_of_bytes(packed.levels[0]), packed.picture
        for number, name in enumerate(packed.names):
            owner = self._owners.setdefault(name, own)
            if owner is own:
                if paths := self._output.write(name, self._suffix, packed.levels):
                    self._listener.writes(paths, sum(map(len, packed.levels)))
            elif number == 0 and owner[0] != own[0] and owner[1] and packed.picture:
                pictures = f"{printable(owner[1])} and {printable(packed.picture)}"
                self._listener.warn(f"{pictures} are different edits of one texture; the first is packed")


def _fingerprints(
    worker: PackWorker, dumps: list[tuple[str, str]], emulator: Emulator, sizes: set[tuple[int, int]]
) -> list[Fingerprint]:
    return fingerprints_of(dumps, emulator, sizes)


def _may_have_a_weak_name(wanted: Wanted) -> bool:
    return "_vq_" in str(wanted.record.get("format"))


def _by_texture(pictures: Sequence[ChangedPicture]) -> Iterator[ChangedPicture]:
    """Those of one source, with each texture's together."""
    by_member = defaultdict(list)
    for picture in pictures:
        by_member[picture.record["member"]].append(picture)
    return chain.from_iterable(by_member.values())
