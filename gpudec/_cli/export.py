import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._consoles.registry import emulators
from gpudec._core.cores import CORES
from gpudec._core.text import counted, printable
from gpudec._jobs.export.settings import Settings
from gpudec._pictures.formats import PICTURE_FORMATS

if TYPE_CHECKING:
    from gpudec._jobs.export.messages import Totals


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--format", choices=(*PICTURE_FORMATS, "pcsx2", "stored"), default="png", help="default: png")
    parser.add_argument("--stored-mips", action="store_true", help="do not extend a DDS or KTX2 chain down to 1x1")
    parser.add_argument("--mips", action="store_true", help="also write the lower levels, as NAME.mip1.png and on")
    parser.add_argument("--indexed", action="store_true", help="keep indices and palette where there are any")
    parser.add_argument("--unique", action="store_true", help="write identical textures once")
    parser.add_argument("--refresh", action="store_true", help="rewrite pictures that are out of date, unless edited")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist, edits included")
    parser.add_argument("--compression", choices=("fast", "small"), default="fast", help="of PNG (default: fast)")
    options.add_jobs(parser)
    options.add_selection(parser)


def run(arguments: Namespace, report: Report) -> None:
    if arguments.format == "stored":
        _export_stored(arguments, report)
        return
    started = time.perf_counter()
    from gpudec._core.workers import expect_batches
    from gpudec._jobs.export.job import Export

    emulator = emulators().get(arguments.format)
    settings = Settings(
        folder=arguments.output,
        format=arguments.format,
        alpha="raw" if emulator else arguments.alpha,
        mips=arguments.mips,
        indexed=arguments.indexed,
        stored_mips=arguments.stored_mips,
        compression=arguments.compression,
        unique=arguments.unique,
        overwrite=arguments.overwrite,
        refresh=arguments.refresh,
        backend=arguments.backend,
        device=arguments.device,
    )
    selection = options.read_selection(arguments, report)
    report.show_progress(selection.paths)
    expect_batches()
    export = Export(selection, settings, report, CORES.count)
    export.run()
    totals = export.totals
    if emulator:
        for reason, count in totals.skipped.most_common():
            report.warn(f"no {emulator.title} name for {counted(count, 'texture')}: {reason}")
    _warn_about_kept_pictures(totals, report)

    textures = totals.textures + totals.skipped.total()
    report.require_some(textures)
    counts, devices = _describe_counts(totals, report.failures), " and ".join(sorted(totals.decoders or {"numpy"}))
    report.summary(f"{counted(textures, 'texture')}: {counts} in {time.perf_counter() - started:.2f} s on {devices}")


def _export_stored(arguments: Namespace, report: Report) -> None:
    from gpudec._jobs.export.stored import StoredExport
    from gpudec._project.plain_files import PlainFiles

    options.check_backend(arguments)
    output = PlainFiles(arguments.output, arguments.overwrite)
    selection = options.read_selection(arguments, report)
    report.show_progress(selection.paths)
    export = StoredExport(selection, output, report, unique=arguments.unique)
    export.run()
    report.require_some(export.textures + export.palettes, "texture or palette")
    counts = report.counts_of_files(output) + ([counted(export.duplicates, "duplicate")] if export.duplicates else [])
    report.summary(
        f"{counted(export.textures, 'texture')} and {counted(export.palettes, 'palette')}: {', '.join(counts)}"
    )


def _warn_about_kept_pictures(totals: "Totals", report: Report) -> None:
    if totals.out_of_date:
        report.warn(
            f"{counted(totals.out_of_date, 'kept picture')} out of date: made from another source, palette, "
            "alpha mode or flag; --refresh rewrites those that you have not edited"
        )
    for name in totals.edited_and_out_of_date:
        report.warn(f"{printable(name)} is out of date, but was edited, so it is kept")
    report.warn_with_names(
        totals.unrecorded,
        "existing picture",
        "kept without a record, which `import` ignores; --overwrite replaces them",
    )
    if totals.still_duplicates:
        report.warn(
            f"{counted(totals.still_duplicates, 'duplicate')} not written, "
            "so that your edit of the shared picture still reaches them"
        )


def _describe_counts(totals: "Totals", failures: int) -> str:
    counts = [f"{counted(totals.written, 'file')} written"]
    if totals.kept:
        counts.append(f"{totals.kept:,} existing kept")
    if totals.duplicates:
        counts.append(counted(totals.duplicates, "duplicate"))
    if totals.skipped:
        counts.append(f"{totals.skipped.total():,} skipped")
    if failures:
        counts.append(f"{failures:,} failed")
    if totals.not_read:
        counts[-1] += f" ({totals.not_read:,} in a format that must be converted first)"
    return ", ".join(counts)
