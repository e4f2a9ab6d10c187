import os
from argparse import ArgumentParser, Namespace

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._core.errors import Error
from gpudec._core.text import counted, label, printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT_DIR", help="for the patched copies")
    parser.add_argument(
        "--source", action="append", default=[], metavar="PATH", help="a source, or its folder, that has been renamed"
    )
    options.add_patching(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._export.edits import ExportedFolder
    from gpudec._export.folder import locked
    from gpudec._export.importer import Importer

    for path in arguments.source:
        if not os.path.exists(path):
            raise Error("--source: there is no such file or folder", path)
    textures = written = 0
    with locked(arguments.folder), Backend("auto") as backend:
        exported = ExportedFolder(arguments.folder)
        for path in exported.changed_mips:
            report.warn(f"{printable(path)} was edited, but lower levels are remade from level 0")
        report.warn_with_names(exported.missing, "picture", "missing")
        report.warn_with_names(exported.unrecorded, "picture", "with no record, and so not imported")
        unreached = [label(record["path"], record["member"]) for record in exported.unreached]
        report.warn_with_names(unreached, "duplicate", "that an edit no longer reaches; export again")

        importer = Importer(
            exported,
            arguments.source,
            backend.expand,
            keep_palette=arguments.keep_palette,
            overwrite=arguments.overwrite,
        )
        for source in exported.changed:
            result = importer.patch(source, os.path.join(arguments.output, exported.output_for(source)))
            for warning in result.warnings:
                report.warn(warning)
            for error in result.errors:
                report.error(error)
            for edit in result.edits:
                report.summary(edit.summary())
            for paths, advice in result.written:
                written += len(paths)
                if advice:
                    report.summary(f"wrote {printable(paths[0])}: {advice}")
            textures += len(result.edits)
        for path in importer.unused_sources if exported.changed else ():
            report.error(
                Error("--source: it is not a source of any edited picture, or has changed since the export", path)
            )

    failed = f", {report.failures:,} failed" if report.failures else ""
    report.summary(f"{counted(textures, 'edited texture')}: {counted(written, 'file')} written{failed}")
