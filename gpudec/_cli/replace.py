import os
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._core.disk import stamp_of
from gpudec._core.errors import Error
from gpudec._families.registry import with_swizzle
from gpudec._scan.single import load_palette, load_texture
from gpudec._scan.sources import split_label


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a texture, archive or disc image; or FILE::MEMBER")
    parser.add_argument("picture", metavar="PICTURE", help="of the texture's size")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT", help="the patched copy")
    parser.add_argument("--member", metavar="M", help="which texture, as `gpudec info` prints it")
    parser.add_argument("--palette", metavar="FILE", help="or FILE::MEMBER, if the texture's palette is external")
    options.add_swizzle(parser)
    options.add_alpha(parser)
    options.add_patching(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._edit.copy import Patch, check_output, check_patchable
    from gpudec._edit.edit import make_edit

    source, member = split_label(arguments.source)
    if os.path.exists(source) and not os.path.isfile(source):
        raise Error("must be an ordinary file; for a folder, use `gpudec import`", source)
    stamp = stamp_of(source)
    texture = with_swizzle(load_texture(source, arguments.member or member), arguments.swizzle)
    inputs = [source, arguments.picture]
    if texture.given_palette:
        inputs.append(texture.given_palette.origin.source)
    if arguments.palette:
        palette_path, palette_member = split_label(arguments.palette)
        inputs.append(palette_path)
        if texture.has_external_palette:
            texture = texture.with_palette(load_palette(palette_path, palette_member))
    check_output(arguments.output, inputs, overwrite=True)
    check_patchable(texture.origin)

    edit = make_edit(texture, arguments.picture, arguments.alpha, keep_palette=arguments.keep_palette)
    errors: list[Error] = []
    patch = Patch(source, stamp, [edit.replacement], errors)
    if errors:
        raise errors[0]
    written = patch.write(
        arguments.output, lambda path, read: check_output(path, [*inputs, *read], overwrite=arguments.overwrite)
    )
    report.patched(edit.summary(), edit.loss_warning(), written.paths[0], written.advice)
