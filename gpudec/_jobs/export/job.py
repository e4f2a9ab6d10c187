"""`export`, and what it tells of its result."""

import time

from gpudec._consoles.registry import emulators
from gpudec._core.errors import ArgumentError
from gpudec._core.text import counted, printable
from gpudec._jobs.export.coordinator import Export
from gpudec._jobs.export.messages import Totals
from gpudec._jobs.export.narrowing import is_worth_narrowing, narrowed
from gpudec._jobs.export.settings import Settings
from gpudec._jobs.export.stored import StoredExport
from gpudec._jobs.listener import Counts, Listener, describe_counts
from gpudec._pictures.formats import PICTURE_FORMATS
from gpudec._scan.selection import Selection


def export(selection: Selection, settings: Settings, listener: Listener) -> Counts:
    if settings.flip and settings.format not in PICTURE_FORMATS:
        raise ArgumentError(f"--flip is for pictures to edit, and does not go with --format {settings.format}")
    listener.begin(selection.paths)
    if settings.format == "stored":
        return StoredExport(selection, settings, listener).run()
    started, emulator = time.perf_counter(), emulators().get(settings.format)
    if is_worth_narrowing(selection):
        selection = narrowed(selection, listener)
    totals = Export(selection, settings._replace(alpha="raw") if emulator else settings, listener).run()
    if emulator:
        for reason, count in totals.skipped.most_common():
            listener.warn(f"no {emulator.title} name for {counted(count, 'texture')}: {reason}")
    _warn_about_kept_pictures(totals, listener)

    skipped, duplicates = totals.skipped.total(), totals.duplicates
    listener.require_some(totals.textures + skipped)
    counts = describe_counts(
        totals.written, kept=totals.kept, duplicates=duplicates, skipped=skipped, failed=listener.failures
    )
    if totals.not_read:
        counts += f" ({totals.not_read:,} in a format that must be converted first)"
    seconds, devices = time.perf_counter() - started, " and ".join(sorted(totals.decoders or {"numpy"}))
    listener.tell_summary(f"{counted(totals.textures + skipped, 'texture')}: {counts} in {seconds:.2f} s on {devices}")
    return Counts(totals.written, totals.kept, skipped + duplicates)


def _warn_about_kept_pictures(totals: Totals, listener: Listener) -> None:
    if totals.out_of_date:
        listener.warn(
            f"{counted(totals.out_of_date, 'kept picture')} out of date: made from another source, palette, "
            "alpha mode or flag; --refresh rewrites those that you have not edited"
        )
    for name in totals.edited_and_out_of_date:
        listener.warn(f"{printable(name)} is out of date, but was edited, so it is kept")
    listener.warn_with_names(
        totals.unrecorded,
        "existing picture",
        "kept without a record, which `import` ignores; --overwrite replaces them",
    )
    if totals.still_duplicates:
        listener.warn(
            f"{counted(totals.still_duplicates, 'duplicate')} not written, "
            "so that your edit of the shared picture still reaches them"
        )
