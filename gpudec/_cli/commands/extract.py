from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    options.add_only(parser)
    parser.add_argument("--stored", action="store_true", help="leave the files compressed")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._jobs.extract import ExtractSettings, extract

    extract(arguments.paths, options.read_settings(ExtractSettings, arguments), terminal)
