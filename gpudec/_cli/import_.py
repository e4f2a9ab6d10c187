from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._core.errors import Error
from gpudec._core.text import counted, label, printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT_DIR", help="for the patched copies")
    parser.add_argument("--patch", action="store_true", help="write NAME.xdelta, which may be shared, and no copy")
    parser.add_argument("--dry-run", action="store_true", help="report everything, and write nothing")
    options.add_sources(parser)
    options.add_patching(parser, has_external_palettes=True)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._jobs.importer import Importer, ImportSettings
    from gpudec._project.edits import ExportedFolder
    from gpudec._project.folder import locked

    options.check_sources(arguments)
    settings = ImportSettings(
        arguments.output,
        arguments.source,
        keep_palette=arguments.keep_palette,
        update_palette=arguments.update_palette,
        overwrite=arguments.overwrite,
        as_patches=arguments.patch,
        is_dry_run=arguments.dry_run,
    )
    textures = written = 0
    with locked(arguments.folder):
        exported = ExportedFolder(arguments.folder)
        importer = Importer(exported, settings)
        for path in importer.edited_mips():
            report.warn(f"{printable(path)} was edited, but lower levels are remade from level 0")
        report.warn_with_names(exported.missing, "picture", "missing")
        report.warn_with_names(exported.unrecorded, "picture", "with no record, and so not imported")
        unreached = [label(record["path"], record["member"]) for record in exported.unreached]
        report.warn_with_names(unreached, "duplicate", "that an edit no longer reaches; export again")

        for outcome in importer.run():
            for warning in outcome.warnings:
                report.warn(warning)
            for error in outcome.errors:
                report.error(error)
            for edit in outcome.edits:
                report.summary(edit.summary())
            textures += len(outcome.edits)
            paths, advice = outcome.written or ([], None)
            written += len(paths)
            if paths and (advice or arguments.dry_run or arguments.patch):
                line = f"{'would write' if arguments.dry_run else 'wrote'} {printable(', '.join(paths))}"
                report.summary(f"{line}: {advice}" if advice else line)
        for path in importer.unused_sources if exported.changed else ():
            report.error(
                Error("--source: it is not a source of any edited picture, or has changed since the export", path)
            )

    failed = f", {report.failures:,} failed" if report.failures else ""
    verb = "would be written" if arguments.dry_run else "written"
    report.summary(f"{counted(textures, 'edited texture')}: {counted(written, 'file')} {verb}{failed}")
