import time
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model.text import counted

HELP = "write textures as pictures"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--mips", action="store_true", help="also write the lower levels, as NAME.mip1.png and on")
    parser.add_argument("--indexed", action="store_true", help="keep indices and palette where there are any")
    parser.add_argument("--unique", action="store_true", help="write identical textures once")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist, edits included")
    options.add_selection(parser)


def run(arguments: Namespace, report: Report) -> None:
    started = time.perf_counter()
    from gpudec._decoder import Decoder
    from gpudec._export.bulk import Export
    from gpudec._export.plan import Settings

    settings = Settings(
        arguments.output, arguments.alpha, arguments.mips, arguments.indexed, arguments.overwrite, arguments.unique
    )
    with Decoder(arguments.backend, device=arguments.device) as decoder:
        selection = options.selection(arguments, report, decoder._expand)
        report.show_progress(selection.paths)
        export = Export(selection, settings, decoder, report)
        export.run()
        device = decoder._backend.in_use
    totals = export.totals
    report.require_some(totals.textures)
    counts = [f"{counted(totals.written, 'file')} written"]
    counts += [f"{totals.kept:,} existing kept"] * bool(totals.kept)
    counts += [counted(totals.duplicates, "duplicate")] * bool(totals.duplicates)
    counts += [f"{report.failures:,} failed"] * bool(report.failures)
    seconds = time.perf_counter() - started
    report.summary(f"{counted(totals.textures, 'texture')}: {', '.join(counts)} in {seconds:.2f} s on {device}")
