import os
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._consoles.registry import with_swizzle
from gpudec._containers.registry import base_name
from gpudec._core import fs
from gpudec._core.disk import stamp_of
from gpudec._core.errors import Error
from gpudec._core.files import is_same_file
from gpudec._core.origin import Origin
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._scan.banks import BANK_SUFFIX, BankChoice, bank_suffix, hint_at_banks
from gpudec._scan.context import UnreadFile
from gpudec._scan.scanner import Scanner
from gpudec._scan.single import load_palette, load_texture
from gpudec._scan.sources import list_folder, split_label


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a texture, archive or disc image; or FILE::MEMBER")
    parser.add_argument("picture", metavar="PICTURE", help="of the texture's size, unless --resize is given")
    parser.add_argument("-o", "--output", required=True, metavar="OUTPUT", help="the patched copy")
    parser.add_argument("--member", metavar="M", help="which texture, as `gpudec info` prints it")
    parser.add_argument("--palette", metavar="FILE", help="or FILE::MEMBER, if the texture's palette is external")
    parser.add_argument("--flip", action="store_true", help="the picture was exported with --flip")
    options.add_resize(parser)
    parser.add_argument("--format", metavar="F", help="give the texture another format")
    options.add_move_files(parser)
    options.add_palette_choices(parser)
    options.add_swizzle(parser)
    options.add_alpha(parser)
    options.add_patching(parser, has_external_palettes=True)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._containers.rebuild import Rebuild
    from gpudec._edit.copy import Patch, check_patchable
    from gpudec._edit.edit import make_edit, shared_palette_warning
    from gpudec._edit.merging import palette_replacements, texture_replacements
    from gpudec._edit.outputs import Outputs, refuse_inputs
    from gpudec._pictures.reading import read_edit

    source, member = split_label(arguments.source)
    if fs.exists(source) and not fs.isfile(source):
        raise Error("must be an ordinary file; for a folder, use `gpudec import`", source)
    stamp = stamp_of(source)
    texture = with_swizzle(load_texture(source, arguments.member or member), arguments.swizzle)
    inputs = [source]
    if texture.given_palette:
        inputs.append(texture.given_palette.origin.source)
    if arguments.palette:
        palette_path, palette_member = split_label(arguments.palette)
        inputs.append(palette_path)
        if texture.has_external_palette:
            texture = texture.with_palette(load_palette(palette_path, palette_member))
    texture = texture.with_palette_read_as(arguments.palette_format)
    pictures = _pictures_by_bank(texture, arguments.picture, arguments.palette_bank)
    inputs += pictures.values()
    refuse_inputs(arguments.output, inputs)
    check_patchable(texture.origin)

    edits = [
        make_edit(
            texture.in_bank(bank),
            read_edit(path, texture, is_flipped=arguments.flip, may_resize=arguments.resize),
            path,
            arguments.alpha,
            keep_palette=arguments.keep_palette,
            update_palette=arguments.update_palette,
            format=arguments.format,
        )
        for bank, path in pictures.items()
    ]
    rebuild = Rebuild(arguments.move_files)
    replacements = texture_replacements(edits, rebuild.errors) or [edits[0].replacement]
    patches = {arguments.output: (source, stamp, replacements)}
    if palettes := palette_replacements(edits):
        origin = palettes[0].origin
        check_patchable(origin)
        terminal.warn(shared_palette_warning(origin, *_count_users(texture, origin)))
        if is_same_file(origin.source, source):
            replacements += palettes
        else:
            patches[_beside(arguments.output, texture, origin)] = origin.source, stamp_of(origin.source), [*palettes]
    prepared = {output: Patch(*patch, rebuild) for output, patch in patches.items()}
    if rebuild.errors:
        raise rebuild.errors[0]

    outputs = Outputs(lambda path: inputs, overwrite=arguments.overwrite)
    outputs.check(list(prepared)[1:])
    written = [patch.write(output, outputs) for output, patch in prepared.items()]
    summaries = "\n".join([*rebuild.notes, *(edit.summary() for edit in edits)])
    warnings = [warning for edit in edits for warning in edit.warnings()] + rebuild.warnings
    terminal.patched(summaries, warnings, " and ".join(each.paths[0] for each in written), written[0].advice)


def _pictures_by_bank(texture: TextureRecord, picture: str, choice: BankChoice) -> dict[int, str]:
    """For all banks, those that lie beside the picture under the names that an export gives them."""
    hint_at_banks(texture, choice)
    if choice != "all":
        return {texture.in_bank(choice or 0).bank: picture}
    stem, suffix = os.path.splitext(picture)
    paths = [BANK_SUFFIX.sub("", stem) + bank_suffix(bank) + suffix for bank in range(texture.bank_count)]
    found = {bank: path for bank, path in enumerate(paths) if fs.isfile(path)}
    if not any(is_same_file(path, picture) for path in found.values()):
        raise Error(f"there is no such picture of the texture's {counted(texture.bank_count, 'bank')}", picture)
    return found


def _beside(output: str, texture: TextureRecord, palette: Origin) -> str:
    """A palette that is paired by its name takes the copy's, so that it still is."""
    name = os.path.basename(palette.source)
    if not palette.member and palette.name.casefold() == base_name(texture.origin.source).casefold():
        name = base_name(output) + name[len(palette.name) :]
    path = os.path.join(os.path.dirname(output), name)
    if os.path.abspath(path) == os.path.abspath(output):
        raise Error("the palette's copy would go there too; choose another output", output)
    return path


def _count_users(texture: TextureRecord, palette: Origin) -> tuple[int, int]:
    """The others in its file, or for a loose one in its folder, that use the palette; and that have none."""
    paths = [texture.origin.source]
    if not texture.origin.member:
        folder = os.path.dirname(paths[0])
        paths = [os.path.join(folder, name) for name in list_folder(folder)[0]]
    users = possible = 0
    for other in Scanner(search=bool(texture.origin.member)).read_all(map(UnreadFile, paths)):
        if not isinstance(other, TextureRecord) or source_and_member(other) == source_and_member(texture):
            continue
        if given := other.given_palette:
            users += given.origin.member == palette.member and is_same_file(given.origin.source, palette.source)
        else:
            possible += other.needs_palette and other.layout.format == texture.layout.format
    return users, possible
