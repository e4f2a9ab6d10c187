from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT_DIR", help="for the patched copies")
    parser.add_argument("--patch", action="store_true", help="write NAME.xdelta, which may be shared, and no copy")
    parser.add_argument(
        "--patch-format", choices=("xdelta", "dcp"), help="implies --patch; a dcp fits every dump of a Dreamcast game"
    )
    parser.add_argument("--dry-run", action="store_true", help="report everything, and write nothing")
    options.add_sources(parser)
    options.add_resize(parser)
    options.add_move_files(parser)
    options.add_patching(parser, has_external_palettes=True)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._jobs.importer import ImportSettings, import_edits

    import_edits(arguments.folder, options.read_settings(ImportSettings, arguments), terminal)
