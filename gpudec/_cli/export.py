import os
import time
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model.text import counted

HELP = "write textures as pictures"
_MOST_JOBS = 256
_MOST_DEFAULT_JOBS = 16  # the one process that scans cannot feed more


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--format", choices=("png", "dds", "ktx2", "pcsx2"), default="png", help="default: png")
    parser.add_argument("--stored-mips", action="store_true", help="do not extend a DDS or KTX2 chain down to 1x1")
    parser.add_argument("--mips", action="store_true", help="also write the lower levels, as NAME.mip1.png and on")
    parser.add_argument("--indexed", action="store_true", help="keep indices and palette where there are any")
    parser.add_argument("--unique", action="store_true", help="write identical textures once")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist, edits included")
    parser.add_argument("--compression", choices=("fast", "small"), default="fast", help="of PNG (default: fast)")
    parser.add_argument(
        "-j", "--jobs", type=options.number(1, _MOST_JOBS), metavar="N", help="processes (default: one a core)"
    )
    options.add_selection(parser)


def run(arguments: Namespace, report: Report) -> None:
    started = time.perf_counter()
    from gpudec._decoder import Decoder
    from gpudec._export.bulk import Export
    from gpudec._export.plan import Settings

    settings = Settings(arguments.output, **{name: getattr(arguments, name) for name in Settings._fields[1:]})
    if settings.format == "pcsx2":
        settings = settings._replace(alpha="raw")
    with Decoder(arguments.backend, device=arguments.device) as decoder:
        selection = options.selection(arguments, report, decoder._expand)
        report.show_progress(selection.paths)
        export = Export(selection, settings, decoder, report, arguments.jobs or _cores())
        export.run()
        devices = sorted(export.totals.devices) or [decoder._backend.in_use]
        expander = decoder._backend.expander_in_use
    totals = export.totals
    for reason, count in totals.skipped.most_common():
        report.warn(f"no PCSX2 name for {counted(count, 'texture')}: {reason}")
    report.require_some(textures := totals.textures + totals.skipped.total())
    counts = [f"{counted(totals.written, 'file')} written"]
    counts += [f"{totals.kept:,} existing kept"] * bool(totals.kept)
    counts += [counted(totals.duplicates, "duplicate")] * bool(totals.duplicates)
    counts += [f"{totals.skipped.total():,} skipped"] * bool(totals.skipped)
    counts += [f"{report.failures:,} failed"] * bool(report.failures)
    where = " and ".join(devices) + f", with PRS on {expander}" * (expander not in (None, *devices))
    seconds = time.perf_counter() - started
    report.summary(f"{counted(textures, 'texture')}: {', '.join(counts)} in {seconds:.2f} s on {where}")


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_DEFAULT_JOBS)
