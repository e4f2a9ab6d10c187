from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._consoles.registry import emulators


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("--for", dest="emulator", required=True, type=str.lower, choices=list(emulators()))
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder that the emulator loads from")
    parser.add_argument("--all", action="store_true", help="the unedited pictures too")
    texa = emulators()["pcsx2"].setting
    parser.add_argument(
        "--texa", metavar="TA0,AEM,TA1", help=f"PCSX2: the alpha of 16- and 24-bit colours (default: {texa})"
    )
    parser.add_argument(
        "--dumps", metavar="DIR", help="the emulator's own dumps, which give the names that no file can"
    )
    parser.add_argument("--from", dest="from_dir", metavar="DIR", help="an upscaler's pictures, under its own names")
    parser.add_argument("--format", choices=("png", "dds"), default="png", type=str.lower, help="dds is BC7 with mips")
    parser.add_argument("--overwrite", action="store_true", help="replace files that differ")
    parser.add_argument("--dry-run", action="store_true", help="report everything, and write nothing")
    options.add_sources(parser)
    options.add_jobs(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._jobs.texture_pack.job import PackSettings, pack

    pack(arguments.folder, options.read_settings(PackSettings, arguments), terminal)
