import os
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model.errors import Error
from gpudec._model.text import printable
from gpudec._scan import load, load_palette
from gpudec._scan.selection import split_label
from gpudec._scan.sources import stamp_of

HELP = "put a picture in a texture's place, in a copy of its file"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a texture, archive or disc image; or FILE::MEMBER")
    parser.add_argument("picture", metavar="PICTURE", help="of the texture's size")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT", help="the patched copy")
    parser.add_argument("--member", metavar="M", help="which texture, as `gpudec info` prints it")
    parser.add_argument("--palette", metavar="FILE", help="or FILE::MEMBER, if the texture's palette is external")
    options.add_alpha(parser)
    options.add_patching(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._patch import copy
    from gpudec._patch.edit import Edit

    source, member = split_label(arguments.source)
    palette, palette_member = split_label(arguments.palette or "")
    if os.path.exists(source) and not os.path.isfile(source):
        raise Error("must be an ordinary file; for a folder, use `gpudec import`", source)
    stamp = stamp_of(source)
    texture = load(source, member=arguments.member or member)
    if palette and texture._has_external_palette:
        texture = texture.with_palette(load_palette(palette, member=palette_member))
    inputs = source, arguments.picture, (texture.palette or texture).source
    copy.check_output(arguments.output, inputs, overwrite=arguments.overwrite)
    edit = Edit.of(texture, arguments.picture, arguments.alpha, keep_palette=arguments.keep_palette)
    copy.write(source, stamp, [edit], arguments.output)
    report.summary(f"{edit.line()}; wrote {printable(arguments.output)}")
