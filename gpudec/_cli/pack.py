from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._consoles.emulator import Emulator
from gpudec._consoles.registry import emulators
from gpudec._core import files, fs
from gpudec._core.cores import CORES
from gpudec._core.errors import ArgumentError, Error
from gpudec._core.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("--for", dest="emulator", required=True, type=str.lower, choices=list(emulators()))
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder that the emulator loads from")
    parser.add_argument("--all", action="store_true", help="the unedited pictures too")
    texa = emulators()["pcsx2"].setting
    parser.add_argument("--texa", metavar="TA0,AEM,TA1", help=f"PCSX2: the alpha of 16-bit colours (default: {texa})")
    parser.add_argument("--dumps", metavar="DIR", help="the emulator's own dumps, to learn TEXA from and to check by")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    options.add_sources(parser)
    options.add_jobs(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._jobs.texture_pack.job import PackSettings, TexturePack
    from gpudec._project.edits import ExportedFolder
    from gpudec._project.folder import locked, locked_for_export
    from gpudec._project.plain_files import PlainFiles

    emulator = emulators()[arguments.emulator]
    if arguments.texa is not None:
        emulator = emulator.with_setting(arguments.texa)
    if files.is_same_file(arguments.folder, arguments.output):
        raise ArgumentError("is the export's own folder; choose another for the pack", arguments.output)
    options.check_sources(arguments)
    dumps = _read_dumps(arguments.dumps, emulator) if arguments.dumps else frozenset()
    settings = PackSettings(emulator, arguments.texa is not None, dumps, arguments.source, arguments.all, CORES.count)
    output = PlainFiles(arguments.output, arguments.overwrite)
    with locked(arguments.folder):
        exported = ExportedFolder(arguments.folder)
        report.warn_with_names(exported.missing, "picture", "missing")
        report.warn_with_names(exported.unrecorded, "picture", "with no record, and so not packed")
        report.show_progress(list(exported.sources if arguments.all else exported.changed))
        with locked_for_export(arguments.output):
            pack = TexturePack(exported, settings, output, report)
            pack.run()

    for reason, count in pack.skipped.most_common():
        report.warn(f"no {emulator.title} name for {counted(count, 'texture')}: {reason}")
    if not (arguments.all or pack.pictures or pack.skipped or report.failures):
        report.warn("no picture has been edited; --all packs every one")
    counts = report.counts_of_files(output) + ([f"{pack.skipped.total():,} skipped"] if pack.skipped else [])
    if dumps:
        report.summary(f"{len(pack.matched_dumps):,} of {counted(len(dumps), 'dump')} matched")
    setting = f", with TEXA {pack.emulator.setting}" if pack.emulator.setting else ""
    report.summary(f"{counted(pack.pictures, 'picture')} for {emulator.title}{setting}: {', '.join(counts)}")


def _read_dumps(folder: str, emulator: Emulator) -> frozenset[str]:
    from gpudec._project.folder import list_tree

    if not fs.isdir(folder):
        raise Error("--dumps: there is no such folder", folder)
    names = frozenset(filter(None, map(emulator.as_file_name, list_tree(folder))))
    if not names:
        raise Error(f"--dumps: no file there is named as {emulator.title} names its dumps", folder)
    return names
