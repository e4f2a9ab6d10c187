from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._jobs.export.settings import EXPORT_FORMATS, Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--format", choices=EXPORT_FORMATS, default="png", help="default: png")
    parser.add_argument("--stored-mips", action="store_true", help="do not extend a DDS or KTX2 chain down to 1x1")
    parser.add_argument("--mips", action="store_true", help="also write the lower levels, as NAME.mip1.png and on")
    parser.add_argument("--indexed", action="store_true", help="keep indices and palette where there are any")
    parser.add_argument("--flip", action="store_true", help="turn the pictures upside down; import and pack undo it")
    parser.add_argument("--unique", action="store_true", help="write identical textures once")
    parser.add_argument("--refresh", action="store_true", help="rewrite pictures that are out of date, unless edited")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist, edits included")
    parser.add_argument("--compression", choices=("fast", "small"), default="fast", help="of PNG (default: fast)")
    options.add_jobs(parser)
    options.add_selection(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._core.processes.workers import expect_batches
    from gpudec._jobs.export.job import export

    expect_batches()
    export(options.read_selection(arguments, terminal), options.read_settings(Settings, arguments), terminal)
