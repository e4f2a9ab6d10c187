import os
from argparse import ArgumentParser, Namespace

from gpudec._backend import Backend
from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model.errors import Error
from gpudec._model.text import counted, printable
from gpudec._scan.sources import stamp_of

HELP = "put every picture edited since an export into a copy of its source"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="EXPORT_DIR", help="with the export's manifest.jsonl")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT_DIR", help="for the patched copies")
    options.add_patching(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._patch import copy
    from gpudec._patch.exported import Exported

    exported = Exported(arguments.folder)
    for path in exported.edited_mips:
        report.warn(f"{printable(path)} was edited, but lower levels are remade from level 0")
    textures = written = 0
    with Backend("auto") as backend:
        for source in exported.by_source:
            output, stamp = os.path.join(arguments.output, exported.output_for(source)), stamp_of(source)
            try:
                edits = exported.edits(source, backend.expand, keep_palette=arguments.keep_palette)
                if changes := [edit for edit in edits if edit.is_change]:
                    inputs = [source, *exported.sources & {os.path.abspath(output), os.path.realpath(output)}]
                    copy.check_output(output, inputs, overwrite=arguments.overwrite)
                    copy.write(source, stamp, changes, output)
            except Error as error:
                report.error(error)
                continue
            for edit in changes:
                report.summary(edit.line())
            textures, written = textures + len(changes), written + bool(changes)
    failed = f", {report.failures:,} failed" * bool(report.failures)
    report.summary(f"{counted(textures, 'edited texture')}: {counted(written, 'file')} written{failed}")
