from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="SOURCE::MEMBER", help="as `gpudec list` prints it")
    parser.add_argument("file", metavar="FILE", help="its new contents; they are compressed as the old ones were")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT", help="the patched copy")
    options.add_move_files(parser)
    parser.add_argument("--dry-run", action="store_true", help="report everything, and write nothing")
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._jobs.insert import InsertSettings, insert

    insert(arguments.target, arguments.file, options.read_settings(InsertSettings, arguments), terminal)
