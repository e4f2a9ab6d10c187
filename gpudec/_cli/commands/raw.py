import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core import files, fs
from gpudec._core.disk import Stamp, stamp_of
from gpudec._core.errors import ArgumentError, Error
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._scan.members import Bytes, open_bytes
from gpudec._scan.raw import (
    RawClut,
    RawLayout,
    as_command,
    guess_raw_layouts,
    parse_number,
    read_raw_palette,
    read_raw_texture,
)
from gpudec._scan.sources import split_label


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="or FILE::MEMBER; compressed data is expanded first")
    parser.add_argument("--size", type=_size, metavar="WxH")
    parser.add_argument("--format", metavar="F", help="a GS mode such as psmt8, or any format that `info` prints")
    parser.add_argument("--offset", type=_number, default=0, metavar="N", help="of the texels; 0x makes it hexadecimal")
    parser.add_argument("--swizzle", default="none", metavar="S", help="none, ct32, ct32t, ct16, psp or twiddled")
    parser.add_argument("--clut", metavar="FILE", help="with the palette, if that is not in the same file")
    parser.add_argument("--clut-offset", type=_number, metavar="N")
    parser.add_argument("--clut-format", metavar="F", help="default: psmct32")
    parser.add_argument("--clut-order", metavar="O", help="linear, csm1 or csm1-ct32 (default: linear)")
    parser.add_argument("--replace", metavar="PICTURE", help="put this in the texture's place, in a copy of the file")
    parser.add_argument("-o", "--output", metavar="OUTPUT", help="a .png, .dds or .ktx2; with --replace, the copy")
    parser.add_argument("--guess", action="store_true", help="list the likeliest layouts instead")
    parser.add_argument("--length", type=_number, metavar="N", help="--guess: of the texels (default: the rest)")
    parser.add_argument("--top", type=options.number(1, 1000), default=10, metavar="N", help="--guess: default: 10")
    parser.add_argument("--json", action="store_true", help="--guess: print JSON Lines")
    options.add_alpha(parser)
    options.add_backend(parser)
    options.add_patching(parser)
    parser.set_defaults(refuse=parser.error)


def run(arguments: Namespace, terminal: Terminal) -> None:
    if not arguments.guess and not (arguments.size and arguments.format and arguments.output):
        arguments.refuse("--size, --format and -o are required, unless --guess is given")
    stamp = stamp_of(split_label(arguments.file)[0])
    data = open_bytes(arguments.file)
    if arguments.guess:
        _guess(arguments, data)
        return

    from gpudec._edit.outputs import Outputs

    width, height = arguments.size
    texture = read_raw_texture(data, RawLayout(width, height, arguments.format, arguments.offset, arguments.swizzle))
    texture = _with_clut(texture, arguments, data)
    inputs = list(filter(None, [data.source, arguments.clut and split_label(arguments.clut)[0], arguments.replace]))
    Outputs(lambda path: inputs, overwrite=arguments.overwrite or bool(arguments.replace)).check([arguments.output])
    if arguments.replace:
        _replace(texture, stamp, inputs, arguments, terminal)
    else:
        _write_picture(texture, arguments, terminal)


def _guess(arguments: Namespace, data: Bytes) -> None:
    layouts = guess_raw_layouts(data, arguments.offset, arguments.length, arguments.top)
    if not layouts:
        raise Error("no texture of 8x8 or more has that many bytes; try another --length", data.source, data.member)
    for layout in layouts:
        command = as_command(arguments.file, layout)
        if arguments.json:
            width, height, format, offset, swizzle = layout
            fields = {"width": width, "height": height, "format": format, "swizzle": swizzle, "offset": offset}
            print(json.dumps({**fields, "command": command}))
        else:
            print(f"{layout.format:<8} {layout.width:>4}x{layout.height:<4} {layout.swizzle:<6} {command}")


def _with_clut(texture: TextureRecord, arguments: Namespace, data: Bytes) -> TextureRecord:
    if arguments.clut is None and arguments.clut_offset is None:
        if arguments.clut_format or arguments.clut_order:
            arguments.refuse("say where the palette is, with --clut or --clut-offset")
        return texture
    if not texture.palette_size:
        raise ArgumentError(f"{texture.layout.format.name} textures take no palette")
    is_own_file = arguments.clut in (None, arguments.file)
    clut = RawClut(
        None, arguments.clut_offset or 0, arguments.clut_format or "psmct32", arguments.clut_order or "linear"
    )
    return texture.with_palette(
        read_raw_palette(data if is_own_file else open_bytes(arguments.clut), texture.palette_size, clut)
    )


def _write_picture(texture: TextureRecord, arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._pictures.chains import encode_by_suffix

    if texture.needs_palette:
        terminal.warn("it has no palette, so it is grey; give one with --clut FILE or --clut-offset N")
    with Backend(arguments.backend, arguments.device) as backend:
        (decoded,) = backend.decode([texture.or_grey()], arguments.alpha, mips=False)
    files.write(arguments.output, [encode_by_suffix(decoded.levels, arguments.output, stored_mips=False)])
    terminal.tell(f"wrote {printable(arguments.output)}")


def _replace(texture: TextureRecord, stamp: Stamp, inputs: list[str], arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._containers.rebuild import Rebuild
    from gpudec._edit.copy import Patch, check_patchable
    from gpudec._edit.outputs import Outputs
    from gpudec._edit.raw import make_raw_edit
    from gpudec._pictures.reading import read_picture

    source = texture.origin.source
    if not fs.isfile(source):
        raise Error("must be an ordinary file", source)
    check_patchable(texture.origin)
    picture = read_picture(arguments.replace, texture)
    edit, replacements = make_raw_edit(
        texture, picture, arguments.replace, arguments.alpha, keep_palette=arguments.keep_palette
    )
    errors: list[Error] = []
    patch = Patch(source, stamp, replacements, Rebuild(errors=errors), are_raw=True)
    if errors:
        raise errors[0]
    written = patch.write(arguments.output, Outputs(lambda path: inputs, overwrite=arguments.overwrite))
    terminal.patched(edit.summary(), edit.warnings(), written.paths[0], written.advice)


def _number(text: str) -> int:
    number = parse_number(text)
    if number is None:
        raise ArgumentTypeError("expected a number, such as 64 or 0x40")
    return number


def _size(text: str) -> tuple[int, int]:
    """Each side may have an x of its own, as in 0x80x0x40."""
    for place, letter in enumerate(text):
        width, height = parse_number(text[:place]), parse_number(text[place + 1 :])
        if letter in "xX" and width and height:
            return width, height
    raise ArgumentTypeError("expected WIDTHxHEIGHT, such as 256x128")
